"""Checks that Linux has what Qt needs. Qt itself aborts without saying what to install."""

import ctypes
import os
import sys

from core.errors import UserError

# Library: its package on Debian and Ubuntu.
BASE_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def check_display() -> None:
    """Raises a UserError if Linux lacks a display, or a library that the window needs."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    wayland = bool(os.environ.get("WAYLAND_DISPLAY"))
    x11 = platform == "xcb" or not (platform or wayland)
    check_libraries(BASE_LIBRARIES | X11_LIBRARIES if x11 else BASE_LIBRARIES)
    if x11 and not os.environ.get("DISPLAY"):
        raise UserError("There is no display for the window. “striderx --help” lists the commands.")


def check_libraries(needed: dict[str, str]) -> None:
    """Raises a UserError that names the missing libraries and the packages to install."""
    if missing := [library for library in needed if not _loads(library)]:
        packages = " ".join(needed[library] for library in missing)
        raise UserError(
            f"The window needs {', '.join(missing)}.\n"
            f"On Debian or Ubuntu: sudo apt-get install {packages}"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


if __name__ == "__main__":  # bootstrap.py runs this before the tests, which need no display
    try:
        check_libraries(BASE_LIBRARIES if sys.platform == "linux" else {})
    except UserError as error:
        sys.exit(str(error))
