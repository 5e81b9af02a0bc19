"""A program for Windows, which prints each compiled library that could freeze the window.

It starts as the window does. Each library that is needed later is then loaded on another thread,
while this one keeps Python's lock. One that does not finish is waiting for that lock.
"""

import ctypes
import importlib
import os
import pkgutil
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from pathlib import Path

import core
import gui.app

# The product imports these only when it uses them.
LATE = ("xgboost", "sklearn.ensemble", "scipy.signal", "statsmodels.api", "PIL.Image")
PATIENCE_MS, FOR_EVER, SEARCH_ADDED_FOLDERS = 30_000, -1, 0x1000

keeping_lock, giving_lock_up = ctypes.PyDLL("kernel32"), ctypes.WinDLL("kernel32")
keeping_lock.CreateThread.restype = ctypes.c_void_p
keeping_lock.SetDefaultDllDirectories(SEARCH_ADDED_FOLDERS)
create_module = ExtensionFileLoader.create_module


def load(path):
    name = ctypes.c_wchar_p(str(path))
    with os.add_dll_directory(path.parent):
        thread = ctypes.c_void_p(
            keeping_lock.CreateThread(None, 0, keeping_lock.LoadLibraryW, name, 0, None)
        )
        stuck = keeping_lock.WaitForSingleObject(thread, PATIENCE_MS)
        giving_lock_up.WaitForSingleObject(thread, FOR_EVER)
    print("stuck" if stuck else "loaded", path.name)


def load_first(loader, spec):
    load(Path(spec.origin))
    return create_module(loader, spec)


ExtensionFileLoader.create_module = load_first
load(Path(find_spec("torch").origin).parent / "lib" / "torch_python.dll")  # torch loads it itself
for package in (core, gui):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
for name in LATE:
    importlib.import_module(name)
