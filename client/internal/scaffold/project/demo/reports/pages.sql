/*---
docs: How often each page is visited.
type: view
---*/
select page, count(*) as visits, count(distinct country) as countries
from demo.core.visits
group by page
