"""Tries an action on each of several clinics, in a forked process that is killed or runs out of
disk. The first try is left alone. It prints how each ended."""

import os
import random
import resource
import signal
import sys
from pathlib import Path

from core.errors import UserError
from core.reports import handout  # noqa: F401  # loaded once, and not in every fork
from core.store import clinic as store
from core.store import keys
from core.workflows import accounts, imports, prescribing
from core.workflows.snapshots import snapshot_of
from tests.helpers import PASSWORD


def prepared(action, data, folder):
    if action == "migrate":
        key = keys.KeyRing.load(folder).users["ana"].unwrap(PASSWORD)
        return lambda: store._opened(store.Clinic(folder, "ana", key))
    clinic = store.unlock(folder, "ana", PASSWORD)
    if action == "password":
        return lambda: accounts.change_password(clinic, PASSWORD, "a new password")
    if action == "import":
        preview = imports.preview_import(clinic, [data])
        return lambda: imports.save_import(clinic, preview, {"F1": "F1"})
    of = snapshot_of(clinic, "F1")
    draft = prescribing.suggestion_for(clinic, of).draft
    return lambda: prescribing.sign(clinic, of, draft, "Pat Example")


def counting(work, kill_at):
    """Each call into the database or the file system is a point at which the power may fail."""
    points = 0

    def count(frame, event, called):
        nonlocal points
        if event == "c_return" and called.__name__ in (
            "execute",
            "commit",
            "replace",
            "fsync",
            "close",
        ):
            if not isinstance(getattr(called, "__self__", None), (str, bytes)):
                points += 1
            if points == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    work()
    sys.setprofile(None)
    return points


def attempt(work_in, folder, kill_at=None, room=None):
    heard, told = os.pipe()
    if not (child := os.fork()):
        try:
            work = work_in(folder)
            if room is not None:
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            os.write(told, str(counting(work, kill_at)).encode())
        except UserError as error:
            os.write(told, str(error).encode())
        except BaseException as error:
            os.write(told, repr(error).encode())
        os._exit(0)
    os.close(told)
    os.waitpid(child, 0)
    return os.read(heard, 2000).decode() or "killed"


def main(action, fault, data, *folders):
    def work_in(folder):
        return prepared(action, Path(data), Path(folder))

    points = int(attempt(work_in, folders[0]))
    print("done", flush=True)
    # The commit is near the end, so that is where most of the cuts fall.
    late = random.Random(0).sample(range(points - 12, points), 3)
    cuts = [points, *late, *random.Random(1).sample(range(1, points), len(folders))]
    for folder, cut, room in zip(
        folders[1:], cuts, (0, 33_000, 50_000, *[0] * len(folders)), strict=False
    ):
        ending = (
            attempt(work_in, folder, cut)
            if fault == "kill"
            else attempt(work_in, folder, room=room)
        )
        print("done" if ending.isdigit() else ending, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
