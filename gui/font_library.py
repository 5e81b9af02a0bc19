"""Keeps the window from freezing on Windows when a worker is the first to import Matplotlib.

Matplotlib's font library takes Python's lock as it loads, while Windows holds its loader's lock.
If the GUI thread has Python's lock and needs the loader's, both threads wait for good. Other
systems keep Python's lock while they load a library, and this does the same for that one.
"""

import ctypes
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import PathFinder


class _LoadWithLock(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Loads the library just ahead of Python, which then imports it in the usual way.

        It cannot be done at start-up: loaded but never imported, the library crashes at exit.
        """
        if name == "matplotlib.ft2font" and (spec := PathFinder.find_spec(name, path)):
            ctypes.PyDLL("kernel32").LoadLibraryW(spec.origin)  # a PyDLL's calls keep the lock


def guard_font_library() -> None:
    """Makes it safe to import Matplotlib on any thread from now on."""
    if sys.platform == "win32":
        sys.meta_path.insert(0, _LoadWithLock())
