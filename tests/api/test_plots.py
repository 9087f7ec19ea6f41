import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from support.helpers import TOY_WORLDS, run, series, survey

import socsim

FORMULA = r"$a_$ or $\nothing$"
LONG = "_a label that goes on and on, as the answers in a code book so often do"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    rows = pl.DataFrame(
        {
            "pay": [FORMULA, LONG, None, FORMULA] * 10,
            "hours": [None, *range(39)],
            "town": [f"town {number}" for number in range(40)],
            "weight": [3.0, 1, 1, 1] * 10,
        }
    )
    population = {
        "from": rows,
        "weight": "weight",
        "size": 120,
        "derive": {"x": "agent_id % 12", "y": "agent_id / 12.0"},
    }
    scenario = survey(
        name=FORMULA, population=population, record={"by": ["pay", "town", "choice"]}, network={"degree": 3}
    )
    return run(scenario, out=tmp_path_factory.mktemp("plots") / "run.duckdb")


def legend(axes):
    return [text.get_text().replace("\n", " ") for text in axes.get_legend().get_texts()]


def test_lines_give_effective_sizes_and_put_people_with_no_value_last(result):
    axes = result.plot("share.yes", by="pay")
    # Ten rows copied six times and ten twice: 80 squared over 400.
    assert set(legend(axes)[:2]) == {f"{FORMULA} (n = 16)", f"{LONG} (n = 10)"}
    assert legend(axes)[2] == "(missing) (n = 10)"
    assert axes.lines[2].get_ydata().tolist() == series(result, "share.yes", "pay=(missing)")
    assert result.subgroups.filter(stratum=f"pay={FORMULA}").to_pandas().values.tolist()[0][2:] == [80, 20, 16]
    assert legend(result.plot("count.yes", by="choice")) == ["yes", "no"]


def test_many_subgroups_are_all_drawn_and_the_largest_named(result):
    axes = result.plot("share.yes", by="town")
    assert len(axes.lines) == 40 and legend(axes)[-1] == "19 others"
    assert {f"town {number} (n = 1)" for number in range(0, 40, 4)} < set(legend(axes))


def test_distributions_agree_with_pandas(result):
    people = result.state_at(2).to_pandas().fillna({"pay": "(missing)"})
    axes = result.plot(kind="distribution", column="choice", step=2)
    assert [bar.get_width() for bar in axes.patches] == [(people.choice == each).mean() for each in ("yes", "no")]
    axes = result.plot(kind="distribution", column="choice", by="pay", step=2)
    labels = [text.get_text().replace("\n", " ").split(" (n = ") for text in axes.get_yticklabels()]
    assert dict(labels) == {FORMULA: "16)", LONG: "10)", "(missing)": "10)"}
    shares = (people.choice == "yes").groupby(people.pay).mean()
    assert [bar.get_width() for bar in axes.containers[0]] == pytest.approx([shares[label] for label, _ in labels])
    axes, hours = result.plot(kind="distribution", column="hours"), people.hours.dropna()
    expected = [hours.between(bar.get_x(), bar.get_x() + bar.get_width()).mean() for bar in axes.patches]
    assert [bar.get_height() for bar in axes.patches] == pytest.approx(expected) and sum(expected) == pytest.approx(1)
    assert "6 of 120 people have no value" in axes.figure.get_supxlabel()


def test_a_network_keeps_its_layout_and_colours_from_step_to_step(result):
    first, last = (result.plot(kind="network", column="choice", step=step) for step in (0, 4))
    assert np.array_equal(first.collections[-1].get_offsets(), last.collections[-1].get_offsets())
    assert len(last.collections[0].get_segments()) == 180
    is_first_colour = (last.collections[-1].get_facecolors() == last.get_legend().get_patches()[0].get_facecolor()).all(
        1
    )
    assert is_first_colour.tolist() == (result.state_at(4)["choice"] == legend(last)[0]).to_list()


def test_a_grid_has_each_person_in_their_cell():
    town = run("schelling", agents=90, steps=2)
    axes, people = town.plot(kind="grid", column="group"), town.state_at(2)
    picture = np.asarray(axes.images[0].get_array())
    assert np.count_nonzero(picture[..., 3]) == 90
    for label, patch in zip(legend(axes), axes.get_legend().get_patches(), strict=True):
        own = people.filter(group=label)
        assert np.allclose(picture[own["y"], own["x"]] / 255, patch.get_facecolor())
        assert np.argmax(patch.get_facecolor()[:3]) == {"red": 0, "blue": 2}[label]


