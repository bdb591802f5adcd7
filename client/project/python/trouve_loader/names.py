"""Warns when a file turns a Trouve into text and then changes that text.

The planner routes whole logical names. What is left of a name that was split, cut or edited still
points at production, and only here is it known that the text came from a Trouve.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from clair import Trouve, _state
from clair.environment import Routing

from trouve_loader.protocol import File, Item, Json, advisory_item

_WORD_CHARACTER = re.compile(r'[\w$"]')


def changed_names(file: File, module: str, trouve: Trouve, spec: Json, routing: Routing) -> list[Item]:
    """Return a warning for each name that the file edited, or of which its spec holds only a part."""
    evaluation = _state.current
    counts: Counter[str] = Counter()
    lines: dict[str, int] = {}
    sources = set()
    for other, line in evaluation.formatted_by_module.get(module, []):
        name = evaluation.name_of(other)
        if name:
            counts[name] += 1
            lines.setdefault(name, line)
            if other.type == "source":
                sources.add(name)
    if not counts:
        return []

    # The spec's own depends_on is left out, since it also has the names that were formatted.
    written = [*_strings({**spec, "depends_on": None}), *_strings(list(trouve.depends_on))]
    rest, whole = _take_names("\n".join(written), counts, routing)
    edited = evaluation.edited_by_module.get(module, {})
    warnings = []
    for name, count in counts.items():
        # Text that was only printed or dropped leaves no part of the name behind.
        is_changed = name in edited or (whole[name] < count and _has_part(rest, name))
        if is_changed and name not in sources:  # Sources are never routed.
            message = f"this file turns {name} into text and changes that text, so the result is not routed"
            fix = "format the Trouve into the SQL unchanged, or route the name with clair.env.routing.apply()"
            warnings.append(advisory_item(file.path, "NAME_CHANGED", message, fix, edited.get(name, lines[name])))
    return warnings


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _take_names(text: str, names: Iterable[str], routing: Routing) -> tuple[str, Counter[str]]:
    """Return text in lower case, without the names and their routed forms, and the count of each.

    A name counts wherever it starts a word, because the planner itself warns of a suffix.
    """
    counts: Counter[str] = Counter()
    text = text.lower()
    for name in sorted(names, key=len, reverse=True):  # One name may be the start of another.
        for form in (name, routing.apply(name)):
            text, taken = _take(text, form.lower())
            counts[name] += taken
    return text, counts


def _take(text: str, name: str) -> tuple[str, int]:
    """Remove a name wherever it starts a word, and count those places.

    Compiling a regular expression for each name would double the time that a large project takes.
    """
    rest, *pieces = text.split(name)
    taken = 0
    for piece in pieces:
        if _WORD_CHARACTER.match(rest[-1:]):
            rest += name + piece
        else:
            rest += " " + piece
            taken += 1
    return rest, taken


def _has_part(text: str, name: str) -> bool:
    """Report whether text in lower case has the name's table after a dot, or its database and schema."""
    qualifier, dot, table = name.lower().rpartition(".")
    return dot + table in text or qualifier + dot in text
