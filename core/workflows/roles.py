"""Who may do what. Every workflow that takes a clinic says so with `open_to`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from core.errors import UserError
from core.store import users
from core.store.clinic import Clinic
from core.store.users import ROLES

if TYPE_CHECKING:
    from sqlite_utils import Database

ADMINISTRATOR, CLINICIAN, RESEARCHER = ANYONE = ROLES
Rest = ParamSpec("Rest")
Answer = TypeVar("Answer")
Workflow = Callable[Concatenate[Clinic, Rest], Answer]


def require(db: "Database", user: str, roles: Sequence[str], doing: str = "do that") -> None:
    """Refuses a user who holds none of these roles."""
    held = users.roles_of(db, user)
    if not held:
        raise UserError("Your account has been disabled. Ask an administrator.")
    if set(roles).isdisjoint(held):
        raise UserError(f"You need the {' or '.join(roles)} role to {doing}.")


def open_to(*roles: str) -> Callable[[Workflow[Rest, Answer]], Workflow[Rest, Answer]]:
    """Returns a decorator that lets only these roles call a workflow.

    Roles are read afresh at each call. A workflow answers for what it asks of other workflows, so a
    researcher's export may read days that they could not ask for by a patient's ID. Its
    transactions share their connections.
    """

    def guard(workflow: Workflow[Rest, Answer]) -> Workflow[Rest, Answer]:
        @wraps(workflow)
        def guarded(clinic: Clinic, /, *arguments: Rest.args, **named: Rest.kwargs) -> Answer:
            with clinic.kept_open():
                if not clinic.within_workflow:
                    with clinic.reading() as db:
                        require(db, clinic.user, roles)
                return workflow(replace(clinic, within_workflow=True), *arguments, **named)

        vars(guarded)["roles"] = roles
        return guarded

    return guard


@open_to(*ANYONE)
def roles_held(clinic: Clinic) -> list[str]:
    """Returns the signed-in user's roles."""
    with clinic.reading() as db:
        return users.roles_of(db, clinic.user)
