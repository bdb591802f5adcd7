-- Databases and schemas
select current_database(), current_schema(), current_role(), current_warehouse(), current_user()
> NULL | NULL | SYSADMIN | SANDBOX | U
create table t (id int)
> error 090105...
create schema d.s
> error 002003: SQL compilation error: Database 'D' does not exist or not authorized.
create database if not exists d
> Database D successfully created.
create database if not exists d
> D already exists, statement succeeded.
create database d
> error 002002...
create schema if not exists d.source
select current_database(), current_schema()
> D | SOURCE
use schema d.nowhere
> error 002043...
show objects in schema d.nowhere
> error 002043...

-- Tables and views
create or replace table d.source.t copy grants as (
  select 1 as id, 'Oslo' as city // the last line is a comment
  );
> Table T successfully created.
describe table t
> ID | NUMBER(1,0) | COLUMN | Y | NULL | N | N | NULL | NULL | NULL
> CITY | VARCHAR(4) | COLUMN | Y | NULL | N | N | NULL | NULL | NULL
create table if not exists t as select 1/0 as never
> T already exists, statement succeeded.
create or replace table t as select 1/0 as broken
> error 100051: Division by zero
create or replace view d.source.t as select 1 n
> error 001998: SQL compilation error: Object 'T' already exists as TABLE
create or replace view d.source.v (a, b) copy grants as (select * from t)
create or replace table v as select 1 n
> error 001998: SQL compilation error: Object 'V' already exists as VIEW
drop table if exists v
> error 002203...
create table dup as select 1 a, 2 a
> error 002025...
create table copy clone t
create table blank like t
select (select count(*) from copy), (select count(*) from blank)
> 1 | 0

-- A view finds short names in its own schema.
use schema public
create table t as select 2 id, 'Lima' city
select * from source.v
> 1 | Oslo
select d.source.t.id, t.city from identifier('d.source.t') union all select id, city from d..t
> 1 | Oslo
> 2 | Lima
select id from table($$d.public.t$$)
> 2
alter table source.t add column note varchar default 'none'
select * from source.t
> 1 | Oslo | none
select * from source.v
> error 002057...
alter table source.t drop column city
alter table source.t rename column note to "Note"
select "Note" from source.t
> none
alter view d.source.v rename to d.source.w
alter table d.public.t rename to d.public."t"
select * from t
> error 002003: SQL compilation error: Object 'D.PUBLIC.T' does not exist or not authorized.
select city from "t"
> Lima
create view loop as select 1 n
create or replace view loop as select n from loop
select * from loop
> error 002057...
drop view loop

-- The case of quoted names
create table cased as select 1 "a", 2 "A", 3 "Net ""Kg"""
select "a", a, "Net ""Kg""" from cased
> 1 | 2 | 3
select "net ""kg""" from cased
> error 000904: SQL compilation error: error line 1 at position 7 invalid identifier '"net ""kg"""'

alter session set quoted_identifiers_ignore_case = true
select "a" from identifier('"cased"')
> 2
alter session unset quoted_identifiers_ignore_case

-- Every column of a new table or view needs a name.
create table unnamed as (with c as (select 1 n) select n, count(*) from c group by n order by n)
> error 002022: SQL compilation error: Missing column specification
create view unnamed as select a::int from cased
> error 002022...
create view listed (n) as select a + 1 from cased
create table united as select 1 union all select 2
create table nested as select * from (select count(*) from cased)
create table bracketed as select (cased.a) from cased

-- Materialized views and dynamic tables
create materialized view mv as select a from cased
> Materialized view MV successfully created.
create or replace dynamic table dt target_lag = '1 minute' warehouse = sandbox refresh_mode = auto as select a from cased
> Dynamic table DT successfully created.
create dynamic table lagless warehouse = sandbox as select a from cased
> error 001003...
select * from mv union all select * from dt
> 2
> 2
select table_name, table_type, is_dynamic from information_schema.tables where table_name in ('DT', 'MV')
> DT | BASE TABLE | YES
> MV | MATERIALIZED VIEW | NO
insert into dt values (1)
> error 001759: SQL compilation error: INSERT statement's target must be a table
delete from mv
> error 001759...
truncate table mv
> error 002203...
drop table mv
> error 002203: SQL compilation error: Object found is of type 'MATERIALIZED_VIEW', not specified type 'TABLE'.
drop dynamic table cased
> error 002203...
drop materialized view mv
drop dynamic table if exists dt

-- Catalog
select table_schema, table_name, table_type, row_count from d.information_schema.tables where table_schema = 'SOURCE'
> SOURCE | BLANK | BASE TABLE | 0
> SOURCE | COPY | BASE TABLE | 1
> SOURCE | T | BASE TABLE | 1
> SOURCE | W | VIEW | NULL
select column_name, data_type, character_maximum_length, numeric_scale from information_schema.columns where table_name = 't'
> ID | NUMBER | NULL | 0
> CITY | TEXT | 4 | NULL
select schema_name from information_schema.schemata
> PUBLIC
> SOURCE
show warehouses
> SANDBOX | STARTED | STANDARD | X-Small | Y
alter session set query_tag = 'tagged', lock_timeout = 5
show parameters like 'lock%'
> LOCK_TIMEOUT | 5 | 43200 | SESSION
select nothing
> error 000904...
alter session unset query_tag
select query_text, role_name, warehouse_name, execution_status, error_code
  from table(information_schema.query_history()) where query_tag = 'tagged' and query_text like 'select%'
> select nothing | SYSADMIN | SANDBOX | FAILED_WITH_ERROR | 904
drop database if exists d
select count(*) from d.source.t
> error 002003...
drop database if exists d
> Drop statement executed successfully (D already dropped).
