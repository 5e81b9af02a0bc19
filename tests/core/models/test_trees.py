import subprocess
import sys

import pytest


@pytest.mark.slow
def test_a_risk_is_assessed_without_xgboost():
    code = (
        "import sys; from core.models.risk.model import loaded; from tests.helpers import chart;"
        "from core.models.trained import shipped; model = loaded(shipped('risk'));"
        "print(type(model.assess(chart(), [])).__name__, 'xgboost' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["Risk", "False"]