@pytest.mark.parametrize(
    "options",
    [
        {"metrics": "share.yes", "by": "pay"},
        {"kind": "distribution", "column": "pay", "by": "pay"},
        {"kind": "distribution", "column": "hours", "by": "pay"},
        {"kind": "network", "column": "hours"},
        {"kind": "grid", "column": "pay"},
    ],
)
def test_labels_stay_text_and_clear_of_the_data_and_settings_stay_as_they_were(result, options):
    settings = dict(mpl.rcParams)
    axes = result.plot(**options)
    axes.figure.draw_without_rendering()  # The label is not a valid formula, so taking it for one would raise.
    assert dict(mpl.rcParams) == settings
    if axes.get_legend():
        box = axes.get_legend().get_window_extent()
        assert axes.get_window_extent().x1 <= box.x0 < box.x1 <= axes.figure.bbox.x1


def test_plots_go_on_the_callers_axes():
    result = run(survey(population={"size": 50, "attributes": {FORMULA: {FORMULA: 1}}}))
    figure, own = plt.subplots()
    assert result.plot(kind="distribution", column=FORMULA, ax=own) is own
    figure.draw_without_rendering()
    assert plt.get_fignums() == [figure.number] and own.get_ylabel() == FORMULA


def test_mistakes_name_their_fix_and_leave_no_figure(result):
    for options, message in [
        ({"kind": "netwrok"}, "Did you mean 'network'"),
        ({"kind": "distribution"}, "needs `column`. Choose from: pay"),
        ({"kind": "network", "column": "hour"}, "Did you mean 'hours'"),
        ({"kind": "grid", "step": 9}, "steps from 0 to 4"),
        ({"kind": "grid", "by": "pay"}, "`by` is for kind='lines' or kind='distribution'"),
        ({"column": "pay"}, "`column` is for kind='distribution'"),
        ({"ax": object()}, "room for one panel"),
    ]:
        with pytest.raises(socsim.InputError, match=message):
            result.plot(**options)
    assert not plt.get_fignums()


def test_a_later_run_on_shared_axes_is_not_cut_off_and_can_be_told_apart():
    low, high = (run(survey(params={"start": {"no": 1}, "rule": {"yes": yes, "no": 1 - yes}})) for yes in (0.1, 0.8))
    _, (left, right) = plt.subplots(1, 2, sharey=True)
    low.plot("share.yes", ax=left), high.plot("share.yes", ax=right), high.plot("share.yes", ax=left)
    assert left.get_ylim()[0] == 0 and left.get_ylim()[1] > max(series(high, "share.yes"))
    assert [line.get_linestyle() for line in left.lines] == ["-", "--"]


def test_named_metrics_crossed_subgroups_and_dates():
    record = {"by": ["age", ["age", "income"]], "metrics": {"none": "sum(0 * agent_id)"}}
    result = run(survey(record=record, calendar={"start": "2026-01-05", "step": "week"}))
    assert len(result.plot(["none", "share.yes"])) == 2
    assert legend(result.plot("share.yes", by=["age", "income"])) == [
        "young, low",
        "young, high",
        "old, low",
        "old, high",
    ]
    assert legend(result.plot("share.yes", by="age")) == ["young", "old"]
    assert result.state_at("2026-01-20").equals(result.state_at(2))
    with pytest.raises(socsim.InputError, match="the name of one column"):
        result.plot(kind="distribution", column="choice", by=["age", "income"])


def test_subgroups_are_drawn_only_of_metrics_that_have_them():
    result = run(
        "deffuant", agents=200, steps=2, set={"population.derive": {"odd": "agent_id % 2"}, "record.by": "odd"}
    )
    assert [axes.get_title("left") or axes.get_title() for axes in result.plot(by="odd")] == ["mean_opinion", "swayed"]
    with pytest.raises(socsim.InputError, match="'clusters' is measured only for everyone"):
        result.plot("clusters", by="odd")


def test_people_who_are_not_present_are_not_drawn():
    result = run({"world": f"{TOY_WORLDS}:Auction", "steps": 1, "population": {"size": 12}})
    figure = result.plot(kind="distribution", column="money").figure
    assert any("1 people who are not present" in text.get_text() for text in figure.findobj(mpl.text.Text))
