type: table
sql: select 1
run_config: {run_mode: incremental, incremental_mode: append}
