/*---
docs: The most clicked product in each category.
type: view
---*/
select p.category, p.name, count(*) as clicks
from shop.core.clicks as c
join shop.core.products as p on p.product_id = c.product_id
group by p.category, p.name
qualify row_number() over (partition by p.category order by count(*) desc, p.name) = 1
