/*---
docs: The catalogue, with its JSON unpacked. A plain table, rebuilt on every run.
tests:
  - {type: row_count, min_rows: 1}
---*/
select
    product_id,
    name,
    details:category::string as category,
    details:grams::number as grams,
    price
from shop.raw.products
