"""Warns when a file turns a Trouve into text and then changes that text.

The planner routes whole logical names. What is left of a name that was split, cut or edited still
points at production, and only here is it known that the text came from a Trouve.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from clair import Trouve, _state
from clair.environment import Routing

from trouve_loader.protocol import File, Item, Json, advisory_item


def changed_names(file: File, module: str, trouve: Trouve, spec: Json, routing: Routing) -> list[Item]:
    """Return a warning for each name that the file formatted more often than its spec holds it."""
    evaluation = _state.current
    counts: Counter[str] = Counter()
    lines: dict[str, int] = {}
    for other, line in evaluation.formatted_by_module.get(module, []):
        name = evaluation.name_of(other)
        if name and other.type != "source":  # Sources are never routed.
            counts[name] += 1
            lines.setdefault(name, line)
    if not counts:
        return []

    # The spec's own depends_on is left out, since it also has the names that were formatted.
    written = [*_strings({**spec, "depends_on": None}), *_strings(list(trouve.depends_on))]
    text = "\n".join(written).lower()
    warnings = []
    for name, count in counts.items():
        if _occurrences(text, name) + _occurrences(text, routing.apply(name)) < count:
            message = f"this file turns {name} into text, but the whole name is not in the result, so it is not routed"
            fix = "format the Trouve into the SQL unchanged, or route the name with clair.env.routing.apply()"
            warnings.append(advisory_item(file.path, "NAME_CHANGED", message, fix, lines[name]))
    return warnings


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _occurrences(text: str, name: str) -> int:
    """Count the places where name starts a word of text. The planner itself warns of a suffix."""
    previous_characters = [before[-1:] for before in text.split(name.lower())[:-1]]
    return sum(not (character.isalnum() or character in ("_", "$", '"')) for character in previous_characters)
