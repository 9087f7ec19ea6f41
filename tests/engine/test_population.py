import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from socsim.engine.expressions import Expression
from socsim.engine.population import Population
from socsim.engine.shares import head_counts
from socsim.errors import InputError

AGES = {"child": 0.3, "adult": 0.5, "elder": 0.2}


def build(seed=1, **keys):
    return Population.read({"size": 20_000, "attributes": {"age": AGES, "town": {"a": 0.5, "b": 0.5}}} | keys).build(
        seed
    )


@given(
    weights=st.lists(st.floats(0, 1e6), min_size=1, max_size=9).filter(lambda each: sum(each) > 1e-9),
    people=st.integers(0, 10**7),
)
def test_head_counts_add_up_and_are_within_one_of_their_share(weights, people):
    counts = head_counts(np.array(weights), people)
    assert counts.sum() == people
    assert np.abs(counts - np.array(weights) / sum(weights) * people).max() < 1 + 1e-6


def test_attributes_have_exact_shares_and_are_independent_of_each_other_and_of_the_id():
    people = build()
    age = people["age"].codes
    assert np.bincount(age).tolist() == [6000, 10_000, 4000]
    for other in (people["town"].codes, np.arange(20_000) // 2000):
        assert stats.chi2_contingency(stats.contingency.crosstab(age, other).count).pvalue > 1e-4
    assert not np.array_equal(age, build(seed=2)["age"].codes)


def test_an_attribute_can_depend_on_others():
    work = {"given": "age", "labels": ["yes", "no"], "counts": {"child": [0, 5], "adult": [3, 1], "elder": {"no": 1}}}
    people = build(attributes={"age": AGES, "work": work})
    assert np.bincount(people["age"].codes[people["work"] == "yes"], minlength=3).tolist() == [0, 7500, 0]


def test_households_have_their_sizes_a_grown_head_and_shared_attributes():
    households = {
        "sizes": {"given": "town", "shares": {"a": {"1": 0.5, "3": 0.5}, "b": {"4": 1}}},
        "head": "age != 'child'",
        "mixing": {"by": "age", "contacts": {"adult": [5, 5, 1], "elder": [0, 1, 9]}},
        "attributes": {"income": {"low": 0.2, "high": 0.8}},
    }
    people = build(households=households)
    home = people["household"]
    sizes, head = np.bincount(home), np.flatnonzero(np.diff(home, prepend=-1))
    assert np.bincount(people["age"].codes).tolist() == [6000, 10_000, 4000]
    assert np.bincount(sizes) == pytest.approx([0, 2500, 0, 2500, 2500], abs=2)
    assert not (people["age"] == "child")[head].any()
    for shared in ("town", "income"):
        assert np.array_equal(people[shared].codes, people[shared].codes[head][home])
    assert (people["income"] == "low")[head].mean() == pytest.approx(0.2, abs=0.001)
    elder, joined = people["age"] == "elder", ~np.isin(np.arange(20_000), head)
    assert elder[joined & elder[head][home]].mean() > 3 * elder[joined & ~elder[head][home]].mean()


def test_too_few_heads_of_household_are_reported():
    with pytest.raises(InputError, match="heads of household"):
        build(households={"sizes": {"1": 1}, "head": "age = 'elder'"})


def test_derived_columns_of_each_type():
    derive = {
        "young": "age like 'ch%'",
        "zero": "0",
        "half": "agent_id / 2.0",
        "word": "case when young then 'y' else 'o' end",
    }
    people = build(derive=derive)
    assert np.array_equal(people["young"], people["age"] == "child")
    assert np.array_equal(people["word"] == "y", people["young"])
    assert people["zero"].tolist() == [0] * 20_000
    assert people["half"][3] == 1.5


def test_conditions_take_null_as_false_see_everyone_at_once_and_never_wrap():
    people = build()
    people.add("years", np.full(20_000, 200, np.uint8))
    assert Expression("case when age = 'elder' then true end").mask(people).sum() == 4000
    assert Expression("agent_id > avg(agent_id)").mask(people).sum() == 10_000
    assert Expression("count(age) = 20000").mask(people).all()
    assert Expression("years * 2 = 400").mask(people).all()


def test_labels_that_are_numbers_or_truth_values_become_them():
    attributes = {
        "income": {"120000": 0.2, "9000": 0.5, "50000": 0.3, "7": 0},
        "owner": {"true": 0.4, "false": 0.6},
        "postcode": {"01002": 0.5, "10027": 0.5},
    }
    people = build(attributes=attributes)
    conditions = ["income < 20000", "income = 9000", "income in ('9000')", "owner", "postcode = '01002'"]
    assert [Expression(text).mask(people).mean() for text in conditions] == [0.5, 0.5, 0.5, 0.4, 0.5]
    assert people["income"].mean() == 43_500
    assert people.categories("income").labels == tuple(attributes["income"])
    with pytest.raises(InputError, match="cannot be worked out"):
        Expression("income < '20000'").mask(people)


def test_columns_may_be_called_group_and_order():
    people = build(attributes={"group": {"a": 0.25, "order": 0.75}}, derive={"order": "group = 'order'"})
    assert Expression("order and \"group\" != 'a'").mask(people).mean() == 0.75
