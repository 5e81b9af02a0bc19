"""Assessing and exporting a clinic's patients, against doing so for one, as whole processes.

python -m benchmarks.patients [PATIENTS]    (Linux or macOS)
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks.features import tables
from benchmarks.features.inputs import PASSWORD, USER
from benchmarks.importing import measure

RUNS = 3
KEYS = ["diabetes", "hypertension", "heart_failure", "angina", "stroke", "copd", "cancer"]


def listed(people, chance):
    """Returns each patient's first visit, with up to four of the risk model's diagnoses."""
    first = people.drop_duplicates("patient_id").reset_index(drop=True)
    conditions = [";".join(chance.sample(KEYS, chance.randrange(5))) for _ in range(len(first))]
    return first.assign(conditions=[each or "none" for each in conditions], medications="none")


def main(count=2382):
    people = tables.patients(chance := Random(0), count)
    print("One visit each, with conditions picked from the list")
    compare(listed(people, chance))
    print("Two visits each, with conditions and medicines as they are written")
    compare(people)


def compare(people):
    ids = people.patient_id.unique()
    with tempfile.TemporaryDirectory() as scratch:
        account = {"STRIDERX_USER": USER, "STRIDERX_PASSWORD": PASSWORD}
        env = os.environ | account | {"STRIDERX_CLINIC": f"{scratch}/clinic"}

        def seconds(*words):
            return measure([sys.executable, "-m", "main", *words], env)[0]

        people.to_csv(table := Path(scratch, "patients.csv"), index=False)
        seconds("init", "--timezone", tables.ZONE)
        seconds("patients", "import", table)
        for words in (["assess"], ["assess", "--json"], ["export", "patients"]):
            runs = [(seconds(*words, "--patient", ids[at]), seconds(*words)) for at in range(RUNS)]
            one, everyone = map(statistics.median, zip(*runs, strict=True))
            times = f"one {one:.2f} s, {len(ids):,} {everyone:.2f} s"
            print(f"{' '.join(words)}: {times}, ratio {everyone / one:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
