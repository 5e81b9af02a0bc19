"""Each figure is worked by hand. Days are counted back from the tests' today."""

from collections import Counter
from datetime import date

import pytest

from core.clinical.notes import Discharge
from core.clinical.notes import DischargeReason as Reason
from core.cohort.fall_rates import OwnFalls, Rate, fall_rates, own_falls
from core.cohort.periods import Period, checked_dates
from core.cohort.programmes import Lapse, PlanDates, programmes
from core.cohort.service import Outcome, ServiceRecord, outcome, service_results
from core.errors import FieldError
from core.reports.function import TESTS
from core.reports.service import service_report
from core.reports.service_sheet import service_sheet
from core.settings import Settings
from tests.helpers import TODAY, ago, over_time, pdf_pages

OLD = (400, {"age": 80})


def plans(*starts, interim=False):
    """Each lasts twelve weeks."""
    return [PlanDates(n, ago(days), ago(days - 84), interim) for n, days in enumerate(starts)]


def discharged(days, reason):
    return [Discharge(ago(days), "ana", reason)]


def log(*days):
    return frozenset(str(ago(each)) for each in days)


@pytest.mark.parametrize(
    ("signed", "discharges", "died", "expected"),
    [
        ((300,), [], None, [(300, 216, Lapse.RAN_ITS_COURSE)]),
        ((300, 258, 146), [], None, [(300, 62, Lapse.RAN_ITS_COURSE)]),
        ((300, 187), [], None, [(300, 216, "ran_its_course"), (187, 103, "ran_its_course")]),
        ((300,), discharged(280, Reason.UNWELL), None, [(300, 280, Reason.UNWELL)]),
        ((300,), discharged(300, Reason.MOVED), None, [(300, 300, Reason.MOVED)]),
        ((300,), discharged(310, Reason.MOVED), None, [(300, 216, Lapse.RAN_ITS_COURSE)]),
        ((300,), discharged(200, Reason.COMPLETED), None, [(300, 200, Reason.COMPLETED)]),
        ((300,), discharged(50, Reason.NOT_ATTENDING), None, [(300, 216, Reason.NOT_ATTENDING)]),
        ((300,), discharged(50, Reason.DIED), 60, [(300, 216, Lapse.RAN_ITS_COURSE)]),
        ((300,), [], 250, [(300, 250, Reason.DIED)]),
        ((300,), discharged(260, Reason.MOVED), 250, [(300, 260, Reason.MOVED)]),
        (
            (300, 270),
            discharged(280, Reason.UNWELL),
            None,
            [(300, 280, Reason.UNWELL), (270, 186, Lapse.RAN_ITS_COURSE)],
        ),
    ],
)
def test_plans_join_into_programmes_that_end_for_a_reason(signed, discharges, died, expected):
    found = programmes(plans(*signed), discharges, died and ago(died))
    assert [(p.start, p.end, p.ending) for p in found] == [
        (ago(start), ago(end), ending) for start, end, ending in expected
    ]


def test_an_interim_plan_completes_nothing():
    assert programmes(plans(300, interim=True), [])[0].ending is Lapse.INTERIM_ONLY


@pytest.mark.parametrize(
    ("test", "values", "expected"),
    [
        ("walk_4m_s", (8, 7.2), Outcome.IMPROVED),  # 0.50 to 0.56 m/s
        ("walk_4m_s", (8, 7.5), Outcome.UNCHANGED),  # to 0.53
        ("up_and_go_s", (14, 12), Outcome.IMPROVED),
        ("up_and_go_s", (14, 9, 12.1), Outcome.UNCHANGED),
        ("up_and_go_s", (14, 0), Outcome.WORSENED),  # 0 is unable
        ("up_and_go_s", (0, 40), Outcome.IMPROVED),
        ("up_and_go_s", (0, 0), Outcome.UNCHANGED),
        ("chair_stands", (9, 7), Outcome.WORSENED),
        ("grip_kg", (18,), Outcome.NOT_RETESTED),
        ("grip_kg", (), None),
    ],
)
def test_the_first_result_is_set_against_the_last(test, values, expected):
    chart = over_time(OLD, *((90 - at, {test: value}) for at, value in enumerate(values)))
    assert outcome(chart, test, ago(100), ago(100)) is expected


def test_the_young_are_not_judged_by_older_adults_changes():
    chart = over_time((90, {"age": 40, "grip_kg": 20}), (9, {"grip_kg": 40}))
    assert outcome(chart, "grip_kg", ago(100), ago(100)) is Outcome.TOO_YOUNG


def test_a_baseline_from_before_the_period_counts_only_within_a_programme():
    chart = over_time(OLD, (300, {"grip_kg": 30}), (125, {"grip_kg": 15}), (40, {"grip_kg": 21}))
    records = [ServiceRecord(chart, True, programmes(each, [])) for each in (plans(120), [])]
    found = service_results(records, ["grip_kg"], ago(90), TODAY).tests["grip_kg"]
    assert found == {Outcome.IMPROVED: 1, Outcome.NOT_RETESTED: 1}
    assert not service_results(records, ["grip_kg"], ago(39), TODAY).tests["grip_kg"]


