"""Joins PDFs that were made apart."""

from io import BytesIO


def joined(first: bytes, second: bytes) -> bytes:
    """Returns one PDF with the pages of both, and the title of the first."""
    from pypdf import PdfWriter

    writer = PdfWriter(clone_from=BytesIO(first))
    writer.append(BytesIO(second))
    writer.write(output := BytesIO())
    return output.getvalue()
