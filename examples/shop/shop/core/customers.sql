/*---
docs: |
  Customers, cleaned. Changed rows are merged on the update key, and the table
  is rebuilt by itself if this query's columns change.
incremental: {update_key: customer_id, auto_rebuild: true}
tests:
  - {type: unique, column: customer_id}
  - {type: not_null, column: email}
---*/
select
    customer_id,
    initcap(name) as name,
    lower(trim(email)) as email,
    country,
    updated_at
from shop.raw.customers
{% if incremental %}
where updated_at > (select max(updated_at) from {{ this }})
{% endif %}
