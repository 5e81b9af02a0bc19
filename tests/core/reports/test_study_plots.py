"""A study's figures show the right numbers, and their words fit."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from core.cohort.effects import effects
from core.cohort.flow import flow_of
from core.errors import UserError
from core.reports import study_plots as plots
from core.reports.figures import render_figure
from core.reports.flow_diagram import flow_diagram, flow_inches
from tests.trials import trial, windows_of

ARMS = [r"_usual $\care$ and a monthly call", "SUPERVISED WALKING AND STRENGTH", "W" * 40, "D"]
LATER = ["End of the supervised intervention period", r"$\x$ months", "3", "4", "5"]


def drawn(draw, inches=(3.5, 3.2), form="png"):
    figures = []
    render_figure(lambda figure: (draw(figure), figures.append(figure)), form, inches, 72)
    return figures[0]


def hours_of(windows):
    hours = windows[["patient_id", "window"]].merge(pd.DataFrame({"hour": range(24)}), how="cross")
    return hours.assign(steps=hours.hour * hours.patient_id.str[1:].astype(int))


@pytest.mark.slow
@pytest.mark.parametrize(("arms", "later"), [(1, 0), (2, 1), (4, 5)])
def test_every_line_of_the_flow_diagram_is_legible_and_inside_its_box(arms, later):
    windows, people = trial(dict.fromkeys(ARMS[:arms], 0), 4, later=LATER[:later])
    windows.loc[::5, ["included", "lacks"]] = False, "1 or more valid weekend days"
    flow = flow_of(people, windows)
    (axes,) = drawn(partial(flow_diagram, flow), flow_inches(flow)).axes
    boxes = [each.get_window_extent() for each in axes.patches]
    lines = [each for each in axes.texts if each.get_text()]
    assert min(each.get_size() for each in lines) >= 7
    for line in lines:
        corners = line.get_window_extent().get_points()
        holders = [box for box in boxes if box.contains(*corners[0])]
        assert all(box.contains(*corners[1]) for box in holders), line
        assert holders or line.get_window_extent().y1 < min(box.y0 for box in boxes)


def test_a_trajectory_is_the_mean_of_valid_windows_with_its_t_interval():
    windows = windows_of([None] * 4, {"mean_steps": ([1, 2, 3, 99], [2, 4, 6, 8])})
    windows.loc[6, "included"] = False
    (means,) = drawn(partial(plots.trajectories, windows, "steps")).axes[0].containers
    assert list(means[0].get_ydata()) == [2, 5]
    assert means[2][0].get_segments()[0][:, 1] == pytest.approx([-0.484, 4.484], abs=1e-3)


def test_the_average_day_leaves_out_whoever_is_not_valid():
    windows, people = trial({"control": 0, "walk": 0}, 2)
    windows.loc[7, "included"] = False
    before, after = drawn(partial(plots.average_day, hours_of(windows), people, windows)).axes
    assert [line.get_ydata()[10] for line in (*before.lines, *after.lines)] == [5, 25, 5, 20]
    all_days = hours_of(people.assign(window=""))
    (panel,) = drawn(partial(plots.average_day, all_days, people, windows[:0])).axes
    assert [line.get_ydata()[10] for line in panel.lines] == [5, 25]


def test_the_forest_plot_does_not_depend_on_an_outcomes_unit():
    windows, _ = trial({"control": 0, "walk": 1000}, 10)
    windows["thousands"] = windows.mean_steps / 1000
    figure = drawn(partial(plots.forest, effects(windows, ["steps", "thousands"]), windows))
    steps, thousands = (each[0].get_xdata()[0] for each in figure.axes[1].containers)
    assert 0.3 < steps == pytest.approx(thousands)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["svg", "pdf"])
def test_names_are_never_read_as_mathematics_or_left_out_of_the_legend(form):
    windows, people = trial(dict.fromkeys(["control", *ARMS[:2]], 0), 4, later=LATER[:2])
    windows[r"$\pain$"] = windows.grip_kg
    for draw in (
        partial(plots.trajectories, windows, r"$\pain$"),
        partial(plots.average_day, hours_of(windows), people, windows),
        partial(plots.forest, effects(windows), windows),
    ):
        (legend,) = drawn(draw, (7.2, 5), form).legends
        assert any(each.get_text().startswith(r"_usual $\care$") for each in legend.texts)


def test_a_plot_with_nothing_to_show_says_why():
    windows = windows_of(list("ab"), {"mean_steps": np.full((2, 2), np.nan)})
    for draw, why in (
        (partial(plots.trajectories, windows, "steps"), "No one has Steps a day"),
        (partial(plots.average_day, hours_of(windows)[:0], None, windows), "steps by the hour"),
        (partial(plots.forest, effects(windows, ["steps"]), windows), "No effect"),
    ):
        with pytest.raises(UserError, match=why):
            drawn(draw)
