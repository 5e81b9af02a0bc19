"""Keeps out the calls that work on Linux and fail on Windows, where the tests seldom run.

Ruff's rule for encodings sees only the paths whose type it can tell, which is almost none.
"""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PRODUCT = ("main.py", "core", "gui", "resources", "striderx")
# Which argument is the encoding, when it is given without its name.
ENCODING_AT = {"read_text": 0, "write_text": 1, "TextIOWrapper": 1}


def lacks_encoding(call):
    """Windows would use its own code page for this call's text."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    if any(each.arg == "encoding" for each in call.keywords):
        return False
    if name in ENCODING_AT:
        return len(call.args) <= ENCODING_AT[name]
    if name != "open":
        return False
    if isinstance(call.func, ast.Name):
        return len(call.args) < 2 or is_text_mode(call.args[1])
    return bool(call.args) and is_text_mode(call.args[0])


def is_text_mode(node):
    return isinstance(node, ast.Constant) and bool(re.fullmatch(r"[rwax]t?\+?", str(node.value)))


def sources(*places):
    for place in map(ROOT.joinpath, places):
        for path in [place] if place.is_file() else place.rglob("*.py"):
            yield path.relative_to(ROOT).as_posix(), path.read_text("utf-8")


@pytest.mark.slow
def test_text_files_are_opened_with_an_encoding():
    assert not [
        f"{name}:{node.lineno}"
        for name, source in sources(*PRODUCT, "tests", "benchmarks")
        if re.search(r"_text\(|open\(|TextIOWrapper", source)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and lacks_encoding(node)
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        pytest.param(r"\.fromtimestamp\(", id="use clock.at_second, which works before 1970"),
        pytest.param(r"%-[dmHIMSj]", id="Windows cannot drop a date's leading zero"),
        pytest.param(r"\.itemAt\b", id="PySide can crash on Windows once Qt deletes the item"),
        pytest.param(r"\.as_uri\(", id="SQLite refuses the address of a network share"),
    ],
)
def test_the_product_avoids(pattern):
    assert not [name for name, source in sources(*PRODUCT) if re.search(pattern, source)]
