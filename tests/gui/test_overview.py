from datetime import timedelta

import pytest
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtWidgets import QLabel

from core.clinical.notes import DischargeReason
from core.clinical.patient import Patient
from core.formatting import long_date
from core.reports.header import flags
from core.reports.overview import next_step
from core.store import notes
from core.workflows.patients import add_patient, record_assessment
from core.workflows.snapshots import snapshot_of
from gui.charts.trend import TrendChart
from gui.widgets.chips import Chips
from tests.helpers import answers
from tests.plans import ANN, wear

BO = Patient("F1", "UTC", "Bo Fictitious", sex="male")
CY = Patient("F2", "UTC", "Cy Fictitious", sex="male")


def ago(days):
    return BO.today() - timedelta(days)


def seen(clinic, patient=BO, days_ago=0, **given):
    add_patient(clinic, patient)
    record_assessment(clinic, patient.patient_id, answers(**given), ago(days_ago))


def opened(user, patient=BO):
    user.patients.refresh()
    user.patients.open(patient.patient_id)
    user.wait()


def summary(user):
    user.click("Summary")
    text = user.front.findChild(QPdfView).document().getAllText(0).text()
    user.click("Close")
    assert "Findings" in text
    return text


def test_the_header_gives_each_precaution_with_its_end_gravest_first(clinic):
    seen(
        clinic,
        systolic=210,
        conditions={"hip_replacement", "sternotomy"},
        hip_replacement_date=ago(10),
        sternotomy_date=ago(20),
        medications={"Warfarin", "insulin"},
        defibrillator_hr=150,
        walking_aid=True,
        aid="frame",
        falls_last_year=2,
    )
    texts = [each.text for each in flags(snapshot_of(clinic, "F1"))]
    wanted = [
        "Do not start exercise",
        "Pulse 1",
        f"hip precautions until {long_date(ago(-32))}",
        f"sternal precautions until {long_date(ago(-64))}",
        "High risk of falls",
        "Needs supervision",
        "blood thinner",
        "Insulin",
        "Frame",
    ]
    places = [next(at for at, text in enumerate(texts) if each in text) for each in wanted]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("conditions", "label"),
    [
        ({"Osteoporosis"}, "Fragile bones: osteoporosis"),
        ({"Osteoporosis", "T12 wedge fracture"}, "Fragile bones: osteoporosis, vertebral fracture"),
        ({"T12 wedge fracture"}, "Vertebral fracture"),
    ],
)
def test_the_header_warns_of_fragile_bones(clinic, conditions, label):
    seen(clinic, conditions=conditions, fracture_date=ago(900))
    assert [(each.text, each.tone) for each in flags(snapshot_of(clinic, "F1"))] == [
        (label, "caution")
    ]


@pytest.mark.parametrize(
    ("standing", "label"), [(110, "Pressure falls on standing"), (138, "Orthostatic hypotension")]
)
def test_the_header_names_a_fall_in_pressure_once(clinic, standing, label):
    readings = {"lying_systolic": 140, "lying_diastolic": 80, "standing_diastolic": 80}
    seen(clinic, conditions={"orthostatic_hypotension"}, standing_systolic=standing, **readings)
    texts = [each.text for each in flags(snapshot_of(clinic, "F1"))]
    assert [each for each in texts if "standing" in each or "Orthostatic" in each] == [label]


def test_the_header_marks_what_is_only_in_doubt(clinic):
    seen(clinic, conditions={"?angina", "COPD"}, medications={"Warfarin stopped", "Atenolol"})
    texts = [each.text for each in flags(snapshot_of(clinic, "F1"))]
    assert [each for each in texts if "doubt" in each] == [
        "Anticoagulant (in doubt): blood thinner",
        "Angina (in doubt)",
    ]


def test_the_header_gives_a_mended_hip_one_date_and_assumes_no_ban_on_weight(clinic):
    dates = {"fracture_date": ago(30), "hip_replacement_date": ago(29), "fracture_site": {"hip"}}
    seen(clinic, conditions={"hip_fracture", "hip_replacement"}, **dates)
    header = " ".join(each.text for each in flags(snapshot_of(clinic, "F1")))
    assert header.count("hip precautions") == 2
    assert header.count(f"hip precautions until {long_date(ago(-54))}") == 2
    assert "no standing exercise until its details are recorded" in header


def test_a_discharge_leads_until_the_patient_is_seen_again(clinic):
    seen(clinic, days_ago=9)
    with clinic.changing() as change:
        notes.add_discharge(change, "F1", ago(5), DischargeReason.COMPLETED)
    snapshot = snapshot_of(clinic, "F1")
    assert next_step(snapshot).title == "Discharged"
    assert f"Discharged {long_date(ago(5))}" in [each.text for each in flags(snapshot)]
    record_assessment(clinic, "F1", answers(), ago(0))
    assert next_step(snapshot_of(clinic, "F1")).title == "May start exercise"


def test_no_chip_is_cut_off(qtbot):
    qtbot.addWidget(chips := Chips())
    chips.show_chips([("No pool", "caution")] * 9 + [("A very long limit " * 9, "plain")])
    chips.resize(300, 20)
    chips.show()
    for each in chips.labels:
        assert chips.rect().contains(each.geometry())
        assert each.height() >= each.heightForWidth(each.width())
    assert len({each.pos().toTuple() for each in chips.labels}) == 10


@pytest.mark.slow
def test_the_overview_shows_function_and_mortality_waits_to_be_asked_for(signed_in, clinic):
    user = signed_in
    seen(clinic, days_ago=30, up_and_go_s=14, goals={"stairs"}, falls_last_year=1)
    record_assessment(clinic, "F1", {"up_and_go_s": 0}, ago(0))
    seen(clinic, CY)
    user.click("Patients")
    opened(user)
    assert all(map(user.sees, ("Unable", "Worse", "Not tested", "Climbing stairs", "1 fall")))
    assert not any(map(user.sees, ("mortality", "Risk class", "Wearable")))
    (chart,) = (each for each in user.page.findChildren(TrendChart) if each.isVisible())
    assert [each is None for each in chart.points] == [False, True]

    user.tab("Risk")
    assert user.sees("Risk class")
    assert not any(map(user.sees, ("mortality", "%")))
    assert "mortality" not in summary(user)
    user.click("Show five-year mortality")
    assert user.sees("95% interval")
    assert "mortality" in summary(user)
    opened(user, CY)
    assert user.sees("Risk class")
    assert not any(map(user.sees, ("mortality", "%")))

    user.tab("Overview")
    user.click("Ask for a goal")
    assert user.page.assessment.controls["goals"].isVisible()

    user.tab("Prescription")
    source = user.page.snapshot.screening.reasons[0].source
    assert not user.sees(source)
    user.click("Show sources")
    assert user.sees(source)


@pytest.mark.slow
def test_the_wearables_figures_line_up_across_a_row(signed_in, clinic):
    add_patient(clinic, ANN)
    wear(clinic, 40, [10] * 40)  # with earlier days, one tile's detail takes two lines
    opened(signed_in, ANN)
    signed_in.tab("Overview")
    figures = [
        each
        for each in signed_in.page.findChildren(QLabel)
        if each.isVisible() and each.property("role") == "figure"
    ]
    assert len(figures) >= 3
    assert len({each.y() for each in figures}) == 1
