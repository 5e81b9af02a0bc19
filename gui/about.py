"""Says what StrideRx is for, and whose work it rests on."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from core import VERSION
from gui.widgets.controls import label
from gui.widgets.dialogs import show_dialog
from gui.widgets.layouts import column, row
from resources import ICON

_SECTIONS = {
    "Intended use": "It helps a health centre's clinicians to review wearable activity and to "
    "prescribe exercise for older adults, and its researchers to study cohorts. The clinician "
    "decides. It does not diagnose or monitor, and it is not for emergencies.",
    "Limits": "It is not a certified medical device, and no clinician has reviewed its rules: have "
    "one agree them before use with patients. The risk is five-year mortality, learned from a US "
    "survey. It does not say whether exercise is safe.",
    "Methods": "Five papers, on activity levels, calories, diary text, exercise prescription and "
    "risk, with ACSM's screening and WHO's guidelines. The manual cites each source.",
    "Data": "NHANES and its linked mortality files (US NCHS), with step counts by Koffman et al.; "
    "Fitbit data by Furberg et al. (CC BY 4.0); published exercise trials; the Compendium of "
    "Physical Activities; ActivityNet and its Captions; HappyDB; the American Time Use Survey; "
    "the MIMIC-III demo (ODbL); and tables from Kaggle. Word vectors are from all-MiniLM-L6-v2.",
    "Software": "Python, Qt and PySide6 (LGPL), pyqtgraph, PyTorch, XGBoost, scikit-learn, "
    "NumPy, SciPy, pandas, Apache Arrow, Matplotlib, ReportLab and SQLCipher, with the DejaVu and "
    "Noto fonts.",
}


def show_about(parent: QWidget) -> None:
    """Opens the About dialog."""
    (picture := label()).setPixmap(QIcon(str(ICON)).pixmap(56))
    title = row(picture, label(f"StrideRx {VERSION}", "title", wrap=False), None)
    sections = (column(label(k, "heading"), label(v), spacing=2) for k, v in _SECTIONS.items())
    show_dialog(parent, "About StrideRx", title, *sections, width=640)
