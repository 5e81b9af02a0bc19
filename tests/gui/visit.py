"""Signs in, imports, opens every tab, signs and prints, and then opens the Models page.

It prints the lab's loaded modules before and after that last step. It imports no test helper,
since one of those might load the lab itself.
"""

import json
import os
import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication, QPushButton

from gui import tasks
from gui.widgets import printing
from gui.window import MainWindow


def main(folder, password, export, printed):
    def wait():
        for _ in range(3):
            app.processEvents()
            while any(task.busy for task in window.findChildren(tasks.BackgroundTask)):
                app.processEvents()
                time.sleep(0.005)

    def click(text):
        buttons = (app.activeModalWidget() or window).findChildren(QPushButton)
        next(each for each in buttons if each.isVisible() and each.text() == text).click()
        wait()

    def choose_printer(parent, printer, pages):
        printer.setOutputFileName(printed)
        return True

    def fail(parent, text):
        print(text, file=sys.stderr, flush=True)
        os._exit(1)

    def list_lab_modules():
        lab = ("core.lab", "core.workflows.lab", "gui.models")
        print(json.dumps([name for name in list(sys.modules) if name.startswith(lab)]))

    printing.choose_printer, tasks.tell = choose_printer, fail
    app = QApplication([])
    tasks.collect_garbage_on_gui_thread(app)
    window = MainWindow(Path(folder))
    window.resize(1366, 740)
    window.show()
    window.sign_in_page.form.controls["user"].setText("ana")
    window.sign_in_page.form.controls["password"].setText(password)
    click("Sign in")
    click("Patients")
    patients = window.workspace.patients
    patients.open("F1")
    wait()
    patients.import_wearables([Path(export)])
    wait()
    click("Import")
    assert patients.page.snapshot.days
    for at in range(patients.page.tabs.count()):
        patients.page.tabs.setCurrentIndex(at)
        wait()
    patients.page.tabs.setCurrentWidget(patients.page.prescription)
    wait()
    for text in ("Sign and print…", "Sign", "Summary…", "Print…", "Close"):
        click(text)
    list_lab_modules()
    click("Models")
    list_lab_modules()
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
