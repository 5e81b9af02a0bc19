import pytest

from core.clinical.patient import Patient
from core.workflows.patients import add_patient, record_assessment
from tests.helpers import answers

BO = Patient("F1", "UTC", "Bo Fictitious", sex="male")


@pytest.mark.slow
def test_the_risk_tab(signed_in, clinic, printer):
    user = signed_in
    add_patient(clinic, BO)
    record_assessment(
        clinic,
        "F1",
        answers(smoking="current", conditions={"heart_failure"}, bmi=31, mobility_problem=True),
        BO.today(),
    )
    user.patients.refresh()
    user.open(BO.name)
    user.tab("Risk")
    user.click("Show five-year mortality")
    assert all(
        map(user.sees, ("95% interval", "times the risk of peers", "BMI and pulse class: high"))
    )

    tab = user.page.risk
    assert not tab.steps.isEnabled()
    tab.smoking.choose("former")
    tab.smoking.activated.emit(tab.smoking.currentIndex())
    assert user.sees("That is an association")

    user.click("Record a review")
    user.fill(user.front.form, note="Offered help to stop smoking")
    user.click("Save")
    assert user.sees("Offered help to stop smoking")
    assert not user.sees("should review")

    user.click("Model card")
    assert user.sees("Death from any cause")
    user.click("Close")
    user.click("Summary")
    user.click("Print")
    assert printer.exists()
