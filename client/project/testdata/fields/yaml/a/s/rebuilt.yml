type: table
sql: select 1
run_config: {run_mode: full_refresh, auto_rebuild: true}
