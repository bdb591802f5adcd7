/*---
docs: Orders worth at least the var `big_order`. Try `--var big_order=50`.
type: view
---*/
select order_id, customer_id, amount
from shop.core.orders
where amount >= {{ var('big_order') }}::number
