"""Commands that move data in and out. Workflows load when they are run."""

import sys
from pathlib import Path
from typing import Any

import click

from core.cli import session
from core.cli.cohort import import_study, participants_option, timezone_option
from core.cli.reading import hints_from, reading_options
from core.cli.session import PATH, clinic_option
from core.errors import UserError


@click.group()
def patients() -> None:
    """Work with the list of patients."""


@patients.command("import")
@clinic_option
@click.argument("file", type=PATH)
@reading_options
def import_patient_table(file: Path, **reading: Any) -> None:
    """Add or update patients from a CSV file or workbook."""
    from core.workflows.patients import import_patients

    clinic, hints = session.signed_in(), hints_from(**reading)
    with session.progress_bar() as progress:
        result = import_patients(clinic, file, hints, progress)
    click.echo(str(result))


@click.command("import")
@clinic_option
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--patient", help="Import for this patient only.")
@click.option("--export-id", help="With --patient: their ID in the files, if it is another.")
@click.option("--create-patients", is_flag=True, help="Add a patient for each unknown ID.")
@click.option("--study", help="Import a cohort into this study, apart from the clinic's patients.")
@participants_option
@timezone_option
@click.option(
    "--non-wear",
    type=click.Choice(["choi", "troiano"]),
    help="The rule for ActiGraph counts. Default: the study's, or choi.",
)
@reading_options
def import_wearables(
    paths: tuple[Path, ...],
    patient: str | None,
    export_id: str | None,
    create_patients: bool,
    study: str | None,
    participants: Path | None,
    timezone: str | None,
    **reading: Any,
) -> None:
    """Import wearable data from files, folders or archives."""
    from core.workflows import imports

    if export_id and not patient:
        raise UserError("--export-id needs --patient, to say whose data it is.")
    if study is not None and not patient:
        import_study(paths, study, participants, timezone, hints_from(**reading))
        return
    if participants or timezone:
        raise UserError("--participants and --timezone are for a cohort. Add --study.")
    clinic, hints = session.signed_in(), hints_from(**reading)
    with session.progress_bar() as progress:
        preview = imports.preview_import(clinic, paths, patient, hints, progress)
        problems = preview.export.failures
        if patient:
            patient_of = dict.fromkeys(
                imports.one_patients_data(preview, patient, export_id), patient
            )
        else:
            named = [found for found in preview.people if found.export_id]
            patient_of = {f.export_id: f.export_id for f in named if f.patient or create_patients}
            if unknown := [f.export_id for f in named if f.export_id not in patient_of]:
                problems.append(
                    f"Not imported, as no patient has the ID: {', '.join(unknown)}. "
                    "Use --create-patients to add them, or --patient to choose one."
                )
            if len(named) < len(preview.people):
                files = ", ".join(preview.export.files_of(""))
                problems.append(f"{files} does not say whose data it is. Use --patient.")
        doubts = imports.doubts(clinic, preview, patient_of)
        saved = imports.save_import(clinic, preview, patient_of, create_patients, study, progress)
    notes = [file.message for file in preview.export.files if file.message not in problems]
    for line in (*notes, *(f"Warning: {doubt}" for doubt in doubts)):
        click.echo(line, err=True)
    if patient_of:
        click.echo(str(saved))
    if problems:
        raise UserError("\n".join(problems))


@click.command()
@clinic_option
@click.argument(
    "table", type=click.Choice(["patients", "days", "epochs", "minutes", "fhir", "record"])
)
@click.option("--patient", help="Export this patient only.")
@click.option(
    "--out", type=PATH, help="A .csv, .xlsx or .parquet file. Default: CSV on the screen."
)
def export(table: str, patient: str | None, out: Path | None) -> None:
    """Export a table, or one patient's FHIR bundle or whole record."""
    from core.workflows.exports import export_table

    if table in ("fhir", "record"):
        from core.workflows.rights import export_fhir, export_record

        if not (patient and out):
            raise UserError(f"“export {table}” needs --patient and --out.")
        (export_fhir if table == "fhir" else export_record)(session.signed_in(), patient, out)
        return
    clinic = session.signed_in()
    if out is None:
        export_table(clinic, table, sys.stdout.buffer, patient)
        return
    with session.progress_bar() as progress:
        export_table(clinic, table, out, patient, progress)
