import clair
from clair import THIS, IncrementalMode, RunConfig, RunMode, TestNotNull, TestUnique, Trouve
from library.raw.books import trouve as books
from library.raw.checkouts import trouve as checkouts

# Trouve evaluates this file for both modes, so the first build has no filter.
only_new = ""
if clair.run_mode == RunMode.INCREMENTAL:
    only_new = f"where c.checkout_id > (select max(checkout_id) from {THIS})"

trouve = Trouve(
    docs="Every loan, with the book's title and genre at the time.",
    sql=f"""
        select
            c.checkout_id,
            c.card,
            b.title,
            lower(trim(b.genre)) as genre,
            date_trunc('month', c.checked_out_at)::date as loan_month,
            c.checked_out_at
        from {checkouts} as c
        left join {books} as b on b.book_id = c.book_id
        {only_new}
    """,
    run_config=RunConfig(run_mode=RunMode.INCREMENTAL, incremental_mode=IncrementalMode.APPEND),
    tests=[TestUnique(column="checkout_id"), TestNotNull(column="title")],
)
