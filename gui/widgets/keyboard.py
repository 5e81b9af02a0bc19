"""Makes the Tab key follow the layout.

Qt's own order is that in which controls were made, which is not where they stand once a page has
been filled again.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractScrollArea, QLayout, QScrollArea, QTabWidget, QWidget

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def tab_to_next(window: QWidget, forwards: bool) -> bool:
    """Focuses a window's next or previous control. Returns False if it has none.

    A window calls it from `focusNextPrevChild`.
    """
    stops = list(_tab_stops(window))[:: 1 if forwards else -1]
    if not stops:
        return False
    following = _after(focused := window.focusWidget(), stops)
    window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # or a checkbox shows no focus
    following.setFocus(Qt.FocusReason.TabFocusReason)
    by_key = focused is None or (focused.isVisible() and focused.isEnabled())
    for area in _self_and_parents(following.parentWidget()) if by_key else ():
        if isinstance(area, QScrollArea):
            area.ensureWidgetVisible(following)
    return True


def _after(focused: QWidget | None, stops: list[QWidget]) -> QWidget:
    """Returns the stop after the focused control.

    Qt also asks when the focused control is hidden. The focus then stays near where it was.
    """
    for around in _self_and_parents(focused):
        if around in stops:
            return stops[(stops.index(around) + 1) % len(stops)]
        if near := next(filter(around.isAncestorOf, stops), None):
            return near
    return stops[0]


def _self_and_parents(widget: QWidget | None) -> Iterator[QWidget]:
    while widget:
        yield widget
        widget = widget.parentWidget()


def _tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if not (widget.isVisible() and widget.isEnabled()):
        return
    if isinstance(widget, QTabWidget):
        yield widget.tabBar()
        yield from _tab_stops(widget.currentWidget())
        return
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
    if isinstance(widget, QAbstractScrollArea):
        for inner in widget.viewport().findChildren(QWidget, options=_DIRECT):
            yield from _tab_stops(inner)
    elif layout := widget.layout():
        children = widget.findChildren(QWidget, options=_DIRECT)
        yield from _tab_stops_in(layout, [each for each in children if each.isVisible()])


def _tab_stops_in(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    # Not with `itemAt`. PySide keeps what that returns after Qt has deleted it, and can crash on
    # Windows when another object gets the same address.
    parts: list[QWidget | QLayout] = [*widgets, *layout.findChildren(QLayout, options=_DIRECT)]
    placed = {at: each for each in parts if (at := layout.indexOf(each)) >= 0}
    for _, part in sorted(placed.items()):
        yield from _tab_stops(part) if isinstance(part, QWidget) else _tab_stops_in(part, widgets)
