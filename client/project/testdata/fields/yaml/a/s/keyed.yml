type: table
sql: select 1
incremental_sql: select 2
sample_sql: select 3
docs: Has most of the fields.
depends_on: [a.s.raw]
warehouse: big
role: loader
columns:
  - {name: id, type: NUMBER, docs: The key., nullable: false}
run_config:
  run_mode: incremental
  incremental_mode: upsert
  primary_key_columns: [id]
  upsert_config: {update_columns: [], insert_columns: [id]}
  auto_rebuild: true
  null_safe_keys: true
tests:
  - {type: unique, column: id, name: one each}
  - {type: not_null, column: id}
  - {type: unique_columns, columns: [id, day]}
  - {type: row_count, min_rows: 0, max_rows: 9}
  - {type: sql, sql: select 4}
