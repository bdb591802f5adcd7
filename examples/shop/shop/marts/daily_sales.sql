/*---
docs: |
  Sales by day and category, less returns. `first_reported` is written once and
  never updated, so it shows how far a figure has been restated.
run_config:
  run_mode: incremental
  incremental_mode: upsert
  join_sql: target.order_date = source.order_date AND target.category = source.category
  upsert_config:
    update_columns: [orders, revenue]
columns:
  - {name: order_date, type: DATE}
  - {name: category, type: STRING}
  - {name: orders, type: NUMBER}
  - {name: revenue, type: "NUMBER(12,2)"}
  - {name: first_reported, type: "NUMBER(12,2)"}
tests:
  - {type: unique_columns, columns: [order_date, category]}
---*/
with sales as (
    select
        o.order_date,
        p.category,
        count_if(o.status <> 'returned') as orders,
        sum(iff(o.status = 'returned', 0, o.amount))::number(12, 2) as revenue
    from shop.core.orders as o
    join shop.core.products as p on p.product_id = o.product_id
    group by o.order_date, p.category
)
select order_date, category, orders, revenue, revenue as first_reported
from sales
