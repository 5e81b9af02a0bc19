"""Asks for the encoding of a table that is not UTF-8."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from core.errors import EncodingError
from gui.widgets.controls import label
from gui.widgets.form import Dropdown, Fields, FormDialog

ENCODINGS = {
    "cp1252": "Western European (Excel on Windows)",
    "utf-16": "Unicode text (UTF-16)",
    "mac_roman": "Western European (older Mac)",
    "cp850": "Western European (MS-DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}


class EncodingDialog(FormDialog):
    """Offers encodings, with a preview of the table's text in the chosen one."""

    def __init__(
        self, parent: QWidget, error: EncodingError, chosen: Callable[[str], object]
    ) -> None:
        self._sample, self._chosen = error.sample, chosen
        self.encoding = Dropdown(ENCODINGS)
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("The table's text in this encoding")
        self.preview.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setMinimumSize(640, 180)
        self.encoding.currentIndexChanged.connect(self._show)
        note = label(
            f"{error.cause} Choose the encoding in which its names read correctly.", "muted"
        )
        fields: Fields = {"encoding": ("Encoding", self.encoding)}
        super().__init__(
            parent, "How was this table saved?", fields, "Use this encoding", note, self.preview
        )
        self._show()

    def _show(self) -> None:
        self.preview.setPlainText(self._sample.decode(str(self.encoding.value), "replace"))

    def submit(self) -> None:
        """Closes the dialog, and passes the encoding to `chosen`."""
        encoding = str(self.encoding.value)
        self.accept()
        self._chosen(encoding)
