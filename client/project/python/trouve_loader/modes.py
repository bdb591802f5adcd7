"""Combines what a file defines in the two run modes."""

from __future__ import annotations

from trouve_loader.protocol import Item, Json, advisory_item, error_item, warning_item

_MAY_DIFFER = {"sql", "incremental_sql", "run_config", "depends_on", "docs"}


def merge(path: str, rebuild: list[Item], incremental: list[Item]) -> list[Item]:
    """Return the items of a file, given those of its two evaluations."""
    first, second = dict(rebuild), dict(incremental)
    if "error" in second:
        return incremental
    if ("trouve" in first) != ("trouve" in second):
        return [error_item(path, "this file defines a Trouve for only one value of clair.run_mode")]

    items = rebuild + [item for item in incremental if item.kind == "warning" and item not in rebuild]
    if "trouve" in first:
        items += _merge_specs(path, first["trouve"], second["trouve"])
    elif "defaults" in first:
        items += _ignored_differences(path, first["defaults"], second["defaults"])
    return items


def _merge_specs(path: str, spec: Json, incremental: Json) -> list[Item]:
    """Add the incremental query and its settings to spec, and return the warnings."""
    warnings = []
    query = incremental.get("incremental_sql") or incremental.get("sql")
    if incremental.get("run_config", {}).get("incremental_mode"):
        spec["run_config"] = incremental["run_config"]
        spec["columns"] = spec["columns"] or incremental["columns"]
        spec["depends_on"] = list(dict.fromkeys(spec["depends_on"] + incremental["depends_on"]))
        if query != spec.get("sql"):
            spec["incremental_sql"] = query
    elif query != spec.get("sql"):
        message = "the SQL depends on clair.run_mode, but the Trouve is not incremental and is built in full"
        warnings.append(warning_item(path, "RUN_MODE_UNUSED", message, "give it an incremental run_config"))
    return warnings + _ignored_differences(path, spec, incremental)


def _ignored_differences(path: str, rebuild: Json, incremental: Json) -> list[Item]:
    keys = sorted((rebuild.keys() | incremental.keys()) - _MAY_DIFFER)
    return [
        advisory_item(
            path,
            "RUN_MODE_UNUSED",
            f"{key} depends on clair.run_mode, but every run uses its value for FULL_REFRESH",
            "give it one value for both modes",
        )
        for key in keys
        if rebuild.get(key) != incremental.get(key)
    ]
