import pytest

from core.workflows.access import change_settings
from gui.models.energy_calculator import EnergyCalculator


@pytest.fixture
def calculator(user, clinic):
    page = EnergyCalculator(clinic)
    user.window.setCentralWidget(page)
    page.show()
    return page


@pytest.mark.slow
def test_mets_are_the_default_and_an_answer_never_outlives_its_inputs(user, calculator):
    user.fill(calculator.form, age="68", minutes="20")
    user.click("Calculate")
    assert calculator.form.errors["weight_kg"].text() == "Weight is needed."
    user.fill(calculator.form, weight_kg="82")
    user.click("Calculate")
    assert user.sees("89 kcal")
    assert user.sees("Older Adult Compendium")
    assert not user.sees("faulty formula")
    user.fill(calculator.form, age="12")
    assert not user.sees("89 kcal")
    user.click("Calculate")
    assert "under 18" in calculator.form.errors["age"].text()


@pytest.mark.slow
def test_a_network_in_us_units_with_its_warnings(user, clinic, calculator):
    user.fill(calculator.form, weight_kg="82")
    calculator.hide()
    change_settings(clinic, {"us_units": True})
    calculator.show()
    assert calculator.form.controls["weight_kg"].text() == ""
    user.fill(calculator.form, method="Paper's benchmark: DNN", sex="Male", age="68", minutes="20")
    user.fill(calculator.form, height_cm="5'11", weight_kg="181", heart_rate="100", body_temp="40")
    assert user.sees("faulty formula")
    user.click("Calculate")
    assert "86 and 113 °F" in calculator.form.errors["body_temp"].text()
    user.fill(calculator.form, body_temp="104.7")
    user.click("Calculate")
    assert user.sees("139 kcal")
    assert user.sees("25.2 kg/m²")
    assert not user.sees("May be far off")
    user.fill(calculator.form, minutes="90")
    user.click("Calculate")
    assert user.sees("duration (1-30 min)")
