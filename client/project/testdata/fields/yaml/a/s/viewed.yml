type: view
sql: select 1
