"""Refuses what clair would act on and Trouve would otherwise ignore."""

from __future__ import annotations

from functools import cache
from types import CodeType, FunctionType

from clair import Trouve

_NAMES = "the file's path is the logical name, and `routing:` in environments.yml changes where it is built"

_IGNORED_METHODS = {
    "build_sql": "remove it, and describe the load with sql, incremental_sql and run_config",
    "full_name": "remove it: " + _NAMES,
    "get_full_table_name": "remove it: " + _NAMES,
}
"""The methods through which clair 0.1 builds a Trouve, each with what to write instead."""

_ORIGINALS = {name: getattr(Trouve, name) for name in _IGNORED_METHODS}
"""They are kept from before any project file ran, since a file can patch Trouve itself."""

_LATER_METHODS = (
    *("plan", "effective_mode", "should_promote", "get_physical_address"),
    *("prepare", "build", "configure", "test", "promote", "document", "retire", "cleanup"),
)
"""The methods that later versions of clair call. Each takes at least one argument."""

_LATER_SETTINGS = (
    *("transient", "cluster_by", "iceberg", "query_tags", "statement_timeout_seconds"),
    *("severity", "run_with_sample", "on_schema_change"),
)
"""The fields that later versions of clair act on. Only a subclass can have them here."""

_OWN_USE = "remove it, or rename it if only your own code uses it"

LATER_CLASSES = {
    "Table": "write Trouve(sql=...)",
    "View": "write Trouve(type=TrouveType.VIEW, sql=...)",
    "Source": "write Trouve(type=TrouveType.SOURCE)",
    "FullRefresh": "leave out run_config",
    "Incremental": "write RunConfig(run_mode=RunMode.INCREMENTAL, incremental_mode=...)",
    "Append": "write incremental_mode=IncrementalMode.APPEND in a RunConfig",
    "Upsert": "write incremental_mode=IncrementalMode.UPSERT in a RunConfig",
}
"""The classes of later versions of clair that have an equivalent, each with what to write instead."""


class UnsupportedError(Exception):
    """A project uses a part of clair that Trouve lacks."""

    def __init__(self, message: str, fix: str, definition: object = None) -> None:
        super().__init__(message)
        self.fix = fix
        function = definition.fget if isinstance(definition, property) else definition
        self.code: CodeType | None = getattr(function, "__code__", None)
        """The code of the method at fault, which knows its file and line."""


def check_trouve(trouve: Trouve) -> None:
    """Raise UnsupportedError if a Trouve, or a part of it, has anything that would be ignored."""
    cls = type(trouve)
    for name, fix in _IGNORED_METHODS.items():
        if getattr(cls, name) is not _ORIGINALS[name]:
            message = f"{cls.__name__} overrides {name}, which Trouve never uses to build it"
            raise UnsupportedError(message, fix, getattr(cls, name))
    for name in _LATER_METHODS:
        if hasattr(cls, name) and _is_method_with_arguments(cls, name):
            message = f"{cls.__name__} defines {name}, which later versions of clair call and Trouve does not"
            raise UnsupportedError(message, _OWN_USE, getattr(cls, name))
    for model in (trouve, trouve.run_config, *trouve.tests):
        check_settings(model)


def check_settings(model: object) -> None:
    """Raise UnsupportedError if a subclass has a setting that only later versions of clair act on."""
    cls: type = type(model)
    for name in _later_settings_of(cls):
        if getattr(model, name) not in (None, [], {}):
            message = f"{cls.__name__} sets {name}, which later versions of clair act on and Trouve does not"
            raise UnsupportedError(message, _OWN_USE)


@cache
def _later_settings_of(cls: type) -> list[str]:
    return [name for name in _LATER_SETTINGS if hasattr(cls, name) or name in getattr(cls, "_readers", ())]


def _is_method_with_arguments(cls: type, name: str) -> bool:
    import inspect  # It is slow to import, and rarely needed.

    method = inspect.getattr_static(cls, name)
    return isinstance(method, FunctionType) and len(inspect.signature(method).parameters) > 1
