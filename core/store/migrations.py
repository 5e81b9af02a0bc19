"""The database's format. A released migration never changes: add a new one below it."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database, Migrations

from core.errors import UserError
from core.ids import id_key
from core.lifelog.days import METRICS
from core.store import audit, import_pieces

migrations = Migrations("striderx")


@migrations(name="001_clinic")
def _clinic(db: Database) -> None:
    for statement in (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE users (name TEXT PRIMARY KEY, roles TEXT NOT NULL)",
        """CREATE TABLE audit (
            id INTEGER PRIMARY KEY, at TEXT NOT NULL, user TEXT NOT NULL, action TEXT NOT NULL,
            patient_id TEXT, detail TEXT NOT NULL)""",
        """CREATE TABLE patients (
            patient_id TEXT PRIMARY KEY COLLATE NOCASE, timezone TEXT NOT NULL, name TEXT NOT NULL,
            birth_date TEXT, sex TEXT, study TEXT, archived INTEGER NOT NULL, derivation TEXT)""",
        """CREATE TABLE observations (
            id INTEGER PRIMARY KEY,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            field TEXT NOT NULL, answer TEXT NOT NULL, measured_on TEXT NOT NULL,
            recorded_at TEXT NOT NULL, recorded_by TEXT NOT NULL)""",
        "CREATE INDEX observations_by_patient ON observations (patient_id)",
        """CREATE TABLE imports (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            source TEXT NOT NULL, files TEXT NOT NULL, first_day TEXT NOT NULL,
            last_day TEXT NOT NULL, digest TEXT NOT NULL, imported_at TEXT NOT NULL,
            imported_by TEXT NOT NULL, totals TEXT NOT NULL)""",
        "CREATE INDEX imports_by_patient ON imports (patient_id)",
        """CREATE TABLE series (
            id INTEGER PRIMARY KEY, import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
            signal TEXT NOT NULL, span INTEGER NOT NULL, assumed_zone TEXT,
            samples BLOB NOT NULL)""",
        "CREATE INDEX series_by_import ON series (import_id)",
        """CREATE TABLE days (
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            date TEXT NOT NULL, wear_rule TEXT NOT NULL, valid INTEGER NOT NULL,
            incomplete INTEGER NOT NULL, steps INTEGER, wear_minutes INTEGER, peak_cadence REAL,
            sedentary_minutes INTEGER, long_sitting_bouts INTEGER, moderate_minutes INTEGER,
            vigorous_minutes INTEGER, resting_heart_rate REAL, sleep_minutes INTEGER,
            sleep_source TEXT, PRIMARY KEY (patient_id, date)) WITHOUT ROWID""",
        """CREATE TABLE day_minutes (
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            date TEXT NOT NULL, start INTEGER NOT NULL, epochs BLOB NOT NULL, minutes BLOB NOT NULL,
            PRIMARY KEY (patient_id, date))""",
    ):
        db.execute(statement)


@migrations(name="002_prescriptions")
def _prescriptions(db: Database) -> None:
    for statement in (
        """CREATE TABLE prescriptions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            signed_on TEXT NOT NULL, signed_at TEXT NOT NULL, signed_by TEXT NOT NULL,
            prescriber TEXT NOT NULL, plan TEXT NOT NULL, inputs TEXT NOT NULL,
            pdf BLOB NOT NULL, pdf_not_current BLOB NOT NULL)""",
        "CREATE INDEX prescriptions_by_patient ON prescriptions (patient_id)",
        """CREATE TRIGGER signed_is_final BEFORE UPDATE OF
            signed_on, signed_at, signed_by, prescriber, plan, inputs, pdf, pdf_not_current
            ON prescriptions BEGIN SELECT RAISE(ABORT, 'a signed plan never changes'); END""",
        """CREATE TABLE tick_diary (
            prescription_id INTEGER NOT NULL REFERENCES prescriptions ON DELETE CASCADE,
            week INTEGER NOT NULL, days INTEGER NOT NULL, effort INTEGER,
            PRIMARY KEY (prescription_id, week))""",
        "CREATE TABLE templates (name TEXT PRIMARY KEY COLLATE NOCASE, draft TEXT NOT NULL)",
    ):
        db.execute(statement)


@migrations(name="003_risk_reviews")
def _risk_reviews(db: Database) -> None:
    db.execute(
        """CREATE TABLE risk_reviews (
            id INTEGER PRIMARY KEY,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            as_of TEXT NOT NULL, reviewed_at TEXT NOT NULL, reviewed_by TEXT NOT NULL,
            probability REAL NOT NULL, model_version TEXT NOT NULL, inputs TEXT NOT NULL,
            note TEXT NOT NULL)"""
    )
    db.execute("CREATE INDEX risk_reviews_by_patient ON risk_reviews (patient_id)")


@migrations(name="004_device_imports")
def _device_imports(db: Database) -> None:
    for statement in (
        "ALTER TABLE series ADD COLUMN has_grain INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE wear_marks (
            id INTEGER PRIMARY KEY,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            start INTEGER NOT NULL, end INTEGER NOT NULL, worn INTEGER NOT NULL)""",
        "CREATE INDEX wear_marks_by_patient ON wear_marks (patient_id)",
        "CREATE TABLE column_mappings (signature TEXT PRIMARY KEY, columns TEXT NOT NULL)",
        "CREATE INDEX days_by_steps ON days (date, steps)",
    ):
        db.execute(statement)


