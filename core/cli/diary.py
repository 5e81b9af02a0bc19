"""The diary's command, which needs no clinic."""

import sys
from pathlib import Path
from typing import Any

import click

from core.cli.reading_options import options_from, reading_options
from core.cli.session import PATH
from core.errors import UserError
from core.models.trained import load, shipped
from core.readers.options import heading_key

ADDED = ("activity", "confidence", "minutes", "alert")


@click.group()
def diary() -> None:
    """Read diary entries."""


@diary.command()
@click.argument("file", type=PATH)
@click.option("--model", type=PATH, help="A folder that “striderx train diary” wrote.")
@reading_options
def classify(file: Path, model: Path | None, **reading: Any) -> None:
    """Print a table that has a text column, with each entry's activity, minutes and alert."""
    import pyarrow as pa

    from core.clinical.diary_alerts import alerts_in
    from core.models.diary.duration import minutes_in
    from core.models.diary.entries import DiaryInput
    from core.models.diary.model import loaded
    from core.readers.diary import read_whole
    from core.reports.table_files import write_csv

    trained = load(model) if model else shipped("diary")
    if trained.kind != "diary":
        raise UserError(f"{model} holds no diary model. Choose a folder that has one.")
    hints = options_from(**reading)
    # The shipped model never learned from times or places, so a bad date need not stop it.
    table = read_whole(file, hints, with_context=model is not None)
    entries = [DiaryInput(row.text, row.when, row.place, row.tags) for row in table.entries]
    readings = loaded(trained).read(entries, explain=False)
    rows = [
        [*cells, read.activity, f"{read.confidence:.3f}", str(minutes or ""), alert]
        for cells, entry, read in zip(table.rows, entries, readings, strict=True)
        for minutes in [minutes_in(entry.text, read.likeliest)]
        for alert in ["; ".join(alerts_in(entry.text))]
    ]
    headings = [f"{own}_given" if heading_key(own) in ADDED else own for own in table.headings]
    headings += ADDED
    columns = [pa.array([row[at] for row in rows], pa.string()) for at in range(len(headings))]
    printed = pa.table(columns, headings)
    write_csv(sys.stdout.buffer, printed.schema, [printed])
    if table.left_out:
        raise UserError("\n".join(table.left_out))
