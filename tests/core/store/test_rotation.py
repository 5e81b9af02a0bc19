"""Rotation under wild clocks. The rule is pure, so years of use take a moment."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.store.rotation import Backup, surplus, watch_ahead

START, YEAR = datetime(2025, 3, 3, 9, tzinfo=UTC), 365


class Folder:
    def __init__(self):
        self.found, self.ahead, self.rotten, self.true_day, self.count = [], {}, set(), {}, 0

    def back_up(self, day, error=0, hour=0, good=True):
        self.count += 1
        now = START + timedelta(day + error, hours=hour)
        self.found.insert(0, new := Backup(self.count, now, Path(str(self.count))))
        self.true_day[new] = day
        if not good:
            self.rotten.add(new)
        self.ahead = watch_ahead(self.found, self.ahead, now)
        gone = set(surplus(self.found, self.ahead, now, lambda each: each not in self.rotten))
        self.found = [each for each in self.found if each not in gone]
        return new

    @property
    def days(self):
        return {self.true_day[each] for each in self.found}


errors = st.sampled_from([0, 0, 3, -3, 20, -20, YEAR, -YEAR, 9 * YEAR, -30 * YEAR])
spells = st.lists(st.tuples(errors, st.integers(1, 45), st.booleans()), min_size=1, max_size=5)


@pytest.mark.slow
@settings(max_examples=60)
@given(spells)
def test_the_newest_good_backup_stays_and_every_backup_goes_in_the_end(spells):
    folder, day = Folder(), 0
    newest_good = folder.back_up(day)
    for error, days, good in spells:
        for _ in range(days):
            day += 1
            new = folder.back_up(day, error, good=good)
            newest_good = new if good else newest_good
            assert newest_good in folder.found
    for later in range(day + 1, day + 44):
        folder.back_up(later)
    assert min(folder.days) > day
    assert len(folder.found) <= 16


@pytest.mark.parametrize("error", [YEAR, -YEAR, 20 * YEAR, -40 * YEAR])
def test_single_days_with_a_wrong_clock_cost_nothing(error):
    steady, wild = Folder(), Folder()
    for day in range(60):
        for hour in range(6):
            steady.back_up(day, 0, hour)
            wild.back_up(day, error if day in (45, 55) else 0, hour)
    assert steady.days - {45, 55} <= wild.days


@pytest.mark.parametrize("error", [20, YEAR])
def test_a_backup_dated_ahead_stays_five_weeks_and_no_longer(error):
    folder = Folder()
    ahead = folder.back_up(0, error)
    kept = [day for day in range(1, 60) if folder.back_up(day) and ahead in folder.found]
    assert kept[-1] <= 36
    assert kept[-1] >= (35 if error == YEAR else 20)


def test_a_rotten_backup_does_not_stand_in_for_its_day():
    folder = Folder()
    _, good, rotten = (folder.back_up(0, hour=hour) for hour in range(3))
    folder.rotten.add(rotten)
    for hour in range(6):
        folder.back_up(1, hour=hour)
    assert [each for each in folder.found if folder.true_day[each] == 0] == [rotten, good]
