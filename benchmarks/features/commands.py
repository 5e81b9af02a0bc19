"""Each command, as a whole process with its sign-in and any backup."""

from benchmarks.features.baselines import fetching, reading, writing
from benchmarks.features.inputs import LANGUAGES, STUDY
from benchmarks.features.measuring import command
from benchmarks.features.tables import ZONE

IDLE = command("imports list, in an empty clinic", "patients", "imports list", clinic="empty")
ANSWERS = fetching("patients", "observations")
DESIGN = f"--participants {{participants}} --windows {{windows}} --timezone {ZONE}"


def importing(name, unit, source):
    line = f"import {{{source}}} --patient NEW --create-patients"
    return command(f"import, {name}", unit, line, reading(source), "empty")


def exporting(table, suffix, unit, whose=""):
    line = f"export {table} --out {{out}}/table.{suffix} {whose and '--patient'} {whose}"
    return command(f"export {table}, {suffix}", unit, line, writing("table.*"))


def exporting_study(name, options):
    line = f"cohort export {options} --study {STUDY} --out {{out}}/study"
    return command(f"cohort export, {name}", "participants", line, writing("study/*"))


def printing(language):
    whose = "LONG" if language == "en" else f"LONG-{language}"
    line = f"prescribe --patient {whose} --pdf {{out}}/plan.pdf"
    return command(f"prescribe --pdf, {language}", "days" if language == "en" else "patients", line)


CASES = [
    command("init", "patients", f"init --timezone {ZONE}", clinic="out"),
    command("patients import", "patients", "patients import {patients}", ANSWERS, "empty"),
    command(
        "patients import --preview, xlsx",
        "patients",
        "patients import {workbook} --preview",
        reading("workbook"),
        "empty",
    ),
    command("patients import, unchanged", "patients", "patients import {patients}", ANSWERS),
    command("imports list", "patients", "imports list", fetching("table_imports")),
    command("imports undo, a patient table", "patients", "imports undo {table_code}", ANSWERS),
    importing("minutes", "days", "minutes"),
    importing("counts and ENMO", "days", "epochs"),
    importing("a home log", "days", "home_log"),
    importing("workouts", "days", "workouts"),
    importing("Apple Health", "MB", "apple"),
    importing("Fitbit", "days", "fitbit"),
    importing("raw .gt3x", "hours", "gt3x"),
    importing("raw .cwa", "hours", "cwa"),
    importing("raw GENEActiv", "hours", "geneactiv"),
    command(
        "import --study",
        "participants",
        f"import {{cohort}} --study New {DESIGN}",
        reading("cohort"),
        "empty",
    ),
    command("assess", "patients", "assess --json", ANSWERS),
    command("assess --summary", "days", "assess --patient LONG --summary {out}/summary.pdf"),
    command("prescribe", "days", "prescribe --patient LONG --json"),
    *map(printing, LANGUAGES),
    command(
        "prescribe --letter --interim",
        "patients",
        "prescribe --patient UNWELL --letter {out}/letter.pdf --interim {out}/plan.pdf",
    ),
    command("note", "days", "note --patient LONG"),
    *(exporting("patients", suffix, "patients") for suffix in ("csv", "xlsx")),
    *(exporting("days", suffix, "patients") for suffix in ("csv", "dta")),
    exporting("epochs", "csv", "participants"),
    *(exporting("minutes", suffix, "participants") for suffix in ("csv", "parquet")),
    *(exporting("minutes", s, "days of minutes", "SHORT") for s in ("xlsx", "dta", "sav")),
    *(exporting(table, "csv", "patients") for table in ("workouts", "readings")),
    command("export fhir", "days", "export fhir --patient LONG --out {out}/fhir.json"),
    command("export record", "days", "export record --patient LONG --out {out}/record.zip"),
    command("backup", "patients", "backup {out}/clinic.srxbackup", fetching()),
    command("restore", "patients", "restore {backup} --clinic {out}/new", fetching(), "out"),
    command("energy", "bouts", "energy {bouts}", reading("bouts"), "out"),
    command("energy --model gru", "bouts", "energy {bouts} --model gru", reading("bouts"), "out"),
    command("diary classify", "entries", "diary classify {diary}", reading("diary"), "out"),
    command(
        "cohort summarise, with effects",
        "participants",
        f"cohort summarise {{cohort}} --out {{out}}/study {DESIGN}",
        reading("cohort"),
        "out",
    ),
    exporting_study("the usual tables", ""),
    exporting_study("minutes", "minutes"),
    exporting_study("identified, for SPSS", "--identified --format sav"),
    command(
        "cohort rules --wear-site",
        "participants",
        f"cohort rules --study {STUDY} --wear-site hip",
        fetching("series"),
    ),
    command(
        "cohort pseudonyms",
        "participants",
        f"cohort pseudonyms --study {STUDY} --out {{out}}/links.csv",
    ),
    command(
        "train outcome --quick",
        "rows",
        "train outcome --data {outcomes} --out {out}/model --outcome admitted --quick --device cpu",
        reading("outcomes"),
        "out",
    ),
]
