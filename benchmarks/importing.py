"""Importing and summarising the Fitabase cohort, against plain DuckDB and pandas scripts.

python -m benchmarks.importing FOLDER    (Linux or macOS, with the `benchmarks` extra)
"""

import csv
import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

RUNS = 3
ZONE = ("--timezone", "America/New_York")

DUCKDB = """
import sys
import duckdb

out, *paths = sys.argv[1:]
steps, calories, levels, pulse = (
    f"read_csv('{path}', timestampformat = '%m/%d/%Y %I:%M:%S %p')" for path in paths
)
duckdb.sql(f'''
    SELECT * FROM {steps} steps
    JOIN {calories} calories USING (Id, ActivityMinute)
    JOIN {levels} levels USING (Id, ActivityMinute)
    LEFT JOIN (
        SELECT Id, date_trunc('minute', Time) AS ActivityMinute, avg(Value) AS HeartRate
        FROM {pulse} GROUP BY ALL
    ) pulse USING (Id, ActivityMinute)
''').write_parquet(out)
"""

PANDAS = """
import sqlite3, sys
import pandas as pd

FORMAT = "%m/%d/%Y %I:%M:%S %p"
merged = None
for path in sys.argv[2:5]:
    table = pd.read_csv(path)
    table["time"] = pd.to_datetime(table.pop("ActivityMinute"), format=FORMAT)
    merged = table if merged is None else merged.merge(table, on=["Id", "time"])
pulse = pd.read_csv(sys.argv[5])
pulse["time"] = pd.to_datetime(pulse.pop("Time"), format=FORMAT).dt.floor("min")
merged = merged.merge(pulse.groupby(["Id", "time"], as_index=False).mean(), how="left")
merged.to_sql("minutes", sqlite3.connect(sys.argv[1]), index=False)
"""


def measure(command, env=None):
    """Seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[:4]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    ) / 1e6


def unpacked(folder, into):
    """The four tables as plain CSV, which every program then gets. DuckDB reads no zip."""
    from core.readers.files import find_files

    names = [f"minute{signal}Narrow*" for signal in ("Steps", "Calories", "Intensities")]
    for name in (*names, "heartrate_seconds*"):
        with (
            find_files([next(folder.glob(name))]) as (file,),
            file.open() as stream,
            (into / file.name).open("wb") as copy,
        ):
            shutil.copyfileobj(stream, copy)
        yield copy.name


def one_run(files, scratch):
    """Each program's seconds and megabytes, and the steps that the clinic then holds."""
    striderx, script = [sys.executable, "-m", "main"], [sys.executable, "-c"]
    env = os.environ | {
        "STRIDERX_CLINIC": f"{scratch}/clinic",
        "STRIDERX_USER": "bench",
        "STRIDERX_PASSWORD": "a test password",
    }
    measure([*striderx, "init", *ZONE], env)
    commands = {
        "DuckDB": [*script, DUCKDB, f"{scratch}/plain.parquet", *files],
        "import": [*striderx, "import", *files, "--create-patients"],
        "summarise": [*striderx, "cohort", "summarise", *files, "--out", f"{scratch}/out", *ZONE],
        "pandas": [*script, PANDAS, f"{scratch}/plain.db", *files],
    }
    found = {name: measure(command, env) for name, command in commands.items()}
    days = subprocess.check_output([*striderx, "export", "days"], env=env, text=True)
    return found, sum(int(day["steps"] or 0) for day in csv.DictReader(io.StringIO(days)))


def main(folder):
    seconds, megabytes = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as tables:
        files = list(unpacked(folder, Path(tables)))
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as scratch:
                found, steps = one_run(files, scratch)
            for name, (took, held) in found.items():
                seconds[name].append(took)
                megabytes[name].append(held)
    usual = {name: statistics.median(runs) for name, runs in seconds.items()}
    for name, took in usual.items():
        print(
            f"{name:10} {took:5.2f} s {max(megabytes[name]):4.0f} MB in its largest process, "
            f"{took / usual['DuckDB']:.2f} times DuckDB, {took / usual['pandas']:.2f} times pandas"
        )
    print("Targets: at most 2 times DuckDB and 0.2 times pandas, and under 600 MB.")
    print(f"{steps:,} steps stored")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
