type: table
sql: select 1
run_config: {run_mode: incremental, incremental_mode: upsert, update_key: id}