@migrations(name="005_models")
def _models(db: Database) -> None:
    for statement in (
        """CREATE TABLE models (
            kind TEXT NOT NULL, version TEXT NOT NULL, trained_at TEXT NOT NULL,
            trained_by TEXT NOT NULL, source TEXT NOT NULL, card TEXT NOT NULL,
            PRIMARY KEY (kind, version))""",
        """CREATE TABLE model_files (
            kind TEXT NOT NULL, version TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL,
            PRIMARY KEY (kind, version, name))""",
        """CREATE TABLE activations (
            id INTEGER PRIMARY KEY, kind TEXT NOT NULL, scope TEXT NOT NULL, version TEXT)""",
    ):
        db.execute(statement)
    # Retrained dose networks were kept in folders beside the database.
    clinic = Path(db.execute("PRAGMA database_list").fetchone()[2]).parent
    for path in sorted(clinic.glob("models/dose-*/card.json")):
        name = "dose.safetensors"
        with suppress(OSError, ValueError):  # a folder that was left half-written stays as it is
            card = json.loads(path.read_bytes()) | {"kind": "dose", "files": [name]}
            key, weights = ["dose", card["version"]], path.with_name(name).read_bytes()
            at = datetime.strptime(path.parent.name, "dose-%Y%m%d-%H%M%S").astimezone(UTC)
            db.execute(
                "INSERT OR REPLACE INTO models VALUES (?, ?, ?, '', 'This clinic', ?)",
                [*key, at.isoformat(), json.dumps(card)],
            )
            db.execute(
                "INSERT OR REPLACE INTO model_files VALUES (?, ?, ?, ?)", [*key, name, weights]
            )


@migrations(name="006_diary")
def _diary(db: Database) -> None:
    db.execute(
        """CREATE TABLE diary_entries (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            date TEXT NOT NULL, time TEXT, text TEXT NOT NULL, activity TEXT NOT NULL,
            minutes INTEGER, unsure INTEGER NOT NULL, confidence REAL NOT NULL, words TEXT NOT NULL,
            place TEXT NOT NULL, tags TEXT NOT NULL, confirmed_by TEXT NOT NULL,
            model_version TEXT NOT NULL)"""
    )
    db.execute("CREATE INDEX diary_by_patient ON diary_entries (patient_id, date)")


@migrations(name="007_cohorts")
def _cohorts(db: Database) -> None:
    patient = "patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE"
    for statement in (
        "ALTER TABLE imports ADD COLUMN share_mark TEXT",
        "CREATE TABLE studies (name TEXT PRIMARY KEY, rules TEXT NOT NULL)",
        f"""CREATE TABLE group_members (
            name TEXT NOT NULL COLLATE NOCASE, {patient}, PRIMARY KEY (name, patient_id))""",
        f"""CREATE TABLE cohort_rows (
            {patient} PRIMARY KEY, stamp TEXT NOT NULL, member TEXT NOT NULL)""",
        "CREATE INDEX audit_by_patient ON audit (patient_id)",
    ):
        db.execute(statement)


