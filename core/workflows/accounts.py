"""Users, their roles and their passwords."""

from collections.abc import Collection

from core.errors import FieldError, UserError
from core.store import users
from core.store.clinic import Clinic, change_account, knows_password
from core.store.keys import new_recovery_key
from core.store.users import ROLES, User
from core.workflows.roles import ADMINISTRATOR, ANYONE, open_to

SHORTEST_PASSWORD, LONGEST_NAME = 8, 40


def check_password(password: str) -> None:
    """Refuses a password that is too short to protect the clinic."""
    if len(password) < SHORTEST_PASSWORD:
        raise FieldError("password", f"Use a password of at least {SHORTEST_PASSWORD} characters.")


def user_name(typed: str) -> str:
    """Returns a typed user name as it is stored, or refuses it."""
    if not 0 < len(name := typed.strip()) <= LONGEST_NAME or not name.isprintable():
        raise FieldError("user", f"Enter a user name of up to {LONGEST_NAME} characters.")
    return name


@open_to(ADMINISTRATOR)
def list_users(clinic: Clinic) -> list[User]:
    """Returns every user, including disabled ones."""
    with clinic.reading() as db:
        return users.everyone(db)


@open_to(ADMINISTRATOR)
def add_user(clinic: Clinic, name: str, password: str, roles: Collection[str]) -> None:
    """Adds a user. A disabled user is enabled again, under the name that the audit trail has for
    them."""
    name = user_name(name)
    check_password(password)
    with clinic.changing() as change:
        same = [
            each for each in users.everyone(change.db) if each.name.casefold() == name.casefold()
        ]
        if same and same[0].roles:
            raise FieldError("user", f"There is already a user called {same[0].name}.")
        user = User(same[0].name if same else name, _checked(roles))
        change_account(clinic, change, "added a user", user, password)


@open_to(ADMINISTRATOR)
def edit_user(
    clinic: Clinic, seen: User, roles: Collection[str] | None, password: str = ""
) -> None:
    """Changes a user's roles, or disables them if `roles` is None. A password replaces theirs."""
    user = User(seen.name, [] if roles is None else _checked(roles))
    if password:
        check_password(password)
    with clinic.changing() as change:
        everyone = users.everyone(change.db)
        if seen not in everyone or not seen.roles:
            raise UserError(f"{seen.name}'s account has just been changed. Look at it again.")
        if not any(
            ADMINISTRATOR in each.roles
            for each in (user, *everyone)
            if each != seen or each is user
        ):
            raise UserError("The clinic must keep an administrator. Make someone else one first.")
        action = "changed a user and their password" if password else "changed a user"
        change_account(clinic, change, action if user.roles else "disabled a user", user, password)


@open_to(*ANYONE)
def change_password(clinic: Clinic, current: str, password: str) -> None:
    """Changes the signed-in user's own password."""
    check_password(password)
    if not knows_password(clinic, current):
        raise FieldError("current", "That is not your password.")
    with clinic.changing() as change:
        user = User(clinic.user, users.roles_of(change.db, clinic.user))
        change_account(clinic, change, "changed their password", user, password)


@open_to(ADMINISTRATOR)
def replace_recovery_key(clinic: Clinic) -> str:
    """Makes a new recovery key and returns it. The old one stops working."""
    with clinic.changing() as change:
        user, key = User(clinic.user, users.roles_of(change.db, clinic.user)), new_recovery_key()
        change_account(clinic, change, "replaced the recovery key", user, recovery_key=key)
    return key


@open_to(*ANYONE)
def unlock_window(clinic: Clinic, password: str) -> None:
    """Refuses any password but the signed-in user's."""
    if not knows_password(clinic, password):
        raise FieldError("password", "That is not your password.")


def _checked(roles: Collection[str]) -> list[str]:
    if not (known := [role for role in ROLES if role in roles]):
        raise FieldError("roles", "Choose at least one role.")
    return known
