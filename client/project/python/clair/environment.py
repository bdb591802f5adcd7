"""The value of clair.env."""

from __future__ import annotations

from clair._model import Model, default_factory, model, optional


class Routing(Model):
    """A routing policy."""

    policy: str
    database_name: str
    schema_name: str | None = None

    def apply(self, logical_name: str) -> str:
        """Return where the table or view of that logical name is written."""
        logical_name = "".join(logical_name)  # Cutting this plain copy does not count as changing a name.
        if self.schema_name is None:
            return f"{self.database_name}.{logical_name.partition('.')[2]}"
        table = logical_name.replace(".", "_").replace('"', "").upper()
        return f"{self.database_name}.{self.schema_name}.{table}"


class Environment(Model, routing=optional(model(Routing))):
    """An environment. Its credentials are always None: project files never see them."""

    name: str
    account: str = ""
    user: str = ""
    warehouse: str = ""
    role: str | None = None
    region: str | None = None
    account_locator: str | None = None
    authenticator: str | None = None
    password: None = None
    private_key_path: None = None
    private_key_passphrase: None = None
    routing: Routing | None = None
    vars: dict[str, str] = default_factory(dict)

    def to_connection_dict(self) -> dict[str, str]:
        """Return the connection settings that are set and not secret."""
        keys = ("account", "user", "warehouse", "role", "region", "account_locator", "authenticator")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}
