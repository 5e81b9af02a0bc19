"""Makes a backup when the user signs out or closes the window."""

from functools import partial

from PySide6.QtWidgets import QWidget

from core.errors import CancelledError, UserError, explain
from core.store.clinic import Clinic
from core.workflows import backups
from core.workflows.start import damage_was_found
from gui.tasks import ProgressDialog, result_of
from gui.widgets.dialogs import tell


def back_up_changes(window: QWidget, clinic: Clinic) -> None:
    """Backs up the clinic, and returns when that is done, has failed or is cancelled.

    No backup is made if no record has changed, or if the clinic is known to be damaged, which the
    next user is told.
    """
    try:
        if damage_was_found(clinic.folder):
            return
        if not result_of(window, backups.changed_since_backup, clinic):
            return
    except UserError:  # such as an account that was disabled, which must still be able to leave
        return
    dialog, errors = ProgressDialog(window, "Backing up"), list[Exception]()

    def failed(error: Exception) -> None:
        errors.append(error)
        dialog.accept()

    work = partial(backups.back_up_if_due, clinic, if_changed=True)
    dialog.task.start(work, lambda _: dialog.accept(), failed)
    dialog.exec()
    dialog.deleteLater()
    # An unplugged second folder catches up later, and has a warning of its own.
    if errors and not isinstance(errors[0], (CancelledError, backups.SecondFolderError)):
        tell(window, f"The latest changes are in no backup. {explain(errors[0])}")