@migrations(name="008_accountability")
def _accountability(db: Database) -> None:
    earlier = db.execute(
        "SELECT at, user, action, patient_id, detail FROM audit ORDER BY id"
    ).fetchall()
    for statement in (
        "DELETE FROM audit",
        *(f"ALTER TABLE audit ADD COLUMN {name} TEXT" for name in ("salt", "digest", "link")),
        """CREATE TABLE audit_head (
            id INTEGER PRIMARY KEY, entries INTEGER NOT NULL, link TEXT NOT NULL)""",
        "CREATE TABLE account_changes (signature TEXT PRIMARY KEY)",
    ):
        db.execute(statement)
    for entry in earlier:
        audit.append(db, *entry)


@migrations(name="009_meanings_pain_and_alerts")
def _meanings_pain_and_alerts(db: Database) -> None:
    for statement in (
        "CREATE TABLE meanings (fingerprint TEXT PRIMARY KEY, keys TEXT NOT NULL)",
        "ALTER TABLE tick_diary ADD COLUMN pain INTEGER",
        "ALTER TABLE diary_entries ADD COLUMN alert_status TEXT NOT NULL DEFAULT ''",
    ):
        db.execute(statement)


@migrations(name="010_table_imports")
def _table_imports(db: Database) -> None:
    db.conn.create_function("id_key", 1, id_key)
    for statement in (
        "ALTER TABLE patients ADD COLUMN id_key TEXT",
        "UPDATE patients SET id_key = id_key(patient_id)",
        "CREATE INDEX patients_by_key ON patients (id_key)",
        "ALTER TABLE imports ADD COLUMN replaces INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE observations ADD COLUMN table_import INTEGER",
        """CREATE TABLE table_imports (
            number INTEGER NOT NULL,
            patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            file TEXT NOT NULL, imported_at TEXT NOT NULL, imported_by TEXT NOT NULL,
            before TEXT, after TEXT NOT NULL, PRIMARY KEY (patient_id, number))""",
    ):
        db.execute(statement)


@migrations(name="011_exercises")
def _exercises(db: Database) -> None:
    for statement in (
        """CREATE TABLE exercise_reports (
            prescription_id INTEGER NOT NULL REFERENCES prescriptions ON DELETE CASCADE,
            place INTEGER NOT NULL, reported_on TEXT NOT NULL, week INTEGER NOT NULL,
            done TEXT NOT NULL, felt TEXT NOT NULL, pain INTEGER NOT NULL, lasting INTEGER NOT NULL,
            PRIMARY KEY (prescription_id, place))""",
        """CREATE TABLE drafts (
            patient_id TEXT PRIMARY KEY COLLATE NOCASE REFERENCES patients ON DELETE CASCADE,
            draft TEXT NOT NULL, saved_at TEXT NOT NULL, saved_by TEXT NOT NULL)""",
        "CREATE TABLE own_exercises (key TEXT PRIMARY KEY, exercise TEXT NOT NULL)",
        """CREATE TABLE translations (
            language TEXT PRIMARY KEY, catalogue TEXT NOT NULL,
            checked_by TEXT NOT NULL, checked_on TEXT NOT NULL, checked_digest TEXT NOT NULL)""",
    ):
        db.execute(statement)


@migrations(name="012_visits")
def _visits(db: Database) -> None:
    patient = "patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE"
    for statement in (
        f"""CREATE TABLE notes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, {patient}, kind TEXT NOT NULL,
            written_on TEXT NOT NULL, written_at TEXT NOT NULL, written_by TEXT NOT NULL,
            text TEXT NOT NULL, revises INTEGER, visit_on TEXT, record_digest TEXT)""",
        "CREATE INDEX notes_by_patient ON notes (patient_id)",
        f"""CREATE TABLE discharges (
            id INTEGER PRIMARY KEY AUTOINCREMENT, {patient}, discharged_on TEXT NOT NULL,
            discharged_by TEXT NOT NULL, reason TEXT NOT NULL)""",
        "CREATE INDEX discharges_by_patient ON discharges (patient_id)",
        f"""CREATE TABLE handled_items (
            {patient}, item TEXT NOT NULL, urgency INTEGER NOT NULL,
            note_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
            PRIMARY KEY (patient_id, item))""",
        f"""CREATE TABLE unfinished_visits (
            {patient} PRIMARY KEY, typed TEXT NOT NULL, saved_at TEXT NOT NULL,
            saved_by TEXT NOT NULL)""",
        "CREATE TABLE class_programmes (name TEXT PRIMARY KEY COLLATE NOCASE, draft TEXT NOT NULL)",
        f"""CREATE TABLE attendance (
            {patient}, class_name TEXT NOT NULL COLLATE NOCASE, held_on TEXT NOT NULL,
            present INTEGER NOT NULL, PRIMARY KEY (patient_id, class_name, held_on))""",
    ):
        db.execute(statement)


