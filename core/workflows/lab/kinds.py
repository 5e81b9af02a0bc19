"""The models that can be trained. Each has a module beside this one, imported on first use."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from core.models.run import Run
from core.models.trained import Trained
from core.progress import Progress

if TYPE_CHECKING:
    from core.store.clinic import Clinic


class Recipe(Protocol):
    """The data goes to another process, so it must pickle, and hold no name, ID or key."""

    def read_folder(self, folder: Path, progress: Progress) -> Any: ...

    def read_clinic(self, clinic: "Clinic", study: str | None, progress: Progress, /) -> Any:
        """From one study's participants or, with None, the clinic's own patients."""

    def train(self, data: Any, run: Run) -> Trained: ...


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    public_data: str  # its folder within the public data
    folder_holds: str
    clinic_gives: str = ""  # empty if it cannot train on a clinic
    activation_changes: str = ""  # empty if it is only for study
    slow: bool = False  # a full run takes hours without a GPU, so quick is the usual one

    @property
    def recipe(self) -> Recipe:
        return importlib.import_module(f"{__package__}.{self.name.replace('-', '_')}")


_WEARABLES = "Wearable exports with steps and the device's level for each minute"
KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "activity",
            "Activity level",
            "fitabase_2016",
            f"{_WEARABLES}, and optionally participants.csv.",
            "Imported minutes that have steps and the device's level.",
            "Levels are worked out again for devices that give none.",
        ),
        Kind(
            "risk",
            "Five-year risk",
            "nhanes",
            "The NHANES tables, or a patient table with died_on and alive_on.",
            "First complete assessments, with a date of death or last known alive.",
            "New assessments use it. Recorded reviews keep the version that made them.",
        ),
        Kind(
            "dose",
            "Exercise dose",
            "trial_arms",
            "trial_arms.csv, with a row for each arm of a trial.",
            "Signed plans with a fitness test at their start and a retest.",
            "New suggestions use it, within the same safety limits. Signed plans do not change.",
        ),
        Kind(
            "energy",
            "Calorie networks",
            "kaggle_calories",
            "exercise.csv and calories.csv.",
            "Bouts of activity with heart rate and the device's calories.",
            "The calculator's networks use it. Its default and prescriptions stay with METs.",
        ),
        Kind(
            "diary",
            "Diary text",
            "",
            "The public data, or your own tables of entries with text and label columns.",
            "Diary entries whose activity someone confirmed or corrected.",
            "New entries are read with it. Confirmed entries keep their activity.",
        ),
        Kind(
            "activity-paper",
            "Activity paper",
            "fitabase_2016",
            f"{_WEARABLES}, with heart rate, and optionally participants.csv.",
            "Imported minutes that have heart rate, steps and the device's level.",
            slow=True,
        ),
        Kind("attention", "Risk paper", "", "The public data, laid out as the manual describes."),
    )
}
