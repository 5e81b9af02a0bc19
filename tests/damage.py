"""Ways to damage a clinic or a backup, as a failing disk would."""

import json
import zipfile

PAGE = 4096


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


def damage_table(clinic, table):
    with clinic.reading() as db:
        (page,) = db.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", [table]
        ).fetchone()
    flip(clinic.folder / "clinic.db", PAGE * page - 2000)


def edit_keys(folder, edit):
    stored = json.loads((folder / "keys.json").read_text())
    edit(stored)
    (folder / "keys.json").write_text(json.dumps(stored))


def garble(entry, part="sealed"):
    """One digit of a wrapped key, so that the file still parses."""
    entry[part] = "10"[entry[part][0] == "1"] + entry[part][1:]


def unverified_backup(folder, path):
    """The two files zipped as they are, with no manifest, as 0.2.1 left its backups."""
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("keys.json", "clinic.db"):
            archive.write(folder / name, name)
    return path
