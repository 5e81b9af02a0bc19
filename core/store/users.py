"""Users and their roles. Their wrapped keys are in the key file."""

import json
from dataclasses import dataclass

from sqlite_utils import Database

ROLES = ("administrator", "clinician", "researcher")


@dataclass(frozen=True)
class User:
    name: str
    roles: list[str]  # none once they are disabled


def everyone(db: Database) -> list[User]:
    """Returns every user, including disabled ones."""
    rows = db.execute("SELECT name, roles FROM users ORDER BY name COLLATE NOCASE")
    return [User(name, json.loads(roles)) for name, roles in rows]


def roles_of(db: Database, name: str) -> list[str]:
    """Returns a user's roles. A disabled user has none."""
    row = db.execute("SELECT roles FROM users WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else []


def save(db: Database, user: User) -> None:
    """Adds a user, or updates their roles."""
    db.execute("INSERT OR REPLACE INTO users VALUES (?, ?)", [user.name, json.dumps(user.roles)])
