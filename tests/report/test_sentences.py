"""The rounding and the wording of results."""

import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socsim.engine.calendar import Calendar
from socsim.report.axes import time_axis, value_axis
from socsim.report.charts import MOST_POINTS, Chart, Course, axis_for
from socsim.report.outcomes import Quantity
from socsim.report.sections.findings import sentence
from socsim.report.wording import MINUS, Estimate

DEATHS, RATIO = Quantity("deaths", "deaths", ()), Quantity("price", None, (), unit="dollars")
SHARE = Quantity("masks", "share.yes", (), is_share=True)
FINITE = st.floats(-1e18, 1e18).filter(lambda value: value == 0 or abs(value) > 1e-30)


def said(outcome, effect, low, high, before=None, seeds=10, unbounded=False):
    after = None if before is None or effect is None else before + effect
    row = {"effect": effect, "low": low, "high": high, "level_against": before, "level": after}
    return "".join(sentence(outcome, row | {"seeds": seeds, "unbounded": unbounded}, 10)).replace(MINUS, "-")


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        (
            (DEATHS, -12_345.6, -13_580.2, -11_111.0, 30_049.9),
            "Deaths would have been lower by 12,300 (95% interval 11,100 to 13,600), from 30,000 to 17,700.",
        ),
        (
            (SHARE, 0.04236, 0.0368, 0.04792, 0.239),
            "Masks would have been higher by 4.2 percentage points (95% interval 3.7 to 4.8), from 23.9% to 28.1%.",
        ),
        (
            (DEATHS, -7.3, -18.6, 4.0, 19.7),
            "There is no clear difference in deaths: the 95% interval includes zero (-19 to +4). "
            "The estimate is -7, from 20 to 12.",
        ),
        ((DEATHS, 50, 0.2, 99.8, 100), "higher by 50.0 (95% interval 0.2 to 99.8)"),
        ((DEATHS, 0.0, 0.0, 0.0, 56.0), "Deaths would have been exactly the same, at 56."),
        ((DEATHS, 3.0, 3.0, 3.0, 5.0), "higher by 3 (the same on every seed), from 5 to 8."),
        ((DEATHS, 3.0, None, None, 5.0, 1), "higher by 3, from 5 to 8. This rests on 1 of the 10 seeds."),
        ((DEATHS, None, None, None, None, 0), "Deaths could not be worked out"),
        ((RATIO, 3_141.6, 2_718.3, 3_802.0), "Price would have been 3,140 dollars (95% interval 2,720 to 3,800)."),
        ((RATIO, 3_141.6, None, None, None, 10, True), "Price is unbounded: the effect that it is divided by"),
    ],
)
def test_an_effect_is_put_into_words(figures, expected):
    assert expected in said(*figures)


@given(FINITE, st.floats(1e-6, 1e3))
def test_rounding_moves_no_figure_by_more_than_a_sixth_of_the_margin_and_keeps_the_ends_apart(value, share):
    margin = abs(value) * share or 1.0
    estimate = Estimate(value, value - margin, value + margin)
    texts = [estimate.written(), *estimate.interval().split(" to ")]
    read = [float(text.replace(MINUS, "-").replace(",", "")) for text in texts]
    if not any("e" in text for text in texts):
        assert read == pytest.approx([value, *estimate.ends], abs=max(margin / 5.99, abs(value) * 1e-5), rel=0)
    assert read[1] <= read[0] <= read[2]


@given(st.lists(FINITE, min_size=1, max_size=4))
def test_an_axis_holds_its_values_and_zero_and_its_labels_differ(values):
    axis = value_axis(values, signed=True)
    assert all(0 <= axis.at(value) <= 100 for value in [0, *values, *(tick for tick, _ in axis.ticks)])
    assert len({label for _, label in axis.ticks}) == len(axis.ticks)


def test_months_are_marked_where_they_begin_between_weekly_steps():
    axis = time_axis(0, 16, Calendar(start=dt.date(2026, 1, 5), step="week"))
    assert axis.ticks == [(pytest.approx(days / 7), label) for days, label in ((27, "Feb"), (55, "Mar"), (86, "Apr"))]


def test_a_long_course_is_thinned_but_keeps_a_peak_of_one_step_and_its_gaps():
    values = np.zeros(100_001)
    values[31_337], values[60_000:70_000] = 8, np.nan
    course = Course(np.arange(len(values), dtype=float), values, "blue")
    ((_, outline),) = Chart("", [course], time_axis(0, 100_000, None), axis_for([course])).paths()
    assert outline.count(",") <= MOST_POINTS + 2
    assert " 31.34,0 " in outline
    assert outline.count("M") == 2
