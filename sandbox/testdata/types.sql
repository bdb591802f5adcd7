create database d

-- A new table cuts the size of text and binary down to the default, unless a column list gives it.
create table wide (s varchar(134217728), b binary(67108864), plain varchar, bytes binary)
describe table wide
> S | VARCHAR(134217728) | COLUMN | Y | NULL | N | N | NULL | NULL | NULL
> B | BINARY(67108864) | COLUMN | Y | NULL | N | N | NULL | NULL | NULL
> PLAIN | VARCHAR(16777216) | COLUMN | Y | NULL | N | N | NULL | NULL | NULL
> BYTES | BINARY(8388608) | COLUMN | Y | NULL | N | N | NULL | NULL | NULL
create table copied as select s, b, 'a'::varchar(20000000) c, null d from wide
select column_name, character_maximum_length from information_schema.columns where table_name = 'COPIED'
> S | 16777216
> B | 8388608
> C | 16777216
> D | 16777216
create table overlong as select repeat('a', 16777217) s
> error 100078...
alter table copied alter s set data type varchar(134217728)
insert into copied (s) select repeat('a', 16777217)
> 1
alter table copied alter b set data type binary(67108864)
> error 040050...
select 'ab'::binary || 'cd'::binary
> ABCD
select 'abcd'::binary(1)
> error 100078...
select 'a'::binary(67108865)
> error 001003...

-- A coarser precision cuts digits off, and does not round.
create table times as select '2024-01-01 00:00:00.123456'::timestamp_ntz(3) ts, '01:02:03.987'::time(0) tm
insert into times values ('2024-01-01 00:00:00.999999', '01:02:04.999')
merge into times using (select '1969-12-31 23:59:58.555555'::timestamp_ntz(6) ts) s on times.ts = s.ts
  when not matched then insert (ts) values (s.ts)
select ts::timestamp_ntz(9), tm::time(9) from times where ts > '2000-01-01' order by ts
> 2024-01-01 00:00:00.123 | 01:02:03
> 2024-01-01 00:00:00.999 | 01:02:04
select count(*) from times where ts = '1969-12-31 23:59:58.555'
> 1
update times set ts = dateadd(microsecond, 1500, ts)
select max(ts::timestamp_ntz(9)) from times
> 2024-01-01 00:00:01
select date_part(nanosecond, current_timestamp(0))
> 0

-- A collation is kept.
create table names (id int, s varchar(3) not null collate 'en-ci', plain varchar(3))
insert into names values (1, 'a', 'a'), (2, 'A', 'A')
create table derived as select s, s || 'x' joined, plain collate 'de' infix, collate(plain, 'fr') called,
  s collate '' removed, iff(id = 1, s, plain) chosen, upper(s) raised from names
select column_name, collation_name from information_schema.columns where table_name = 'DERIVED'
> S | en-ci
> JOINED | en-ci
> INFIX | de
> CALLED | fr
> REMOVED | NULL
> CHOSEN | en-ci
> RAISED | en-ci
select collation(s), collation(plain), length(s), s is null from names where id = 1
> en-ci | NULL | 1 | false
alter table names alter s set data type varchar(4)
> error 040053: SQL compilation error: cannot change column S from type "VARCHAR(3) COLLATE 'en-ci'" to "VARCHAR(4)" because they have incompatible collations.
alter table names alter plain set data type varchar(4) collate 'en-ci'
> error 040053...
select id collate 'en' from names
> error 001044...

-- Whatever would compare collated text is refused.
select count(*) from names where s = 'a'
> error 000002: SQL compilation error: Unsupported feature: the sandbox does not have comparing, grouping or sorting by the collation 'en-ci'...
select count(*) from names where s collate '' = 'a'
> 1
select count(*) from names where s collate 'utf8' = 'a'
> 1
select 1 from names where s::varchar between 'a' and 'b'
> error 000002...
select 1 from names where plain in ('a', s)
> error 000002...
select 1 from names where plain in (select s from names)
> error 000002...
select 1 from names where (id, s) in ((1, 'a'))
> error 000002...
select 1 from names where plain like s
> error 000002...
select 1 from names join derived using (s)
> error 000002...
select distinct s from names
> error 000002...
select plain from names union select s from names
> error 000002...
select count(*) from (select plain from names union all select s from names)
> 4
select s, count(*) from names group by 1
> error 000002...
select s, count(*) from names group by all
> error 000002...
select s as x from names order by x
> error 000002...
select id from names order by s
> error 000002...
select rank() over (order by s) from names
> error 000002...
select count(*) over (partition by s) from names
> error 000002...
select listagg(id) within group (order by s) from names
> error 000002...
select count(distinct s) from names
> error 000002...
select max(s) from names
> error 000002...
select value from names, lateral split_to_table(s, 'a')
> error 000002...
select joined || infix from derived
> error 000002...
create schema collated default_ddl_collation = 'en-ci'
> error 000002...
