"""Keeps compiled files between runs, as compiling is most of the time that loading takes.

Python's own cache would litter the project, and it misses an edit that keeps a file's size and
comes within a second. This one is a single file, keyed by content.
"""

from __future__ import annotations

import codecs
import contextlib
import marshal
import os
import sys
from importlib.util import source_hash
from types import CodeType


class Cache:
    """Compiles source. With no folder, or one that cannot be used, it only takes longer."""

    def __init__(self, folder: str) -> None:
        self._path = folder and os.path.join(folder, f"{sys.implementation.cache_tag}.bytecode")
        self._stored: dict[bytes, CodeType] = {}
        self._used: dict[bytes, CodeType] = {}
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError), open(self._path, "rb") as stream:
            self._stored = dict(marshal.loads(stream.read()))

    def compile(self, path: str, data: bytes) -> CodeType:
        """Return the code of the file at path, whose content is data."""
        key = source_hash(os.fsencode(path) + b"\0" + data)
        code = self._stored.get(key) or self._used.get(key)
        if code is None:
            wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            code = compile(data.decode("utf-16") if wide else data, path, "exec", dont_inherit=True)
        self._used[key] = code
        return code

    def save(self) -> None:
        """Replace the cache with what this run used."""
        if not self._path or self._used.keys() == self._stored.keys():
            return
        draft = f"{self._path}.{os.getpid()}"
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            with open(draft, "wb") as stream:
                stream.write(marshal.dumps(self._used))
            os.replace(draft, self._path)