@migrations(name="013_workouts_and_home_readings")
def _workouts_and_home_readings(db: Database) -> None:
    of_import = "import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE"
    for statement in (
        "ALTER TABLE series ADD COLUMN from_phone INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE imports ADD COLUMN day_starts TEXT NOT NULL DEFAULT '{}'",
        f"""CREATE TABLE workouts (
            {of_import}, start INTEGER NOT NULL, minutes INTEGER NOT NULL, activity TEXT NOT NULL,
            heart_rate INTEGER, steps INTEGER, assumed_zone TEXT)""",
        "CREATE INDEX workouts_by_import ON workouts (import_id)",
        f"""CREATE TABLE home_readings (
            {of_import}, time INTEGER NOT NULL, systolic INTEGER, diastolic INTEGER,
            pulse INTEGER, weight_kg REAL, assumed_zone TEXT)""",
        "CREATE INDEX home_readings_by_import ON home_readings (import_id)",
    ):
        db.execute(statement)


@migrations(name="014_study_design")
def _study_design(db: Database) -> None:
    patient = "COLLATE NOCASE REFERENCES patients ON DELETE CASCADE"
    for statement in (
        "ALTER TABLE observations ADD COLUMN undated INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE risk_reviews ADD COLUMN at_least INTEGER",
        # `value`, `start` and `end` have no type, since each is a number or a date.
        f"""CREATE TABLE variables (
            id INTEGER PRIMARY KEY, patient_id TEXT NOT NULL {patient}, name TEXT NOT NULL,
            heading TEXT NOT NULL, text TEXT NOT NULL, value, measured_on TEXT,
            table_import INTEGER)""",
        "CREATE INDEX variables_by_patient ON variables (patient_id)",
        f"""CREATE TABLE study_windows (
            study TEXT NOT NULL, place INTEGER NOT NULL, name TEXT NOT NULL, start NOT NULL,
            end NOT NULL, patient_id TEXT {patient}, UNIQUE (patient_id, study, name))""",
    ):
        db.execute(statement)


@migrations(name="015_diary_activities")
def _diary_activities(db: Database) -> None:
    for name in ("passages", "other_activities", "model_alerts", "alert_answers"):
        db.execute(f"ALTER TABLE diary_entries ADD COLUMN {name} TEXT NOT NULL DEFAULT '[]'")
    for statement in (
        "ALTER TABLE diary_entries ADD COLUMN row_minutes INTEGER",
        "ALTER TABLE diary_entries ADD COLUMN minutes_checked INTEGER NOT NULL DEFAULT 0",
        "UPDATE diary_entries SET minutes_checked = confirmed_by != ''",
    ):
        db.execute(statement)


@migrations(name="016_model_levels")
def _model_levels(db: Database) -> None:
    db.execute("ALTER TABLE day_minutes ADD COLUMN model_levels BLOB")


@migrations(name="017_accelerometry")
def _accelerometry(db: Database) -> None:
    db.execute("ALTER TABLE series ADD COLUMN site TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE day_minutes ADD COLUMN acceleration BLOB")


