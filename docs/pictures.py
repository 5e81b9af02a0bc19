"""Retakes every picture in docs/images, by doing the manual's worked examples in the demo.

Run it in the repository's folder, with the Python that StrideRx is installed in:

    .venv/bin/python -m docs.pictures

It needs no screen, and takes about four minutes. It stops if a button that an example presses has
gone, or if a figure that it quotes has changed: correct the page and this script together.
"""

import json
import os
import sys
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas
from PySide6.QtCore import QPointF, QSize, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QWidget

from core.clinical.patient import Patient
from core.formatting import long_date
from core.prescription.tick_diary import Figure
from docs.window_driver import NONE_OF_THESE, WindowDriver, save_small
from gui import tasks, theme
from gui.window import MainWindow

WIDTH, HEIGHT = 1366, 768
TODAY = datetime.now(UTC).date()
HOME_LOG = ("142/86,136/82", "138/84,134/80", "140/85,137/83", "139/83,135/81", "141/86,136/82")
TODAYS_ANSWERS = {
    "symptoms": NONE_OF_THESE,
    "contraindications": NONE_OF_THESE,
    "resting_hr": "72",
    "systolic": "128/78",
}


def clinic_day(user: WindowDriver) -> None:
    """Takes the pictures of visits.md and cohorts.md, before any example changes the demo."""
    user.picture("today")
    user.press("Cohort")
    user.picture("cohort")
    user.find_patient("Flora")
    user.tab("Overview")
    user.picture("overview")
    user.expect("Review overdue", "0.62 m/s")


def class_and_service(user: WindowDriver) -> None:
    """Follows classes.md."""
    user.press("Classes", "All present")
    user.expect("Must not exercise today: 1 of 8", "7 present · 1 not marked")
    user.picture("class")
    user.tab("Programme")
    user.expect("Straighten your knee", "Stand from a high chair")
    user.picture("class-programme")
    user.press("Instructor's sheet…", "Close", "Service")
    user.expect("4 of 5 retested improved")
    user.picture("service")


def clinician(user: WindowDriver) -> None:
    """Follows for-clinicians.md."""
    user.find_patient("Carmen")
    user.expect("Medical clearance needed", "4,438 a day", "84 min a week", "28 of 30 days valid")

    first, log = TODAY - timedelta(len(HOME_LOG)), Path("carmen.csv").resolve()
    rows = [f"{first + timedelta(day)},{readings}" for day, readings in enumerate(HOME_LOG)]
    log.write_text("\n".join(["date,Morning BP,Evening BP", *rows, ""]), encoding="utf-8")
    with patch.object(QFileDialog, "getOpenFileNames", return_value=([str(log)], "")):
        user.press("Import data or BP log…", "Choose files…")
    user.expect("Home log: 10 home blood pressures")
    user.picture("import")
    user.press("Import")

    chart = user.page.activity.timeline.map
    morning = chart.mapFromScene(chart.plot.vb.mapViewToScene(QPointF(57.5, 40.5)))
    QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=morning)
    user.picture("timeline")
    user.tab("Overview")
    user.expect("average 138/83 mmHg, high (8 readings")
    user.picture("home-pressure")

    user.tab("Risk")
    user.expect("Falls risk: low", "Frailty: not assessed", "Risk class: low")
    user.press("Show five-year mortality")
    user.expect("4.3% (95% interval 2.5% to 7.0%)", "Women of 70 average 7.0%")
    user.picture("risk")
    user.press("Show the patient…")
    user.picture("gains")
    user.press("Print the sheet…", "Print…", "Close", "Close")
    user.expect("Risk class: low")

    user.tab("Prescription")
    user.expect("3 days of 10 light minutes, over 4 weeks")
    user.tab("Letter")
    user.picture("letter")
    user.press("Print…")

    user.tab("Visit")
    user.fill(clearance_date=long_date(TODAY), clearance_by="Dr Fictitious")
    user.choose("Moderate")
    user.expect("May start exercise")
    user.scroll_to(user.page.assessment.controls["clearance_date"], margin=48)
    user.picture("clearance")
    user.press("Save answers", "Summary…", "Print…", "Close")


