import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.helpers import finished, scripted, series, survey

from socsim.engine.calendar import Calendar

ALL_YES, ALL_NO = {"rule": {"yes": 1}}, {"rule": {"no": 1}}


def shares(policy=None, **keys):
    scenario = survey(steps=6, params={"start": {"no": 1}}, policies={"p": policy}, **keys)
    return series(finished(scenario, policy="p"), "share.yes")


def test_a_change_first_acts_at_its_step_and_until_restores_parameters():
    assert shares([{"at": 2, "until": 4, "set": ALL_YES}]) == [0, 0, 1, 1, 0, 0, 0]


def test_until_restores_what_the_timeline_holds_by_then():
    timeline = {"rise": {"at": 3, "set": ALL_YES}}
    assert shares([{"at": 3, "until": 5, "set": ALL_NO}], timeline=timeline) == [0, 0, 0, 0, 0, 1, 1]


def test_a_policy_outranks_later_events_for_as_long_as_it_holds():
    timeline = {"rise": {"at": 3, "set": ALL_YES}}
    assert shares([{"at": 1, "until": 5, "set": ALL_NO}], timeline=timeline) == [0, 0, 0, 0, 0, 1, 1]


def test_a_change_does_not_hide_its_own_people_from_its_parameters():
    policy = [
        {"set": ALL_YES | {"reconsider": 0}},
        {"at": 2, "where": "age = 'young'", "set": {"age": "old", "reconsider": 1}},
    ]
    assert shares(policy) == [0, 0, 0.5, 0.5, 0.5, 0.5, 0.5]


def test_the_world_starts_from_attributes_that_are_set_at_step_zero():
    keys = {
        "population.attributes.kind": {"open": 0.99, "safe": 0.01},
        "params.susceptibility": {"kind": {"open": 1, "safe": 0}},
    }
    model = finished("sir", agents=5000, steps=30, set=keys | {"timeline.all": {"at": 0, "set": {"kind": "safe"}}})
    assert model.metrics["cumulative_infections"] == 5


def test_events_can_be_moved_with_their_length_or_dropped():
    timeline = {"rise": {"at": 1, "until": 3, "set": ALL_YES}}
    assert shares(timeline=timeline) == [0, 1, 1, 0, 0, 0, 0]
    assert shares([{"move": "rise", "at": 4}], timeline=timeline) == [0, 0, 0, 0, 1, 1, 0]
    assert shares([{"drop": "rise"}], timeline=timeline) == [0] * 7


def test_dates_stand_for_the_step_that_holds_them():
    policy = [{"at": "2026-01-21", "until": "2026-02-02", "set": ALL_YES}]
    assert shares(policy, calendar={"start": "2026-01-05", "step": "week"}) == [0, 0, 1, 1, 0, 0, 0]


def test_a_column_stays_changed_and_where_is_read_each_step():
    policy = [
        {"at": 1, "set": {"reconsider": 0}},
        {"at": 2, "until": 3, "where": "income = 'low'", "set": {"choice": "yes"}},
        {"at": 1, "where": "choice = 'yes'", "set": {"age": "old"}},
    ]
    model = finished(survey(params={"start": {"no": 1}}, policies={"p": policy}), policy="p")
    assert series(model, "share.yes") == [0, 0, 0.3, 0.3, 0.3]
    assert series(model, "new.yes") == [0, 0, 600, 0, 0]
    assert (model.world.people["age"] == "old")[model.world.people["income"] == "low"].all()


def test_a_per_person_parameter_reaches_only_its_group():
    policy = [{"set": ALL_YES}, {"where": "income = 'high'", "until": 3, "set": {"reconsider": 0}}]
    assert shares(policy) == [0, 0.3, 0.3, 1, 1, 1, 1]


def test_a_message_holds_each_persons_own_value_and_ends_with_until():
    sent = scripted(lambda told: 1.0 if "grant of $3000." in told else 0.0)
    grant = {
        "at": 2,
        "until": 4,
        "where": "poor",
        "set": {"subsidy": 3000, "message": "You get a grant of ${subsidy}."},
    }
    scenario = survey(minds=[{"kind": "archetype", "by": []}], policies={"grant": [grant]})
    scenario["population"]["derive"] = {"poor": "income = 'low'", "subsidy": "0"}
    model = finished(scenario, policy="grant", model="scripted/test")
    assert series(model, "share.yes") == [0.5, 0, 0.3, 0.3, 0]
    assert len(sent) == 4
    assert model.world.people["subsidy"].sum() == 600 * 3000


@pytest.mark.parametrize("mind", ["rule", "archetype"])
@pytest.mark.parametrize(
    ("scenario", "idle", "active"),
    [
        (
            "nyc-covid",
            [{"set": {"imported": 5}}, {"where": "age = '0'", "set": {"vaccinated": True, "message": "Hi"}}],
            {"beta": 0.07},
        ),
        (
            "masks",
            [{"at": 99, "set": {"reconsider": 1}}, {"where": "false", "set": {"reconsider": 1}}],
            {"reconsider": 1},
        ),
        ("wealth", [], {"wealth": 2}),
    ],
)
def test_a_policy_that_changes_nothing_changes_no_digest(scenario, idle, active, mind):
    scripted(lambda told: (len(told) % 7 + 1) / 8, option="g")
    options = {"agents": 3000, "steps": 16, "mind": mind, "model": "scripted/test"}
    policies = {"policies": {"idle": idle, "active": [{"at": 3, "set": active}]}}
    baseline = finished(scenario, **options).digest
    assert finished(scenario, policy="idle", set=policies, **options).digest == baseline
    assert finished(scenario, policy="active", set=policies, **options).digest != baseline


@given(
    start=st.dates(dt.date(1900, 1, 1), dt.date(2100, 1, 1)),
    step=st.integers(0, 500),
    unit=st.sampled_from(["day", "week", "month", "quarter", "year"]),
)
def test_dates_and_steps_are_inverse(start, step, unit):
    calendar = Calendar(start=start, step=unit)
    assert calendar.step_of(calendar.date_of(step)) == step
    assert calendar.step_of(calendar.date_of(step + 1) - dt.timedelta(1)) == step
