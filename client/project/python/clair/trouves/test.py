"""Data tests."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Union

from clair._model import Model, advice, integer, list_of, optional, text
from clair._state import PLACEHOLDER

THIS = PLACEHOLDER.format("this")
"""In SQL, the name of the Trouve that holds it."""

SAMPLED_KINDS = ("unique", "not_null", "unique_columns")
"""The types of the tests that mean something on a sample of the rows."""


class Test(Model, type=text, name=text):
    """The base of the five tests. A subclass of one of them may override to_sql."""

    type: str
    name: str = ""

    @property
    def label(self) -> str:
        """What events call the test."""
        return self.name or self.type

    @property
    def is_run_with_sample(self) -> bool:
        """Whether the test means anything on a sample of the rows."""
        return self.type in SAMPLED_KINDS

    def to_sql(self, full_name: str) -> str:
        """Return a query for the rows of full_name that are wrong."""
        raise NotImplementedError(f"{type(self).__name__} has no to_sql")


class TestUnique(Test, column=text):
    """No two rows share a value. NULL counts as a value."""

    type: str = "unique"
    column: str

    def to_sql(self, full_name: str) -> str:
        return _repeats(self.column, full_name)


class TestNotNull(Test, column=text):
    """No row holds NULL."""

    type: str = "not_null"
    column: str

    def to_sql(self, full_name: str) -> str:
        return f"SELECT {self.column} FROM {full_name} WHERE {self.column} IS NULL"


class TestUniqueColumns(Test, columns=list_of(text)):
    """No two rows share a combination of values."""

    type: str = "unique_columns"
    columns: list[str]

    def _check(self) -> None:
        if len(self.columns) < 2:
            raise ValueError("TestUniqueColumns needs two or more columns; for one, use TestUnique")

    def to_sql(self, full_name: str) -> str:
        return _repeats(", ".join(self.columns), full_name)


class TestRowCount(Test, min_rows=optional(integer), max_rows=optional(integer)):
    """The number of rows is within inclusive bounds."""

    type: str = "row_count"
    min_rows: int | None = None
    max_rows: int | None = None

    def _check(self) -> None:
        if self.min_rows is None and self.max_rows is None:
            raise ValueError("TestRowCount needs min_rows or max_rows")
        if (self.min_rows or 0) < 0:
            raise ValueError("min_rows cannot be negative")
        if self.max_rows is not None and self.max_rows < (self.min_rows or 0):
            raise ValueError("max_rows cannot be below min_rows")

    def to_sql(self, full_name: str) -> str:
        bounds = (("<", self.min_rows), (">", self.max_rows))
        outside = " OR ".join(f"COUNT(*) {sign} {bound}" for sign, bound in bounds if bound is not None)
        return f"SELECT COUNT(*) FROM {full_name} HAVING {outside}"


class TestSql(Test, sql=text):
    """A query returns no rows."""

    type: str = "sql"
    sql: str

    def to_sql(self, full_name: str) -> str:
        return self.sql.replace(THIS, full_name)


AnyTest = Union[TestUnique, TestNotNull, TestUniqueColumns, TestRowCount, TestSql]

KINDS: dict[str, type[Test]] = {
    kind.type: kind for kind in (TestUnique, TestNotNull, TestUniqueColumns, TestRowCount, TestSql)
}


def read_test(value: object) -> Test:
    """Return a value as one of the five tests."""
    if not isinstance(value, (Test, Mapping)):
        raise ValueError(f"takes tests such as TestUnique(...), not {type(value).__name__}")
    tag = value.type if isinstance(value, Test) else str(value.get("type", ""))
    if tag not in KINDS:
        raise ValueError(f"holds a test of the unknown type {tag!r}; {advice(tag, KINDS)}")
    if isinstance(value, Mapping):
        return KINDS[tag](**value)
    if not isinstance(value, KINDS[tag]):
        raise ValueError(f"holds a test of the type {tag!r} that is no {KINDS[tag].__name__}")
    return value


def _repeats(columns: str, full_name: str) -> str:
    return f"SELECT {columns} FROM {full_name} GROUP BY {columns} HAVING COUNT(*) > 1"
