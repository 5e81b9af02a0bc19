"""Turns a cohort's files into Parquet, with no clinic, on this computer or a Dask cluster."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from core.cohort import tables
from core.cohort.rules import StudyRules
from core.cohort.statistics import exclusions
from core.cohort.variables import ARM
from core.cohort.windows import Schedule
from core.files import refuse_clinics, writing_folder
from core.progress import Progress, silent
from core.readers.cohort import CohortFiles
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.reports import data_set
from core.reports.import_report import ParticipantResult, report_of
from core.reports.table_files import write_csv, writer_for
from core.store.scratch_file import scratch_file_in
from core.workflows.cohort.file_study import StudyFiles


def summarise(
    paths: Sequence[Path],
    out: Path,
    timezone: str,
    rules: StudyRules,
    table: Path | None = None,
    options: ReadingOptions = DEFAULT_OPTIONS,
    scheduler: str | None = None,
    progress: Progress = silent,
    windows: Path | None = None,
) -> tuple[list[ParticipantResult], CohortFiles]:
    """Writes the tables. Returns each outcome, and the cohort, which names the unused files."""
    refuse_clinics(out)
    out.mkdir(0o700, parents=True, exist_ok=True)
    write = writer_for(".parquet")
    with writing_folder(out) as new_file, scratch_file_in(out) as spool:
        files = StudyFiles(paths, timezone, rules, table, windows, options, spool.keep, progress)
        write(new_file("days.parquet"), data_set.TABLES["days"], files.days(scheduler))
        study = files.study()
        rules = study.rules  # with the definition of intensity that the days led to
        made = {
            "participants": tables.participants_table(study),
            "visits": tables.visits_table(study),
        }
        if study.windows:
            made["windows"] = tables.windows_table(study)
        for name, rows in made.items():
            write(new_file(f"{name}.parquet"), rows.schema, [rows])
        compared = ARM in study.own_variables and len(Schedule(study.windows).names) > 1
        if compared:
            from core.cohort.effects import effects  # statsmodels is slow to import

            found = effects(tables.as_frame(made["windows"], study))
            rows = pa.Table.from_pandas(found, preserve_index=False)
            rows = rows.cast(data_set.with_plain_text(rows.schema))
            write_csv(new_file("effects.csv"), rows.schema, [rows])
        data_set.write_result(write_csv, new_file("report.csv"), report_of(files.outcomes))
        excluded = exclusions([each.member.lacks for each in study.participants], rules)
        about: dict[str, object] = {
            "models": {"activity": [files.levels.version]},
            "timezone": files.timezone,
        }
        about["valid_day_rules"] = rules.valid_day_rules(files.wear_rules)
        described = data_set.study_dictionary(study, made | {"days": study.days}, identified=True)
        data_set.write_notes(new_file, described, True, excluded, rules, about | study.design())
    for name, written in (("windows.parquet", study.windows), ("effects.csv", compared)):
        if not written and (out / name).exists():
            files.notes.append(f"{name} is from an earlier run, and may not match the rest.")
    files.cohort.skipped[:0] = files.notes
    return files.outcomes, files.cohort
