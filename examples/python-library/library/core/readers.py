from clair import THIS, Column, ColumnType, IncrementalMode, RunConfig, RunMode, TestSql, Trouve
from library.core.loans import trouve as loans

trouve = Trouve(
    docs="One row for each library card that has been used.",
    sql=f"""
        select card, count(*) as loans, max(checked_out_at) as last_seen_at
        from {loans}
        group by card
    """,
    run_config=RunConfig(
        run_mode=RunMode.INCREMENTAL,
        incremental_mode=IncrementalMode.UPSERT,
        primary_key_columns=["card"],
    ),
    columns=[
        Column(name="card", type=ColumnType.STRING),
        Column(name="loans", type=ColumnType.NUMBER),
        Column(name="last_seen_at", type=ColumnType.TIMESTAMP_NTZ),
    ],
    tests=[TestSql(sql=f"select card from {THIS} where loans < 1")],
)
