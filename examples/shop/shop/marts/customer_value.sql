/*---
docs: What each customer has spent, less returns.
tests:
  - {type: unique, column: customer_id}
---*/
select
    c.customer_id,
    c.name,
    c.country,
    count(o.order_id) as orders,
    coalesce(sum(o.amount), 0) as spent
from shop.core.customers as c
left join shop.core.orders as o
    on o.customer_id = c.customer_id and o.status <> 'returned'
group by c.customer_id, c.name, c.country
