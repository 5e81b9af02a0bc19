from datetime import date

import pytest

from core.clinical.chart import Observation
from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.clinical.slips import doubtful_results

MAY, JUNE, JULY = (date(2026, month, 1) for month in (5, 6, 7))
SEEN = [Observation("up_and_go_s", 8.1, JUNE), Observation("tandem_s", 0, JUNE)]
CHART = chart_on(Patient("F1", "UTC"), [*SEEN, Observation("pain_score", 1, JUNE)], JULY)


@pytest.mark.parametrize(
    ("typed", "day", "said"),
    [
        (79, JULY, "79 s is far from the last result (8.1 s on 1 Jun 2026)"),
        (4, JULY, "4 s is far from the last result (8.1 s on 1 Jun 2026)"),
        (0, JULY, "unable is far from the last result (8.1 s on 1 Jun 2026)"),
        (7.9, JUNE, "7.9 s replaces the same day's result (8.1 s)"),
        (7.9, JULY, ""),
        (8.1, JUNE, ""),
        (39, MAY, ""),
        (0, MAY, ""),
        (115, MAY, "115 s is unusual, so check its digits and its decimal point"),
        (1.15, MAY, "1.1 s is unusual, so check its digits and its decimal point"),
    ],
)
def test_a_result_is_doubted_if_it_is_far_from_the_last_or_replaces_one(typed, day, said):
    found = doubtful_results(CHART, {"up_and_go_s": typed}, day)
    assert found == ([f"Timed Up and Go: {said}."] if said else [])


def test_other_answers_and_a_result_after_unable_are_not_doubted():
    assert (
        doubtful_results(CHART, {"pain_score": 8, "tandem_s": 3, "up_and_go_s": None}, JULY) == []
    )


@pytest.mark.parametrize(("falls", "doubted"), [(2, False), (12, False), (276, True)])
def test_a_very_high_count_of_falls_is_doubted(falls, doubted):
    assert bool(doubtful_results(CHART, {"falls_last_year": falls}, JULY)) == doubted
