import pytest

from core.workflows.cohort.groups import add_to_group
from core.workflows.patients import add_patient
from gui.widgets.document_view import DocumentView
from gui.workspace import PageKey
from tests.helpers import pdf_pages
from tests.plans import ANN, days_ago, tell


@pytest.mark.slow
def test_a_period_is_chosen_and_its_results_are_printed(signed_in, clinic):
    add_patient(clinic, ANN)
    tell(clinic, 200, age=80, chair_stands=8)
    tell(clinic, 20, chair_stands=11)
    add_to_group(clinic, "Tuesday", ["F1"])
    user = signed_in
    user.window.workspace.go_to(PageKey.SERVICE)
    user.wait()
    page = user.window.workspace.service
    assert user.sees("1 of 1 retested improved")

    def choose(box, value):
        box.choose(value)
        box.activated.emit(box.currentIndex())
        user.wait()

    choose(page.group, "Tuesday")
    choose(page.period, None)
    page.first.setText("soon")
    user.click("Show")
    assert page.banner.isVisible()
    assert not user.sees("retested")
    page.first.setText(str(days_ago(100)))
    user.click("Show")
    assert user.sees("1 of 1 not retested")
    user.click("Print")
    (sheet,) = pdf_pages(user.front.findChild(DocumentView).document.pdf)
    assert all(words in sheet for words in ("Tuesday", "1 of 1 not retested"))
    user.click("Close")