def researcher(user: WindowDriver) -> None:
    """Follows for-researchers.md."""
    user.press("Cohort")
    user.choose("Study: Fictitious walking trial")
    user.expect("11 listed", "8 of 8", "4 of 4")
    user.picture("participants")
    user.tab("Design")
    user.expect("The reference", "Day 78", "Day 81")
    user.picture("design")
    user.tab("Plots")
    user.choose("Wear map")
    user.picture("wear")
    user.press("Study rules…")
    assert {"600 min", "4 valid days"} <= {box.text() for box in user.front.numbers.values()}
    user.press("Cancel")
    user.tab("Flow and tables")
    user.expect("5,851 ± 1,522", "4,910 ± 255")
    user.picture("flow")
    user.tab("Effects")
    user.expect("Compared with Control", "2,517 (7 to 5,026)", "4 (-30 to 38)")
    user.picture("effects")
    user.tab("Methods")
    user.press("Copy", "Export…")
    user.picture("export")
    folder = Path("striderx-export").resolve()
    with (
        patch.object(QFileDialog, "getSaveFileName", return_value=(str(folder), "")),
        patch("gui.cohort.export_dialog.tell"),
    ):
        user.press("Export…")
    days = pandas.read_csv(folder / "days.csv", parse_dates=["date"])
    assert len(days) == 84
    means = days[days.valid].groupby("patient_id").steps.mean()
    user.tab("Participants")
    user.expect(*(f"{steps:,.0f}" for steps in means))

    user.press("Models")
    user.picture("models")
    user.press("Train…")
    user.choose("Study Fictitious walking trial")
    user.press("Start")
    user.expect("very active")
    user.press("GPU support…", "Close")


def first_visit(user: WindowDriver) -> None:
    """Follows for-physiotherapists.md, up to the visit note."""
    user.press("Today", "Add patient")
    born = f"1 Jan {TODAY.year - 80}"
    for name, text in {"name": "Rose Imagined", "patient_id": "R-1", "birth_date": born}.items():
        user.type(user.front.form.controls[name], text)
    user.choose("Female")
    user.press("Save")

    user.tab("Visit")
    user.fill(conditions="Hypertension\n")
    user.fill(conditions="Knee osteoarthritis\n", medications="Amlodipine 5 mg od\n")
    user.fill(falls_last_year="1", unsteady=True, fear_of_falling=True)
    user.fill(fall_injury=False, fall_could_not_rise=False, fall_blackout=False)
    user.fill(regular_exerciser=False, mobility_problem=False, walking_aid=False)
    user.fill(**TODAYS_ANSWERS, equipment=NONE_OF_THESE)
    user.press("Getting out of a chair", "Walking outdoors")
    user.expect("May start exercise")
    user.scroll_to(user.page.assessment.controls["conditions"], margin=HEIGHT)
    user.picture("screening")

    user.press("Next: Test")
    user.fill(lying_systolic="130/78", standing_systolic="124/76")
    user.expect("Systolic -6", "A fall of 20 systolic")
    user.fill(walk_4m_s="5.2")
    user.expect("Gait speed: 0.77 m/s", "0.8 m/s or less marks impaired mobility")
    user.fill(chair_stands="7")
    user.expect("Below the 9 expected for age and sex")
    user.fill(up_and_go_s="14")
    user.expect("12 s or more marks a risk of falls")
    user.picture("visit")

    user.press("Next: Plan")
    user.expect("8 exercises", "3 days of 5 light minutes to 5 days of 30 moderate minutes")
    user.expect("over 20 weeks. The ceiling is moderate.")
    user.picture("prescription")
    user.press("Show sources", "Show the working")
    user.tab("Edit")
    user.expect("Their goal, in their own words", "1 × 5 times")
    editor = user.page.prescription.editor
    user.type(editor.controls[("goal",)], "Walk to the market with my sister")
    user.press(editor.exercises.rows[4].easier)
    user.expect("5. Step and return", "1 × 2 times")
    user.scroll_to(editor.exercises.rows[2])
    user.picture("editor")

    user.press("Sign and print…", "Sign")
    pages = user.page.prescription.paper.preview.pages
    assert pages.pageCount() == 7
    save_side_by_side(pages, [0, 3], "programme")
    user.press("Write the note")
    user.picture("note")
    user.press("Copy note")


