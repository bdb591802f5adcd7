/*---
docs: Sample rows. Add one and run again, to see an incremental load.
---*/
select *
from (
    values
        (1, '/home', 'NO'),
        (2, '/pricing', 'NO'),
        (3, '/home', 'PE')
) as sample_rows (visit_id, page, country)
