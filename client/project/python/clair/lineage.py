"""clair's way to load a project's graph from Python."""

from __future__ import annotations

from clair.core.dag import ClairDag


def get_dag(path: object) -> ClairDag:
    """Raise the error of ClairDag, which names the command to use."""
    return ClairDag()
