create database d
create table t (id int not null, name varchar(5), price number(4,2) default 1.5, seen timestamp_ntz)
insert into t values (1, 'a', 2, '2024-01-01 12:00:00'), (2, 'b', 2.345, null)
> 2
insert into t (name, id) select * from (select 'c', 3)
> 1
insert into t (select 4, 'd', null, null)
select * from t order by id
> 1 | a | 2.00 | 2024-01-01 12:00:00
> 2 | b | 2.35 | NULL
> 3 | c | 1.50 | NULL
> 4 | d | NULL | NULL
insert into t values (5)
> error 002020...
insert into t (name) values ('e')
> error 100072: NULL result in a non-nullable column
insert into t (id) values ('five')
> error 100038: Numeric value 'five' is not recognized

-- Sizes are enforced, and can only be widened.
insert into t (id, name) values (5, 'longer')
> error 100078: String 'longer' is too long and would be truncated
update t set price = 100
> error 100046: Number out of representable range: type NUMBER(4,2), value 100.00
alter table t alter column name set data type varchar(4)
> error 040050...
alter table t alter column price set data type number(10,3)
> error 040050...
alter table t alter column name set data type varchar(6), column price set data type number(5,2)
update t set name = 'longer', t.price = 100 where id = 4
> 1 | 0
update t x set name = s.name from (select 1 id, 'z' name) s where x.id = s.id
> 1 | 0
delete from t using (select 2 id union all select 2) s where t.id = s.id
> 1

-- MERGE
create table s as select * from values (1, 'one'), (9, 'nine') as v(id, name)
merge into t as target using s as source on target.id = source.id
  when matched then update set name = source.name
  when not matched then insert (id, name) values (source.id, name)
> 1 | 1
merge into t using (select 3 id) s on t.id is not distinct from s.id when matched and name = 'c' then delete
> 1
select id, name, price from t order by 1
> 1 | one | 2.00
> 4 | longer | 100.00
> 9 | nine | 1.50
merge into s using (select 'uno' name, 1 id union all select 'dos', 2) n on s.id = n.id
  when matched then update all by name when not matched then insert all by name
> 1 | 1
merge into s using (select 1 id) n on s.id = n.id when matched then update all by name
> error 002020...
merge into s using (select 1 id union all select 1) n on s.id = n.id when matched then update set name = 'x'
> error 100090...
merge into s using (select 5 id union all select 5) n on s.id = n.id when not matched then insert (id) values (n.id)
> 2
select * from s order by id
> 1 | uno
> 2 | dos
> 5 | NULL
> 5 | NULL
> 9 | nine

-- A transaction reads its own writes, in any number of databases.
create database e
create table e.public.log (n int)
use database d
begin name load
insert overwrite into s values (7, 'new')
> 1
update s set id = id + 1
insert into s select max(id) + 1, 'next' from s
insert into e.public.log select count(*) from s
select *, (select n from e.public.log) from s order by id
> 8 | new | 2
> 9 | next | 2
commit
select *, (select n from e.public.log) from s order by id
> 8 | new | 2
> 9 | next | 2
begin
truncate table s
rollback
alter session set autocommit = false
delete from s
> 2
rollback
select count(*) from s
> 2
