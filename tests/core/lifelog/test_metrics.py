"""A daily metric is declared once, and from there reaches everything else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.slow
def test_a_new_metric_reaches_an_existing_clinic_and_its_exports(commands, write, tmp_path):
    rows = "".join(f"S1,2024-05-13 10:{at:02},{at}\n" for at in range(40))
    commands("import", table := write(f"patient_id,time,steps\n{rows}"), "--study", "A")

    source = tmp_path / "source"
    shutil.copytree(ROOT / "core", source / "core")
    shutil.copy(ROOT / "main.py", source)
    days = source / "core" / "lifelog" / "days.py"
    declared = '    fastest: int | None = _metric("Top", "steps", "The best minute", mean="Best")\n'
    text = days.read_text("utf-8").replace(
        "    sleep_source: str", f"{declared}    sleep_source: str"
    )
    days.write_text(text, "utf-8")
    summary, first = days.with_name("day_summary.py"), '"incomplete": bool('
    text = summary.read_text("utf-8").replace(first, f'"fastest": int(steps.max()), {first}')
    summary.write_text(text, "utf-8")

    export = ["cohort", "export", "--study", "A", "--excluded-too", "--out", tmp_path / "out"]
    env = os.environ | commands.env | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, source / "main.py", *export], env=env, check=True)
    assert pd.read_csv(tmp_path / "out" / "days.csv").fastest.tolist() == [39]
    meanings = pd.read_csv(tmp_path / "out" / "data_dictionary.csv").set_index("column").meaning
    assert meanings["fastest"] == "The best minute"

    summarise = ["cohort", "summarise", table, "--out", tmp_path / "summary"]
    subprocess.run([sys.executable, source / "main.py", *summarise], env=env, check=True)
    meanings = pd.read_csv(tmp_path / "summary" / "data_dictionary.csv").set_index("column").meaning
    assert meanings["mean_fastest"] == "Best: the mean of valid days"
