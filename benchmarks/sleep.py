"""The sleep estimate against the device's own time in bed, with the log hidden from it.

python -m benchmarks.sleep FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog.daylog import derive
from core.lifelog.recording import Total
from core.lifelog.rules import WearRules
from core.lifelog.sleep import SHORTEST_NIGHT
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import shipped
from core.readers.wearables import read_exports

zone = ZoneInfo("UTC")
people = list(read_exports([Path(sys.argv[1])], lambda person: zone).people.values())
nights = []
for recording in people[1::2]:  # the estimate's weights were chosen on the others
    label = Labeller(shipped("activity"), Heart())
    for day in list(derive([replace(recording, totals={})], zone, WearRules(), label))[1:]:
        in_bed = recording.totals.get(day.summary.date, {}).get(Total.MINUTES_IN_BED, 0)
        if in_bed >= SHORTEST_NIGHT:
            nights.append((in_bed, day.summary.sleep_minutes or np.nan))
logged, estimated = np.array(nights).T
found = ~np.isnan(estimated)
print(f"{found.sum()} of {len(nights)} logged nights were found")
for name, guess in (("Estimate", estimated[found]), ("Always 8 hours", 480)):
    print(f"{name}: median error {np.median(np.abs(guess - logged[found])):.0f} min")
