"""Defines the commands for the list of patients and for exports. Workflows load when run."""

import sys
from datetime import datetime
from pathlib import Path

import click

from core.cli import session
from core.cli.imports import import_patient_table
from core.cli.session import DATE, PATH, clinic_option
from core.errors import UserError

TABLES = ("patients", "days", "epochs", "minutes", "workouts", "readings")


@click.group()
def patients() -> None:
    """Work with the list of patients."""


patients.add_command(import_patient_table)


@patients.command()
@clinic_option
@click.option("--patient", required=True)
@click.option("--to", "day", type=DATE, required=True, help="The true date of the visit.")
def redate(patient: str, day: datetime) -> None:
    """Correct the date of answers that a wrong clock dated."""
    from core.workflows import redating

    redating.redate(session.signed_in(), patient, day.date())
    click.echo(f"Those answers are now dated {day.date()}.")


@click.command()
@clinic_option
@click.argument("table", type=click.Choice([*TABLES, "fhir", "record"]))
@click.option("--patient", help="Export this patient only.")
@click.option(
    "--out",
    type=PATH,
    help="A .csv, .xlsx, .parquet, .dta or .sav file. Default: CSV on the screen.",
)
def export(table: str, patient: str | None, out: Path | None) -> None:
    """Export a table, or one patient's FHIR bundle or whole record."""
    from core.workflows.exports import export_table

    if table in ("fhir", "record"):
        from core.workflows.patient_records import export_fhir, export_record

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
