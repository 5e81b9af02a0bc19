"""Prints how to get an export from each brand, for a patient to take home."""

import tomllib
from dataclasses import dataclass
from functools import cache

import resources
from core.reports import pdf_layout, wording
from core.reports.pdf_layout import heading, text
from core.settings import Settings


@dataclass(frozen=True)
class Brand:
    name: str
    steps: list[str]
    bring: str


@cache
def brands() -> dict[str, Brand]:
    """Returns each brand's instructions, by its name."""
    stored = tomllib.loads((resources.FOLDER / "export_help.toml").read_text("utf-8"))
    return {each["name"]: Brand(**each) for each in stored["brand"]}


def help_sheet(brand: Brand, settings: Settings) -> bytes:
    """Returns one brand's instructions as a PDF."""
    title = "Bring your activity data"
    story = [
        text(title, pdf_layout.TITLE),
        heading(brand.name),
        *(
            text(step, pdf_layout.STEP, lead=f"{number}.")
            for number, step in enumerate(brand.steps, 1)
        ),
        pdf_layout.box([text(brand.bring, pdf_layout.STRONG)], shaded=True),
        text("Apps change, so your menus may look a bit different.", pdf_layout.STEP),
        text(
            f"If you get stuck, {wording.call_clinic(settings)}. We keep only your steps, pulse, "
            "energy and sleep. We do not keep where you went.",
            pdf_layout.STEP,
        ),
    ]
    return pdf_layout.render(story, title, None, settings)
