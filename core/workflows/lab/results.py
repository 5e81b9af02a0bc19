"""Saves a model's results."""

from pathlib import Path

from core.errors import UserError
from core.files import writing
from core.models.card import Card
from core.store.clinic import Clinic, load_settings
from core.workflows.roles import ANYONE, open_to


@open_to(*ANYONE)
def export_card(clinic: Clinic, card: Card, path: Path) -> None:
    """Saves a model's card as a PDF or CSV file."""
    from core.reports.model_report import card_pdf, card_table
    from core.reports.table_files import write_csv

    if (suffix := path.suffix.lower()) not in (".pdf", ".csv"):
        raise UserError(f"Results cannot be saved as “{path.suffix}”. Use .pdf or .csv.")
    with clinic.reading() as db:
        settings = load_settings(db)
    pdf = card_pdf(card, settings) if suffix == ".pdf" else None
    with clinic.changing() as change, writing(path) as file:
        change.audit("saved a model's results", detail=f"{card.kind} {card.version}")
        if pdf:
            file.write(pdf)
        else:
            write_csv(file, (table := card_table(card)).schema, [table], for_excel=True)
