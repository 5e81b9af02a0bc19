"""Puts StrideRx in the desktop's menu of programs, for the current user."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import platformdirs

from core.cli import session
from core.errors import UserError
from resources import ICON

_SHORTCUT = (
    "$s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); "
    "$s.TargetPath = $env:PROGRAM; $s.Arguments = $env:ARGUMENTS; "
    "$s.IconLocation = $env:PICTURE; $s.Save()"
)


@click.command("add-to-menu")
@session.clinic_option
def add_to_menu() -> None:
    """Add StrideRx to the desktop's menu of programs."""
    # -P, so that a main.py in the folder where it starts is not run in its place.
    command = [sys.executable, "-P", "-m", "main", f"--clinic={session.clinic_folder().absolute()}"]
    add = {"win32": for_windows, "darwin": for_macos}.get(sys.platform, for_linux)
    click.echo(f"Added {add(command)}. Delete it to take StrideRx off the menu.")


def for_linux(command: list[str]) -> Path:
    """Writes a desktop entry, and returns its path.

    The command is quoted as the Desktop Entry Specification asks: as an argument, then as a value.
    """
    words = " ".join('"' + re.sub(r'(["`$\\])', r"\\\1", each) + '"' for each in command)
    entry = {
        "Type": "Application",
        "Name": "StrideRx",
        "Comment": "Wearable activity, risk and exercise prescriptions",
        "Exec": words.replace("%", "%%"),
        "Icon": str(ICON),
        "Categories": "Science;MedicalSoftware;",
        "StartupWMClass": "StrideRx",
    }
    lines = (f"{k}={v}".replace("\\", "\\\\").replace("\n", "\\n") for k, v in entry.items())
    path = platformdirs.user_data_path() / "applications" / "striderx.desktop"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["[Desktop Entry]", *lines, ""]), "utf-8")
    return path


def for_macos(command: list[str]) -> Path:
    """Writes an application bundle, and returns its path."""
    contents = Path.home() / "Applications" / "StrideRx.app" / "Contents"
    _save_icon(contents / "Resources" / "icon.icns")
    (script := contents / "MacOS" / "StrideRx").parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n", "utf-8")
    script.chmod(0o755)
    about = {"CFBundleExecutable": script.name, "CFBundleIconFile": "icon.icns"}
    (contents / "Info.plist").write_bytes(plistlib.dumps(about | {"CFBundlePackageType": "APPL"}))
    return contents.parent


def for_windows(command: list[str]) -> Path:
    """Makes a shortcut in the Start menu, and returns its path."""
    link = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/StrideRx.lnk")
    _save_icon(icon := platformdirs.user_config_path("StrideRx icon", False) / "icon.ico")
    given = {
        "LINK": str(link),
        "PROGRAM": str(Path(command[0]).with_name("pythonw.exe")),  # it opens no console
        "ARGUMENTS": subprocess.list2cmdline(command[1:]),
        "PICTURE": str(icon),
    }
    if subprocess.call(["powershell", "-NoProfile", "-Command", _SHORTCUT], env=os.environ | given):
        raise UserError("The shortcut could not be made. PowerShell gives the cause above.")
    return link


def _save_icon(path: Path) -> None:
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    Image.open(ICON).save(path)
