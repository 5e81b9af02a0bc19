"""Start-up, panning, and each action in a small clinic and in a large one.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.window [FOLDER]

The clinics are kept in FOLDER, if one is given, since the large one takes minutes to build.
"""

import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import pyqtgraph as pg

from benchmarks.clinics import LARGE, WEARER, clinic_of
from benchmarks.window_actions import Desk, action_rows, application, print_rows
from core.lifelog.clock import DAY
from core.reports.overview import TabKey
from core.workflows.activity import day_logs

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


def plain_tracks(days, size):
    rows = np.concatenate([day.minutes for day in days])
    widget, plots = pg.GraphicsLayoutWidget(), []
    for name in ("heart_rate", "steps", "device_level"):
        plots.append(plot := widget.addPlot(row=len(plots), col=0))
        plot.plot(
            days[0].start + np.arange(len(rows), dtype=float),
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


def pans(clinic):
    app, desk = application(), Desk(clinic)
    desk.open(WEARER, TabKey.ACTIVITY)
    desk.page.activity.earlier_wanted.emit()
    desk.settle()
    view, year = desk.page.activity.timeline, day_logs(clinic, WEARER)[-365:]
    widget, plot = plain_tracks(year, view.tracks.size())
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
                    start = year[0].start + (repeat * 20 + step) * span / 25 % (365 * DAY - span)
                    target.setXRange(start, start + span, padding=0)
                    app.processEvents()
                    app.processEvents()

            return work

        compare(f"20 pans across one {name}", pan(view.tracks.plots[0]), pan(plot), 1, repeats=7)
    widget.close()
    desk.close()


def main(folder):
    start_up()
    print_rows(action_rows(folder))
    clinic = clinic_of(LARGE, folder)
    pans(clinic)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
