"""Prints how to get an export from each brand, for a patient to take home."""

import tomllib
from dataclasses import dataclass
from functools import cache

import resources
from core.reports import advice, pdf_layout
from core.reports.pdf_layout import heading, text
from core.settings import Settings
from core.translation import _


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
    title = _("Bring your activity data")
    stuck = _("If you get stuck, call the clinic.")
    if settings.clinic_phone:
        stuck = _("If you get stuck, call us on {phone}.").format(phone=settings.clinic_phone)
    kept = _("We keep only your steps, pulse, energy and sleep. We do not keep where you went.")
    story = [
        text(title, pdf_layout.TITLE),
        *advice.translation_notice(),
        heading(_(brand.name)),
        *(
            text(_(step), pdf_layout.STEP, lead=f"{number}.")
            for number, step in enumerate(brand.steps, 1)
        ),
        pdf_layout.box([text(_(brand.bring), pdf_layout.STRONG)], shaded=True),
        text(_("Apps change, so your menus may look a bit different."), pdf_layout.STEP),
        text(f"{stuck} {kept}", pdf_layout.STEP),
    ]
    return pdf_layout.render(story, title, None, settings)
