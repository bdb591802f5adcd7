/*---
docs: Every visit, once. After the first run, only new visits are read.
incremental: true
tests:
  - {type: unique, column: visit_id}
---*/
select visit_id, page, country
from demo.raw.visits
{% if incremental %}
where visit_id > (select max(visit_id) from {{ this }})
{% endif %}
