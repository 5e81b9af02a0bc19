"""Running the commands on a clinic of their own."""

import io
import json

import pandas as pd
from click.testing import CliRunner

from core.cli.commands import striderx
from tests.helpers import PASSWORD


class Commands:
    def __init__(self, folder):
        self.env = {
            "STRIDERX_CLINIC": str(folder),
            "STRIDERX_USER": "ana",
            "STRIDERX_PASSWORD": PASSWORD,
        }

    def __call__(self, *arguments, ok=True):
        """Returns all that it printed."""
        return self.result(*arguments, ok=ok).output

    def result(self, *arguments, ok=True):
        arguments = list(map(str, arguments))
        result = CliRunner().invoke(striderx, arguments, env=self.env, catch_exceptions=False)
        assert result.exit_code == (0 if ok else 1), result.output
        return result

    def exported(self, table):
        text = self.result("export", table).stdout
        return pd.read_csv(io.StringIO(text), dtype={"patient_id": str})

    def prescribed(self, patient_id):
        return json.loads(self.result("prescribe", "--patient", patient_id, "--json").stdout)
