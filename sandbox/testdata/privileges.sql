create database d
create schema s
create table t as select 1 n
create view v as select * from t
revoke create database on account from role r
revoke create schema on database d from role r
revoke create table on schema d.public from role r
revoke select, insert on table d.s.t from role r
revoke usage on warehouse big from role r
revoke select on table d.s.absent from role r
> error 002003...

use role r
create database if not exists d
> error 003001: SQL access control error: Insufficient privileges to operate on account 'SANDBOX'
create schema if not exists d.s
> error 003001: SQL access control error: Insufficient privileges to operate on database 'D'
create table d.public.mine (n int)
> error 003001...
create table d.s.mine (n int)
select * from t
> error 003001...
merge into t using mine on true when not matched then insert values (1)
> error 003001...
use warehouse big
> error 002043...

-- A view reads with its owner's privileges.
select * from v
> 1

-- With no privilege at all, a table seems not to exist.
revoke all on table t from role r
describe table t
> error 002003...
select table_name from information_schema.tables
> MINE
> V
create or replace table t (n int)
> error 002002...
grant select on table t to role r
select * from t
> 1
drop table t
> error 003001...
revoke usage on schema s from role r
select * from d.s.v
> error 002003: SQL compilation error: Schema 'D.S' does not exist or not authorized.
use role other
drop table d.s.t
