"""Start-up, panning and opening a patient.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.window
"""

import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

from core.clinical.patient import Patient
from core.demo.lifelogs import Habits, generate
from core.demo.people import people
from core.lifelog.clock import DAY
from core.models.risk.inputs import CLINICAL
from core.models.risk.model import loaded
from core.workflows.access import create_clinic
from core.workflows.imports import save_recording
from core.workflows.patients import record_assessment, save_patient
from core.workflows.snapshots import snapshot_of
from gui import tasks, theme
from gui.sidebar import PageKey
from gui.window import MainWindow

# Both programs run as they are, and leave at their first paint.
FIRST_PAINT = """
import os
from PySide6 import QtCore, QtWidgets

class Painted(QtCore.QObject):
    def eventFilter(self, watched, event):
        if event.type() == QtCore.QEvent.Type.Paint:
            QtCore.QTimer.singleShot(0, lambda: os._exit(0))
        return False

class Watched(QtWidgets.QApplication):
    def exec(self):
        self.installEventFilter(Painted(self))
        super().exec()

QtWidgets.QApplication = Watched
"""
EMPTY = "import pyqtgraph; app = Watched([]); w = pyqtgraph.PlotWidget(); w.show(); app.exec()"


def compare(name, ours, baseline, target, repeats):
    """Interleaved, so that a busy moment slows both."""
    times = [[], []]
    for repeat in range(repeats + 1):
        for work, taken in zip((ours, baseline), times, strict=True):
            start = time.perf_counter()
            work(repeat)
            taken.append(time.perf_counter() - start)
    mine, theirs = (1000 * statistics.median(taken[1:]) for taken in times)
    print(f"{name}: {mine:.0f} ms against {theirs:.0f} ms, {mine / theirs:.2f} (target: {target})")


def start_up():
    def run(code):
        return lambda _: subprocess.run([sys.executable, "-c", FIRST_PAINT + code], check=True)

    compare("First window", run("import main; main.main()"), run(EMPTY), 2, repeats=5)


def plain_tracks(timeline, size):
    rows = np.concatenate([day.minutes for day in timeline.days])
    widget, plots = pg.GraphicsLayoutWidget(), []
    for name in ("heart_rate", "steps", "device_level"):
        plots.append(plot := widget.addPlot(row=len(plots), col=0))
        plot.plot(
            timeline.start + np.arange(len(rows), dtype=float),
            rows[name].astype(float),
            connect="finite",
        )
        plot.setDownsampling(auto=True, mode="peak")
        plot.setClipToView(True)
        plot.disableAutoRange()
        plot.setYRange(0, float(np.nanmax(rows[name])))
    for plot in plots[1:]:
        plot.setXLink(plots[0])
    widget.resize(size)
    widget.show()
    return widget, plots[0]


def explain(snapshot):
    def bare(_):
        row = np.array([each.read(snapshot.chart) for each in CLINICAL], np.float32)
        loaded(snapshot.risk_model).fit.clinical.shap_values(row[None])

    name = "A risk with its explanation and interval, against one SHAP call"
    compare(
        name,
        lambda _: loaded(snapshot.risk_model).assess(snapshot.chart, snapshot.recent_days).interval,
        bare,
        "100 ms",
        15,
    )


def main(folder):
    start_up()
    clinic, _ = create_clinic(folder, "bench", "a test password", "Europe/London")
    with clinic.changing() as change:
        for name, days in (("year", 365), ("month", 30)):
            save_patient(change, patient := Patient(name, "Europe/London", "Fictitious"))
            save_recording(
                change,
                patient,
                generate(Habits(days, (30, 30)), patient.today(), patient.zone, 0),
                [],
            )
    app = QApplication([])
    theme.apply(app)
    tasks.collect_garbage_on_gui_thread(app)
    window = MainWindow(folder)
    window.show()
    window.enter(clinic)
    window.workspace.go_to(PageKey.PATIENTS)
    patients = window.workspace.patients
    running = window.findChildren(tasks.BackgroundTask)

    def opened(name):
        def work(_):
            patients.open(name)
            while any(task.busy for task in running):
                app.processEvents()
                time.sleep(0.0005)
            app.processEvents()
            window.repaint()

        return work

    for tab in ("overview", "activity"):
        patients.page.tabs.setCurrentWidget(getattr(patients.page, tab))
        compare(
            f"Opening a year against a month, {tab}", opened("year"), opened("month"), 2, repeats=15
        )

    record_assessment(
        clinic, "year", people(patient.today())[0].answers | {"age": 70}, patient.today()
    )
    explain(replace(snapshot_of(clinic, "year"), patient=replace(patient, sex="female")))

    opened("year")(0)
    view = patients.page.activity.timeline
    widget, plot = plain_tracks(view.timeline, view.tracks.size())
    for name, span in (
        ("hour", 60),
        ("day", DAY),
        ("week", 7 * DAY),
        ("month", 30 * DAY),
        ("year", 330 * DAY),
    ):

        def pan(target, span=span):
            def work(repeat):
                for step in range(20):  # a drag long enough to load new data
                    start = view.timeline.start + (repeat * 20 + step) * span / 25 % (
                        365 * DAY - span
                    )
                    target.setXRange(start, start + span, padding=0)
                    app.processEvents()
                    app.processEvents()

            return work

        compare(f"20 pans across one {name}", pan(view.tracks.plots[0]), pan(plot), 1, repeats=7)
    widget.close()
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
