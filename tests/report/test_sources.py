"""A scenario's own sources for its parameters."""

import pytest
from support.helpers import run, survey

import socsim
from socsim.scenario.plan import make_plan


def test_the_report_cites_a_source_only_beside_the_value_that_it_vouches_for():
    scenario = survey(params={"reconsider": 0.2}, sources={"reconsider": "Household panel, wave 4"})
    assert "Household panel, wave 4" in run(scenario).report().read_text()
    assert "Household panel" not in run(scenario, set={"params.reconsider": 0.5}).report().read_text()


def test_a_scenario_that_extends_another_keeps_the_sources_of_the_values_that_it_keeps():
    sources = make_plan({"extends": "nyc-covid", "params": {"fatality": 0.01}}, {}).scenario.sources
    assert ("fatality" in sources, "susceptibility" in sources) == (False, True)


def test_a_source_for_no_parameter_is_refused():
    with pytest.raises(socsim.InputError, match="Did you mean 'reconsider'"):
        socsim.check(survey(sources={"reconsidr": "A panel"}))
