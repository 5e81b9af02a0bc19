"""Runs the app as `striderx` does, takes one patient through a visit, and lists its sockets."""

import os
import sys
import time
import traceback
from pathlib import Path

NAME = "Ann Quillfeather"  # fictitious


def visit(folder, brought):
    from dataclasses import replace

    import psutil
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QFileDialog

    from core.readers.diary import DiaryRow
    from core.workflows import access, backups, diary, patients, prescribing, printing
    from core.workflows.snapshots import snapshot_of
    from gui.sidebar import PageKey
    from gui.tasks import BackgroundTask
    from gui.window import MainWindow
    from tests.helpers import PASSWORD, answers
    from tests.plans import ANN, tell

    (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))

    def wait():
        for _ in range(3):
            QApplication.processEvents()
            while any(task.busy for task in window.findChildren(BackgroundTask)):
                QApplication.processEvents()
                time.sleep(0.005)

    clinic, _ = access.create_clinic(folder, "ana", PASSWORD, "UTC")
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    patients.add_patient(clinic, replace(ANN, name=NAME))
    tell(clinic, **answers())
    diary.add_entry(clinic, "F1", DiaryRow(f"Walked with {NAME}", ANN.today()))
    window.enter(clinic)
    wait()
    window.workspace.go_to(PageKey.PATIENTS)
    window.workspace.patients.open("F1")
    wait()
    window.workspace.patients.import_wearables()
    dialog = QApplication.activeModalWidget()

    def choose():
        (chooser := dialog.findChild(QFileDialog)).setDirectory(str(brought))
        chooser.accept()

    QTimer.singleShot(50, choose)
    dialog._choose_folder()
    wait()
    dialog._import()
    wait()
    snapshot = snapshot_of(clinic, "F1")
    assert snapshot.days
    prescribing.sign(
        clinic, snapshot, prescribing.suggestion_for(clinic, snapshot).draft, "Pat Example"
    )
    page = window.workspace.patients.page
    page.reload()
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
        wait()
    for document in (
        printing.summary_document(clinic, "F1"),
        printing.signed_document(clinic, "F1", 1),
    ):
        printing.save_document(clinic, document, brought / "out.pdf")
    for key in (PageKey.COHORT, PageKey.MODELS, PageKey.SETTINGS):
        window.workspace.go_to(key)
        wait()
    backups.save_backup(clinic, folder.parent / "copy.srxbackup")
    return psutil.Process().net_connections("inet")


def main(folder, brought):
    sockets = []
    sys.addaudithook(
        lambda event, _: event in ("socket.__new__", "socket.getaddrinfo") and sockets.append(event)
    )

    from PySide6.QtWidgets import QApplication

    from gui import app

    def run_visit(_):
        try:
            sockets.extend(visit(Path(folder), Path(brought)))
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    QApplication.exec = run_visit
    app.run(Path(folder), demo=False)
    print("sockets:", sockets)


if __name__ == "__main__":
    main(*sys.argv[1:])