@pytest.mark.parametrize(
    ("counts", "logged", "expected"),
    [
        ({100: 0, 27: 0}, (), OwnFalls(0, 73, 0)),
        ({100: 2, 27: 2}, (), OwnFalls(2, 73, 0, may_be_more=True)),
        ({100: 2, 27: 2}, (200, 150), OwnFalls(2, 73, 0)),
        ({100: 2, 27: 3}, (200, 150, 60), OwnFalls(2, 73, 1)),  # logged and counted: one fall
        ({100: 0, 27: 2}, (), OwnFalls(0, 73, 2)),
        ({100: 3, 27: 1}, (60,), OwnFalls(3, 73, 1)),  # the count fell, and yet she fell
        ({100: 1, 60: 0, 27: 1}, (), OwnFalls(1, 73, 1, may_be_more=False)),
        ({100: 0, 27: 1}, (130,), OwnFalls(1, 73, 0)),  # an earlier fall, recalled later
        ({100: 2}, (), OwnFalls(2)),
        ({100: 2}, (60,), OwnFalls(2, outside=1)),
        ({100: 0, 27: 0}, (20,), OwnFalls(0, 73, 0, outside=1)),
        ({200: 1, 27: 1}, (), OwnFalls(None)),
    ],
)
def test_one_patients_falls(counts, logged, expected):
    visits = [(days, {"falls_last_year": count}) for days, count in counts.items()]
    chart = over_time(*visits, (0, {"fall_log": log(*logged)}))
    assert own_falls(chart, ago(100), ago(16)) == expected


def test_both_rates_are_of_those_who_were_asked_again():
    people = [OwnFalls(3, 73, 1), OwnFalls(0, 292, 0), OwnFalls(9, outside=2), OwnFalls(None)]
    found = fall_rates(people)
    assert (found.people, found.before, found.during) == (2, Rate(3, 1, 2), Rate(1, 1, 1))
    assert (found.before.per_year, found.during.per_year) == (1.5, 1)
    assert (found.not_asked_again, found.not_asked_at_start, found.outside) == (1, 1, 2)


def small_service():
    def record(start, discharges=(), seen=True, *visits):
        return ServiceRecord(over_time(OLD, *visits), seen, programmes(plans(start), discharges))

    def visit(days, stands, falls):
        return days, {"chair_stands": stands, "falls_last_year": falls}

    done = discharged(27, Reason.COMPLETED)
    records = [
        record(100, done, True, visit(100, 8, 2), visit(27, 11, 2)),
        record(100, [], True, visit(100, 8, 0), visit(27, 9, 1)),
        record(100, discharged(60, Reason.UNWELL), True, visit(100, 5, 4)),
        record(400, [], False),  # carried over, and ran its course
        record(500, [], False),  # over before the period
        record(10),
    ]
    return service_results(records, TESTS, ago(364), TODAY)


def test_a_small_service():
    found = small_service()
    assert (found.seen, found.started, found.carried_over) == (4, 4, 1)
    assert (found.completed, found.ended, found.under_way) == (3, 4, 1)
    assert found.endings == {Reason.COMPLETED: 1, Lapse.RAN_ITS_COURSE: 2, Reason.UNWELL: 1}


def test_every_printed_figure_has_its_denominator():
    (page,) = pdf_pages(service_sheet(service_report(small_service(), "<b>Otago"), Settings("UTC")))
    for words in (
        "<b>Otago · 3 Jun 2024 to 2 Jun 2025",
        "75% 3 of 4 programmes that ended",
        "1 of 2 retested improved",
        "1 of 3 not retested",
        "2 falls in 2 person-years",
        "1 fall in 0.4 person-years",
        "2.50",
        "1 not asked again, and 2 not asked at the start",
        "not a controlled comparison",
    ):
        assert words in page


def test_a_share_of_no_one_is_not_zero():
    report = service_report(service_results([], TESTS, ago(364), TODAY))
    assert {each.value for each in (report.figures[2], *report.tests)} == {"–"}
    assert report.falls == []
    assert "%" not in pdf_pages(service_sheet(report, Settings("UTC")))[0]


def test_every_ending_fits_on_one_page():
    results = small_service()
    results.endings.update(Counter([*Reason, *Lapse]))
    assert (
        len(pdf_pages(service_sheet(service_report(results), Settings("UTC", letter_paper=True))))
        == 1
    )


def test_periods():
    assert Period.LAST_12_MONTHS.dates(TODAY) == (date(2024, 6, 3), TODAY)
    assert Period.LAST_YEAR.dates(TODAY) == (date(2024, 1, 1), date(2024, 12, 31))
    assert checked_dates(ago(5), None, TODAY) == (ago(5), TODAY)
    for first, last, words in (
        (None, TODAY, "first day"),
        (ago(1), ago(2), "after"),
        (ago(1), ago(-1), "future"),
    ):
        with pytest.raises(FieldError, match=words):
            checked_dates(first, last, TODAY)
