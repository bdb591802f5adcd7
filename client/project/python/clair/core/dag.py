"""clair's graph. Trouve builds its graph in the planner, after all files have run."""

from __future__ import annotations


class ClairDag:
    """Can be imported and named in annotations, but not constructed."""

    def __init__(self) -> None:
        raise RuntimeError("project files cannot see the graph; read `trouve dag --output json` instead")
