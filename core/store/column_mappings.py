"""What users said a table's headings mean, by the table's signature."""

import json

from sqlite_utils import Database

from core.store.clinic import Change


def load(db: Database) -> dict[str, dict[str, str]]:
    """Returns every saved mapping, by its table's signature."""
    return {
        row["signature"]: json.loads(row["columns"]) for row in db.table("column_mappings").rows
    }


def save(change: Change, signature: str, columns: dict[str, str]) -> None:
    """Saves what the headings of tables with this signature mean."""
    change.db.execute(
        "INSERT OR REPLACE INTO column_mappings VALUES (?, ?)", [signature, json.dumps(columns)]
    )


def forget(change: Change, signature: str) -> None:
    """Deletes the mapping for tables with this signature."""
    change.db.execute("DELETE FROM column_mappings WHERE signature = ?", [signature])
