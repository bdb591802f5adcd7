from clair import (
    Column,
    RunConfig,
    TestNotNull,
    TestRowCount,
    TestSql,
    TestUnique,
    TestUniqueColumns,
    Trouve,
    UpsertConfig,
)

trouve = Trouve(
    sql="select 1",
    incremental_sql="select 2",
    sample_sql="select 3",
    docs="Has most of the fields.",
    depends_on=["a.s.raw"],
    warehouse="big",
    role="loader",
    columns=[Column(name="id", type="NUMBER", docs="The key.", nullable=False)],
    run_config=RunConfig(
        run_mode="incremental",
        incremental_mode="upsert",
        primary_key_columns=["id"],
        upsert_config=UpsertConfig(update_columns=[], insert_columns=["id"]),
        auto_rebuild=True,
        null_safe_keys=True,
    ),
    tests=[
        TestUnique(column="id", name="one each"),
        TestNotNull(column="id"),
        TestUniqueColumns(columns=["id", "day"]),
        TestRowCount(min_rows=0, max_rows=9),
        TestSql(sql="select 4"),
    ],
)
