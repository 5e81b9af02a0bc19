import subprocess
import sys

import pytest


@pytest.mark.slow
def test_xgboost_is_imported_only_to_predict_or_preload():
    code = (
        "import sys; from core.models.risk.model import loaded;"
        "from core.models.trained import shipped; model = loaded(shipped('risk'));"
        "print('xgboost' in sys.modules); model.preload(); print('xgboost' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["False", "True"]
