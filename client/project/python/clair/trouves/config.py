"""The value of `defaults` in a folder's config file."""

from __future__ import annotations

from clair._model import Model, optional, text


class Defaults(Model, warehouse=optional(text), role=optional(text)):
    """What Trouves are built with."""

    warehouse: str | None = None
    role: str | None = None


class DatabaseDefaults(Defaults):
    """For __database_config__.py. It beats the environment."""


class SchemaDefaults(Defaults):
    """For __schema_config__.py. It beats the database's."""
