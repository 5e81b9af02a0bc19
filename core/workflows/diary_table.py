"""Classifies a table of diary entries, without a clinic."""

from pathlib import Path
from typing import IO

import pyarrow as pa

from core.clinical.diary_alerts import alerts_in
from core.errors import UserError
from core.models.diary.duration import minutes_in
from core.models.diary.entries import DiaryInput
from core.models.diary.model import loaded
from core.models.trained import load, shipped
from core.readers.diary import read_whole
from core.readers.options import ReadingOptions, heading_key
from core.reports.table_files import write_csv

ADDED = ("activity", "confidence", "minutes", "alert")


def classify_table(path: Path, model: Path | None, out: IO[bytes], options: ReadingOptions) -> None:
    """Writes the table as CSV, with each entry's activity, confidence, minutes and alert added.

    `model` is a trained model's folder. If a sheet was left out, it raises once the rest are
    written.
    """
    trained = load(model) if model else shipped("diary")
    if trained.kind != "diary":
        raise UserError(f"{model} holds no diary model. Choose a folder that has one.")
    # The shipped model never learned from times or places, so a bad date need not stop it.
    table = read_whole(path, options, with_context=model is not None)
    entries = [DiaryInput(row.text, row.when, row.place, row.tags) for row in table.entries]
    readings, rows = loaded(trained).read(entries, explain=False), []
    for cells, entry, read in zip(table.rows, entries, readings, strict=True):
        minutes, alert = minutes_in(entry.text, read.likeliest), "; ".join(alerts_in(entry.text))
        rows.append([*cells, read.activity, f"{read.confidence:.3f}", str(minutes or ""), alert])
    headings = [f"{own}_given" if heading_key(own) in ADDED else own for own in table.headings]
    headings += ADDED
    columns = [pa.array([row[at] for row in rows], pa.string()) for at in range(len(headings))]
    printed = pa.table(columns, headings)
    write_csv(out, printed.schema, [printed])
    if table.left_out:
        raise UserError("\n".join(table.left_out))
