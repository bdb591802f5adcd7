"""Imports every file in the folder that its argument names, against a clair that does nothing."""

import importlib
import os
import sys
from types import ModuleType, SimpleNamespace


class Inert:
    """Takes any keywords and keeps none."""

    def __init__(self, **_: object) -> None:
        pass


MEMBERS = "SOURCE TABLE VIEW INCREMENTAL APPEND UPSERT INTEGER VARCHAR FLOAT DATE TIMESTAMP"
choices = SimpleNamespace(**{member: member for member in MEMBERS.split()})
clair = sys.modules["clair"] = ModuleType("clair")
vars(clair).update(dict.fromkeys(["Column", "RunConfig", "Trouve"], Inert))
vars(clair).update(dict.fromkeys(["ColumnType", "IncrementalMode", "RunMode", "TrouveType"], choices))

sys.path.insert(0, os.getcwd())
for folder, _, names in sorted(os.walk(sys.argv[1])):
    for name in sorted(names):
        importlib.import_module(os.path.join(folder, name.removesuffix(".py")).replace(os.sep, "."))
os._exit(0)  # as Trouve's loader does, without freeing the modules