@migrations(name="018_pieces")
def _pieces(db: Database) -> None:
    patient = "patient_id TEXT NOT NULL COLLATE NOCASE REFERENCES patients ON DELETE CASCADE"
    for statement in (
        f"""CREATE TABLE pieces (
            {patient}, digest BLOB NOT NULL, content BLOB NOT NULL,
            PRIMARY KEY (patient_id, digest))""",
        """CREATE TABLE import_pieces (
            import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE, slot INTEGER NOT NULL,
            series_id INTEGER NOT NULL, digest BLOB NOT NULL,
            PRIMARY KEY (import_id, slot, series_id)) WITHOUT ROWID""",
        f"""CREATE TABLE day_blocks (
            {patient}, first_day TEXT NOT NULL, digest BLOB NOT NULL,
            PRIMARY KEY (patient_id, first_day)) WITHOUT ROWID""",
        "ALTER TABLE series ADD COLUMN first_start INTEGER",
        "ALTER TABLE series ADD COLUMN length INTEGER",
    ):
        db.execute(statement)
    for number, whose in db.execute("SELECT id, patient_id FROM imports").fetchall():
        daily = db.execute("SELECT totals, day_starts FROM imports WHERE id = ?", [number])
        found = import_pieces.of_days(*map(json.loads, daily.fetchone()))
        import_pieces.add(db, whose, number, import_pieces.DAILY, found)
        query = "SELECT id, samples, has_grain FROM series WHERE import_id = ?"
        for series, samples, has_grain in db.execute(query, [number]).fetchall():
            starts, values, grain = import_pieces.unpack_samples([samples], has_grain)
            db.execute(  # first, so that the pieces take the room that this frees
                "UPDATE series SET samples = x'', first_start = ?, length = ? WHERE id = ?",
                [int(starts[0]), len(starts), series],
            )
            import_pieces.add(
                db, whose, number, series, import_pieces.of_samples(starts, values, grain)
            )
    for table, column in (("series", "samples"), ("imports", "totals"), ("imports", "day_starts")):
        db.execute(f"ALTER TABLE {table} DROP COLUMN {column}")


@migrations(name="019_audit_indexes")
def _audit_indexes(db: Database) -> None:
    db.execute("CREATE INDEX audit_by_any_spelling ON audit (patient_id COLLATE NOCASE)")
    db.execute("CREATE INDEX audit_by_action ON audit (action, user)")
    db.execute(
        """CREATE INDEX audit_of_changes ON audit (patient_id, action)
        WHERE action NOT IN ('viewed', 'exported')"""
    )


@migrations(name="020_rule_agreements")
def _rule_agreements(db: Database) -> None:
    db.execute(
        """CREATE TABLE rule_agreements (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, job_title TEXT NOT NULL,
            agreed_on TEXT NOT NULL, comment TEXT NOT NULL, fingerprint TEXT NOT NULL,
            version TEXT NOT NULL, recorded_by TEXT NOT NULL, recorded_at TEXT NOT NULL,
            wordings TEXT NOT NULL, pdf BLOB NOT NULL)"""
    )


@migrations(name="021_tick_diary_parts")
def _tick_diary_parts(db: Database) -> None:
    for column in ("move_days INTEGER", "session_days INTEGER", "minutes TEXT"):
        db.execute(f"ALTER TABLE tick_diary ADD COLUMN {column}")
    ticked = (
        "SELECT id, plan FROM prescriptions WHERE id IN (SELECT prescription_id FROM tick_diary)"
    )
    for number, text in db.execute(ticked).fetchall():
        # A tick keeps the meaning that its paper gave it. Plans up to 0.2.1 have no `top_effort`,
        # and their paper had ticks for the aerobic minutes. Later ones have them for the exercises.
        plan = json.loads(text)
        for_moves = "top_effort" in plan and plan["draft"]["practices"]
        column = "move_days" if for_moves or not plan["draft"]["modes"] else "session_days"
        db.execute(f"UPDATE tick_diary SET {column} = days WHERE prescription_id = ?", [number])
    db.execute("ALTER TABLE tick_diary DROP COLUMN days")


def is_behind(db: Database) -> bool:
    """Returns whether the database needs upgrading, and refuses one from a newer StrideRx."""
    known = {each.name for each in migrations.pending(Database(memory=True))}
    if any(each.name not in known for each in migrations.applied(db)):
        raise UserError("This clinic was last opened by a newer StrideRx. Update StrideRx.")
    return bool(migrations.pending(db) or _new_metrics(db))


def migrate(db: Database) -> None:
    """Applies every pending migration or none, with other programs locked out."""
    db.execute("BEGIN IMMEDIATE")
    migrations.apply(db)
    for name in _new_metrics(db):  # days are derived, so they are simply worked out again
        db.execute(f"ALTER TABLE days ADD COLUMN {name}")
        db.execute("UPDATE patients SET derivation = 'stale' WHERE derivation NOTNULL")
    db.commit()


def _new_metrics(db: Database) -> list[str]:
    stored = db.table("days").columns_dict
    return [name for name in METRICS if name not in stored]
