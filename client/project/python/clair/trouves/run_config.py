"""How a table is loaded."""

from __future__ import annotations

from clair._model import Choice, Model, boolean, list_of, model, optional, text

SOURCE = "source"
"""The alias of the new rows, in join_sql."""
TARGET = "target"
"""The alias of the table, in join_sql."""

_names = optional(list_of(text))


class RunMode(Choice):
    """Whether a table is rebuilt or added to."""

    FULL_REFRESH = "full_refresh"
    INCREMENTAL = "incremental"


class IncrementalMode(Choice):
    """How an incremental run applies its rows."""

    APPEND = "append"
    UPSERT = "upsert"


class UpsertConfig(Model, update_columns=_names, insert_columns=_names):
    """The columns that an UPSERT writes. None means the default, and [] none."""

    update_columns: list[str] | None = None
    insert_columns: list[str] | None = None


class RunConfig(
    Model,
    run_mode=RunMode,
    incremental_mode=optional(IncrementalMode),
    primary_key_columns=_names,
    join_sql=optional(text),
    upsert_config=optional(model(UpsertConfig)),
    update_key=optional(text),
    auto_rebuild=boolean,
    null_safe_keys=boolean,
):
    """How a table is loaded."""

    run_mode: RunMode = RunMode.FULL_REFRESH
    incremental_mode: IncrementalMode | None = None
    primary_key_columns: list[str] | None = None
    join_sql: str | None = None
    upsert_config: UpsertConfig | None = None
    update_key: str | None = None
    auto_rebuild: bool = False
    null_safe_keys: bool = False

    def _check(self) -> None:
        if self.incremental_mode is None:
            if self.run_mode == "incremental":
                raise ValueError("an incremental RunConfig needs incremental_mode: APPEND or UPSERT")
            return
        if self.run_mode != "incremental":
            raise ValueError("incremental_mode needs run_mode=RunMode.INCREMENTAL")
        matches = sum(map(bool, (self.primary_key_columns, self.join_sql, self.update_key)))
        if self.incremental_mode == "append" and (matches or self.upsert_config):
            raise ValueError("an APPEND takes no primary_key_columns, join_sql, update_key or upsert_config")
        if self.incremental_mode == "upsert" and matches != 1:
            raise ValueError("an UPSERT needs exactly one of primary_key_columns, join_sql and update_key")
