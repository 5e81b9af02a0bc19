"""Adds, changes and disables users, and changes passwords and the recovery key."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.store.clinic import Clinic
from core.store.users import ROLES, User
from core.workflows import accounts
from gui.tasks import result_of
from gui.widgets.controls import button, label
from gui.widgets.dialogs import Dialog, confirm, tell
from gui.widgets.form import Fields, FormDialog, password_box, same_passwords
from gui.widgets.layouts import column, panel, row
from gui.widgets.recovery_key import RecoveryKeyView
from gui.widgets.table import ItemTable

_ROLES = (
    "An administrator manages settings, users, backups and the audit trail. A clinician sees "
    "patients and signs plans. A researcher sees pseudonyms only, and trains models."
)


def _cells(user: User) -> list[str]:
    return [user.name, ", ".join(user.roles) or "Disabled"]


class UsersView(QWidget):
    """The Users tab of the Settings page."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self.table = clinic, ItemTable("Users", ["User", "Roles"], _cells)
        self.table.activated.connect(self._edit)
        actions = row(
            button("Add a user…", lambda: self._open(None), primary=True),
            button("Change…", self._edit),
            button("Disable…", self._disable),
            None,
            button("New recovery key…", self._new_key),
        )
        self.setLayout(column(label(_ROLES, "muted"), self.table, actions, margin=8))

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        self.table.show_items(result_of(self, accounts.list_users, self._clinic))

    def _chosen(self) -> User | None:
        if (user := self.table.selected_item) is None:
            tell(self, "Choose a user in the list first.")
        return user

    def _edit(self) -> None:
        if user := self._chosen():
            self._open(user)

    def _open(self, user: User | None) -> None:
        UserDialog(self, self._clinic, user).open_then(self._list)

    def _disable(self) -> None:
        if (user := self._chosen()) and user.roles:
            question = (
                f"Disable {user.name}? Their password will no longer open the clinic. It will "
                "still open backups that were made before now."
            )
            if confirm(self, question, "Disable"):
                result_of(self, accounts.edit_user, self._clinic, user, None)
                self._list()

    def _new_key(self) -> None:
        question = (
            "Replace the recovery key if it is lost, or known to someone who has left. The old one "
            "will open only the backups made before now."
        )
        if confirm(self, question, "Replace"):
            NewKeyDialog(self, result_of(self, accounts.replace_recovery_key, self._clinic)).open()


class NewKeyDialog(Dialog):
    """Shows the clinic's new recovery key."""

    def __init__(self, parent: QWidget, key: str) -> None:
        super().__init__(parent)
        self._key = RecoveryKeyView(key, "Done", self.accept)
        self.lay_out(self._key, actions=column(), width=580)

    def reject(self) -> None:
        """Closes only once the key is kept, since the old one no longer opens the clinic."""
        if self._key.kept.isChecked():
            super().reject()


class UserDialog(FormDialog):
    """Asks for a user's name, roles and password."""

    def __init__(self, parent: QWidget, clinic: Clinic, user: User | None) -> None:
        self._clinic, self._user = clinic, user
        self._name = QLineEdit(user.name if user else "", readOnly=user is not None)
        self._password, self._again = password_box(), password_box()
        self._password.setPlaceholderText("Blank keeps theirs" if user and user.roles else "")
        self.roles = {role: QCheckBox(role.capitalize()) for role in ROLES}
        for role in user.roles if user else ():
            self.roles[role].setChecked(True)
        fields: Fields = {
            "user": ("User name", self._name),
            "roles": ("Roles", panel(row(*self.roles.values()))),
            "password": ("Password", self._password),
            "again": ("Password again", self._again),
        }
        super().__init__(parent, "Change a user" if user else "Add a user", fields, "Save")

    def submit(self) -> None:
        """Changes the user, or adds one who is new or was disabled."""
        roles = [role for role, box in self.roles.items() if box.isChecked()]
        password = same_passwords(self._password, self._again)
        if self._user and self._user.roles:
            result_of(self, accounts.edit_user, self._clinic, self._user, roles, password)
        else:
            result_of(self, accounts.add_user, self._clinic, self._name.text(), password, roles)
        self.accept()


class PasswordDialog(FormDialog):
    """Asks for the user's password, and twice for a new one."""

    def __init__(self, parent: QWidget, clinic: Clinic) -> None:
        self._clinic, self._boxes = clinic, (password_box(), password_box(), password_box())
        names = {
            "current": "Your password",
            "password": "New password",
            "again": "New password again",
        }
        fields = {name: (names[name], box) for name, box in zip(names, self._boxes, strict=True)}
        note = label("Backups made before now will still open with the old one.", "muted")
        super().__init__(parent, "Change my password", fields, "Change", note)

    def submit(self) -> None:
        """Changes the password."""
        current, *new = self._boxes
        result_of(
            self, accounts.change_password, self._clinic, current.text(), same_passwords(*new)
        )
        self.accept()
