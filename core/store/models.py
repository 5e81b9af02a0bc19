"""Models trained here, and which are in use. They are kept encrypted, since a model can hold
traces of the patients it learned from."""

from dataclasses import dataclass

from sqlite_utils import Database

from core.models.card import card_from_json, card_to_json
from core.models.trained import TrainedModel, shipped
from core.store.clinic import Change

CLINIC = ""  # the scope of patients who are in no study
_read: dict[
    tuple[str, str], TrainedModel
] = {}  # a version names its content, so this is never stale


@dataclass(frozen=True)
class Kept:
    kind: str
    version: str
    trained_at: str
    trained_by: str
    source: str


def add(change: Change, model: TrainedModel, source: str) -> None:
    """Saves a trained model. The same model trained again replaces its card, which may have new
    comparisons."""
    key = [model.kind, model.version]
    change.db.execute(
        "INSERT OR REPLACE INTO models VALUES (?, ?, ?, ?, ?, ?)",
        [*key, change.at, change.user, source, card_to_json(model.card)],
    )
    change.db.conn.executemany(
        "INSERT OR REPLACE INTO model_files VALUES (?, ?, ?, ?)",
        [[*key, name, content] for name, content in model.files.items()],
    )


def kept(db: Database) -> list[Kept]:
    """Returns the models that were trained here, newest first."""
    query = "SELECT kind, version, trained_at, trained_by, source FROM models ORDER BY rowid DESC"
    return [Kept(*row) for row in db.execute(query)]


def get(db: Database, kind: str, version: str | None) -> TrainedModel:
    """Returns a model by its version. No version, or one that was not trained here, gives the
    shipped model."""
    where, key = "WHERE kind = ? AND version = ?", [kind, version]
    row = db.execute(f"SELECT card FROM models {where}", key).fetchone()
    if row is None:
        return shipped(kind)
    files = dict(db.execute(f"SELECT name, content FROM model_files {where}", key).fetchall())
    return TrainedModel(kind, str(version), card_from_json(row[0]), files.copy)


def remove(change: Change, kind: str, version: str) -> None:
    """Deletes a model that was trained here."""
    for table in ("model_files", "models", "activations"):
        change.db.execute(f"DELETE FROM {table} WHERE kind = ? AND version = ?", [kind, version])


def history(db: Database, kind: str, scope: str) -> list[str | None]:
    """Returns the versions that were activated and not gone back from, latest first. None stands
    for the shipped model."""
    query = "SELECT version FROM activations WHERE kind = ? AND scope = ? ORDER BY id DESC"
    return [row[0] for row in db.execute(query, [kind, scope])]


def activate(change: Change, kind: str, scope: str, version: str | None) -> None:
    """Puts a version to use in the clinic or in a study."""
    change.db.execute("INSERT INTO activations VALUES (NULL, ?, ?, ?)", [kind, scope, version])


def go_back(change: Change, kind: str, scope: str) -> None:
    """Undoes the last activation in the clinic or in a study."""
    change.db.execute(
        "DELETE FROM activations WHERE id = "
        "(SELECT max(id) FROM activations WHERE kind = ? AND scope = ?)",
        [kind, scope],
    )


def in_use(db: Database, kind: str, study: str | None) -> TrainedModel:
    """Returns the model that a study or the clinic uses. A study that has activated nothing follows
    the clinic."""
    version = next(iter(history(db, kind, study or CLINIC) or history(db, kind, CLINIC)), None)
    if version is None:
        return shipped(kind)
    if (kind, version) not in _read:
        _read[kind, version] = get(db, kind, version)
    return _read[kind, version]
