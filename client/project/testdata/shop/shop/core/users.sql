/*---
incremental: {update_key: id}
---*/
select id, email from shop.raw.users
