"""The entry point: no arguments opens the window, and anything else is a command."""

import io
import sys
from pathlib import Path

from core.cli.commands import striderx


def _open_window(folder: Path, demo: bool) -> None:
    from gui.system import check_display

    check_display()
    from gui.app import run

    run(folder, demo)


def main() -> None:
    """Runs the command on the command line, or opens the window."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a letter of someone's name
        sys.stdout.reconfigure(errors="backslashreplace")
    striderx(prog_name="striderx", obj=_open_window)


if __name__ == "__main__":
    main()
