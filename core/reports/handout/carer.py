"""Prints a page for whoever helps the patient to exercise."""

from reportlab.platypus import Flowable

from core.clinical.demands import Demand
from core.clinical.precaution import Need
from core.reports import advice, pdf_layout, wording
from core.reports.handout import timetable
from core.reports.handout.sheet import Part, Sheet
from core.reports.pdf_layout import bullets, heading, text
from core.translation import _


def carer_page(sheet: Sheet) -> list[Flowable]:
    """Returns how to prepare, how to help, the patient's warnings, and when to stop."""
    screening, weak = sheet.screening, sheet.chart.answers.get("weak_side")
    before = [
        _("Read the first pages of this plan, with its advice on taking care."),
        _("Clear the floor, and keep a phone near."),
        _("Skip the session if they are unwell, or more confused than usual."),
    ]
    during = [_("Show one move at a time, and count out loud.")]
    if Need.CARER in screening.needs:
        during.insert(0, _("Stay with them for the whole session."))
    if Demand.STANDING not in screening.ruled_out:
        sides = {
            "left": _("When they stand, stay close by their left side."),
            "right": _("When they stand, stay close by their right side."),
        }
        during.append(sides.get(str(weak), _("When they stand, stay close by their side.")))
    during += [
        _("Let them do the work. Never pull on an arm, or force a joint."),
        _("Help them to fill in the diary."),
    ]
    fall = advice.safety_bullets(
        lambda: [
            _("Do not lift them. Keep them warm."),
            _(
                "Call {emergency} if they are hurt or cannot get up, blacked out, or hit their "
                "head."
            ).format(emergency=wording.emergency(sheet.settings)),
            _("Tell us about each fall."),
        ]
    )
    return [
        sheet.anchor(Part.CARER),
        text(_("For the person who helps"), pdf_layout.TITLE),
        *(heading(_("Before you start")), *bullets(before)),
        *(heading(_("While they exercise")), *bullets(during), *timetable.in_parts(sheet)),
        *advice.for_a_carer(screening, sheet.settings),
        *(heading(_("If they fall")), *fall),
        text(_("Watch for these signs, which are also on their first page."), pdf_layout.LEAD_IN),
        *advice.stop_box_for_plan(sheet.settings),
    ]
