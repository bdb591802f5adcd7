create database if not exists library;
create schema if not exists library.raw;

create or replace table library.raw.books (book_id integer, title varchar, genre varchar);
insert into library.raw.books values
    (1, 'Middlemarch', 'Fiction'),
    (2, 'On the Origin of Species', 'Science'),
    (3, 'The Moonstone', 'fiction ');

create or replace table library.raw.checkouts (checkout_id integer, book_id integer, card varchar, checked_out_at timestamp_ntz);
insert into library.raw.checkouts values
    (1, 1, 'A-100', '2025-03-01 10:00:00'),
    (2, 2, 'A-100', '2025-03-02 11:30:00'),
    (3, 1, 'B-200', '2025-03-20 16:45:00'),
    (4, 3, 'C-300', '2025-04-02 09:15:00');