def screen_again(user: WindowDriver, name: str) -> None:
    """Does the Screen step of a review at which nothing has changed."""
    user.find_patient(name)
    user.tab("Overview")
    user.press("Start the review", "Nothing else has changed")
    user.press(*(box for box in user.visible(QCheckBox) if box.text().startswith("No new falls")))
    user.fill(**TODAYS_ANSWERS)
    user.press("Next: Test")


def review(user: WindowDriver) -> None:
    """Follows the rest of for-physiotherapists.md, six weeks later."""
    screen_again(user, "Rose")
    user.fill(walk_4m_s="4.6", up_and_go_s="11.5", chair_stands="9")
    user.expect("a meaningful gain")
    user.press("Next: Follow up")
    user.expect("Proposal: hold this dose")
    user.press("Enter the tick diary…")
    user.type(user.front.boxes[1][Figure.MOVE_DAYS], "3\t10+10+10\t1\t3\t" * 6)
    user.press("Save", "Enter how they went…", "All easy", "Save")
    user.expect("Proposal: progress")
    user.picture("follow-up")
    user.press("Draft the next plan")
    user.expect("Starts at 3 days of 15 light minutes", "“Seated rowing” is added")
    user.picture("next-plan")
    user.press("Sign and print…", "Sign")
    user.expect("Superseded")


def floras_review(user: WindowDriver) -> None:
    """Follows the same review with Flora, as a reader does who cannot wait six weeks."""
    screen_again(user, "Flora")
    user.fill(walk_4m_s="6", up_and_go_s="19", chair_stands="8")
    user.expect("a meaningful gain")
    user.press("Next: Follow up", "Enter the tick diary…")
    assert user.front.boxes[1][Figure.MINUTES].text()
    user.press("Cancel", "Enter how they went…", "All easy", "Save", "Draft the next plan")
    user.expect("Changed from the signed plan", "“Stand with one hand” goes up to")
    user.press("Sign and print…", "Sign")
    user.expect("Superseded")


def save_side_by_side(pages: QPdfDocument, numbers: list[int], name: str) -> None:
    """Saves some of a PDF's pages as one picture, as wide as the others."""
    gap = 10
    width = (WIDTH - gap) // len(numbers) - gap
    size = pages.pagePointSize(0).toSize().scaled(width, 2 * width, Qt.KeepAspectRatio)
    image = QImage(QSize(WIDTH, size.height() + 2 * gap), QImage.Format.Format_RGB32)
    image.fill(QColor("lightgrey"))
    with QPainter(image) as painter:
        for at, number in enumerate(numbers):
            left = gap + at * (width + gap)
            painter.fillRect(left, gap, size.width(), size.height(), QColor("white"))
            painter.drawImage(left, gap, pages.render(number, size))
    save_small(image, name)


def print_to_file(parent: QWidget, printer: QPrinter, pages: int) -> bool:
    """Stands in for the system's print dialog."""
    printer.setOutputFileName(str(Path("printed.pdf").resolve()))
    return True


def report_unless_offscreen(kind: QtMsgType, context: object, message: str) -> None:
    """Prints Qt's messages, except its many remarks on what a pretend screen cannot do."""
    if not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


def main() -> None:
    """Opens the demo on a pretend screen, and does each example."""
    screen = {"screens": [{"name": "Laptop", "width": WIDTH, "height": HEIGHT}]}
    Path("screen.json").write_text(json.dumps(screen), encoding="utf-8")
    os.environ["QT_QPA_PLATFORM"] = "offscreen:configfile=screen.json"
    qInstallMessageHandler(report_unless_offscreen)
    app = QApplication([])
    theme.apply(app)
    tasks.collect_garbage_on_gui_thread(app)
    window = MainWindow(Path("no clinic").resolve())
    window.resize(WIDTH, HEIGHT)
    window.show()
    user = WindowDriver(window)
    # A day on which the clocks change is of another length, which alters the generated data.
    with patch("gui.window.local_timezone", return_value="UTC"):
        user.press("Explore a demo")
    with (
        patch("gui.widgets.printing.choose_printer", print_to_file),
        patch("gui.tasks.tell", lambda _, error: sys.exit(error)),  # no one is there to press OK
    ):
        for example in (clinic_day, class_and_service, clinician, researcher, first_visit):
            example(user)
        with patch.object(Patient, "today", return_value=TODAY + timedelta(weeks=6)):
            review(user)
        floras_review(user)
    window.close()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        main()
