"""What a model says about itself. A package here with a `KIND` appears in the Models page and in
`striderx train`. Its `__init__` must stay quick to import."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache
from typing import Any

from core import models
from core.models.run import Run
from core.models.trained import Trained


@dataclass(frozen=True)
class Kind:
    package: str  # which has `training.train(data, run)`
    title: str
    folder_holds: str
    public_data: str = ""  # its folder within the public data
    source: str = ""  # a module of workflows/lab/sources; else the package has `data.read_folder`
    clinic_gives: str = ""  # empty if it cannot train on a clinic
    activation_changes: str = ""  # empty if it is only for study
    slow: bool = False  # a full run takes hours without a GPU, so quick is the usual one
    place: int = 100  # in lists

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2].replace("_", "-")

    def train(self, data: Any, run: Run) -> Trained:
        return importlib.import_module(f"{self.package}.training").train(data, run)


@cache
def kinds() -> dict[str, Kind]:
    names = (each.name for each in pkgutil.iter_modules(models.__path__) if each.ispkg)
    packages = (importlib.import_module(f"{models.__name__}.{name}") for name in names)
    found = (each.KIND for each in packages if hasattr(each, "KIND"))
    return {kind.name: kind for kind in sorted(found, key=lambda kind: kind.place)}
