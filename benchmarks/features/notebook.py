"""The Python API, in a process that has already imported it."""

import warnings
from io import BytesIO

import striderx
from benchmarks.features.baselines import fetching, reading
from benchmarks.features.inputs import PASSWORD, STUDY, USER
from benchmarks.features.measuring import call, process
from benchmarks.features.tables import ZONE

warnings.filterwarnings("ignore", module=__name__)  # what the API says of the generated data


def study_files(trial):
    return trial.cohort, {"participants": trial.participants, "windows": trial.windows}


def read(files):
    return striderx.read(files[0], ZONE, **files[1])


def of_study(name, work, baseline=reading("cohort")):  # noqa: B008
    return call(f"Python: {name}", "participants", work, baseline, lambda t: read(study_files(t)))


def of_clinic(name, unit, work, baseline):
    def opened(folder):
        with striderx.open_clinic(folder, USER, PASSWORD) as clinic:
            work(clinic)

    return call(f"Python: open_clinic, {name}", unit, opened, baseline, lambda trial: trial.folder)


def tables_and_figures(study):
    study.baseline_table(), study.effects(), study.methods()
    for draw in (study.flow_diagram, study.trajectories, study.average_day, study.forest_plot):
        draw().savefig(BytesIO(), format="pdf")


CASES = [
    process("Python: import striderx", "patients", ["-c", "import striderx; striderx.read"]),
    call("Python: read", "participants", read, reading("cohort"), study_files),
    of_study("a study's minutes", lambda study: study.minutes),
    of_study("a study's effects, methods and four figures", tables_and_figures),
    call("Python: assess", "patients", striderx.assess, reading("patients"), lambda t: t.patients),
    of_clinic("study", "participants", lambda c: c.study(STUDY).days, fetching("days")),
    of_clinic("patients", "patients", lambda c: c.patients(), fetching("observations")),
    of_clinic("days", "patients", lambda c: c.days(), fetching("days")),
]
