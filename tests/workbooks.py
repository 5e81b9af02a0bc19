"""Workbooks written for a test, from sheets of comma-separated text."""

import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in _rows(rows):
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(**sheets):
    def cell(value):
        if not isinstance(value, str):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{escape(value)}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    def table(title, rows):
        lines = (f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in _rows(rows))
        return f'<table:table table:name="{title}">{"".join(lines)}</table:table>'

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    tables = "".join(table(*sheet) for sheet in sheets.items())
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        content = f"<office:document-content {spaces}>{body}</office:document-content>"
        archive.writestr("content.xml", content)
    return saved.getvalue()


def _rows(rows):
    return [line.split(",") for line in rows.splitlines()] if isinstance(rows, str) else rows
