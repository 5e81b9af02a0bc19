"""Defines the commands that assess, prescribe and write the note. Workflows load when run."""

from datetime import datetime
from pathlib import Path

import click

from core.cli import session
from core.cli.session import PATH, as_of_option, clinic_option
from core.errors import UserError

json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")


@click.command()
@clinic_option
@click.option("--patient", help="Assess this patient only. Default: all who are not archived.")
@as_of_option
@json_option
@click.option("--summary", type=PATH, help="With --patient: save the one-page clinical summary.")
def assess(
    patient: str | None, as_of: datetime | None, as_json: bool, summary: Path | None
) -> None:
    """Give each patient's risk class, with its explanation."""
    from core.clinical import misdated
    from core.reports.command_output import assessment_json, assessment_text
    from core.workflows.risk import assess_patients

    if summary and not patient:
        raise UserError("--summary needs --patient.")
    clinic, day = session.signed_in(), as_of.date() if as_of else None
    if summary and patient:
        from core.workflows import printing

        printing.save_document(clinic, printing.summary_document(clinic, patient, day), summary)
    for report in assess_patients(clinic, patient, day, "by command"):
        chart = report.snapshot.chart
        for reason in misdated.reasons(chart):
            click.echo(f"Warning: {chart.patient.patient_id}: {reason.text}", err=True)
        click.echo(assessment_json(report) if as_json else assessment_text(report))


@click.command()
@clinic_option
@click.option("--patient", required=True, help="The patient's ID.")
@json_option
@click.option("--pdf", type=PATH, help="Save the draft plan. Needs the decision “go”.")
@click.option("--letter", type=PATH, help="Save a letter to the doctor, and the patient's sheet.")
@click.option("--interim", type=PATH, help="Save the draft of the plan for the wait for clearance.")
def prescribe(
    patient: str, as_json: bool, pdf: Path | None, letter: Path | None, interim: Path | None
) -> None:
    """Screen a patient and draft their plan."""
    from core.reports.command_output import prescription_json, prescription_text
    from core.workflows import printing
    from core.workflows.auditing import record_view
    from core.workflows.prescribing import suggestion_for
    from core.workflows.snapshots import snapshot_of

    clinic = session.signed_in()
    snapshot = snapshot_of(clinic, patient)
    record_view(clinic, snapshot.patient.patient_id, "by command")
    suggestion = suggestion_for(clinic, snapshot)
    click.echo(prescription_json(suggestion) if as_json else prescription_text(suggestion))
    if letter:
        printing.save_document(clinic, printing.letter_document(clinic, snapshot), letter)
    waiting = suggestion.screening.interim
    if pdf and waiting:
        reasons = " ".join(reason.text for reason in suggestion.screening.reasons)
        raise UserError(f"There can be no full plan yet. {reasons} --interim saves a gentle one.")
    if interim and suggestion.draft and not waiting:
        raise UserError("This patient needs no interim plan. --pdf saves the full one.")
    if path := pdf or interim:
        printing.save_document(clinic, printing.draft_document(clinic, suggestion), path)


@click.command()
@clinic_option
@click.option("--patient", required=True, help="The patient's ID.")
@click.option("--rewrite", is_flag=True, help="Write it from the record, even if one was kept.")
def note(patient: str, rewrite: bool) -> None:
    """Print the latest visit's note as plain text."""
    from core.workflows.auditing import record_view
    from core.workflows.notes import latest_visit_note
    from core.workflows.snapshots import snapshot_of

    clinic = session.signed_in()
    found = latest_visit_note(clinic, snapshot_of(clinic, patient), or_imported=True)
    if found is None:
        raise UserError(f"No visit is recorded for {patient}. Record their answers first.")
    record_view(clinic, found.patient_id, "by command")
    if found.outdated and not rewrite:
        # With the note itself, so that it is not lost where only the output is pasted.
        click.echo("The record has changed since this note was kept.\n")
        click.echo("--rewrite writes the note again from the record.", err=True)
    click.echo(found.written if rewrite else found.text)
