import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq
from support.helpers import finished, run, scripted, series

import socsim
from socsim.worlds.epidemic import exposure, transmission

STAGES = ["susceptible", "exposed", "infectious", "recovered", "dead"]


def sir(steps=300, agents=100_000, seed=1, **params):
    return finished(
        "sir", agents=agents, steps=steps, seed=seed, set={f"params.{key}": value for key, value in params.items()}
    )


def final_size(r0, seeded=0.001):
    return brentq(lambda z: z - 1 + (1 - seeded) * np.exp(-r0 * z), 1e-9, 1)


@pytest.mark.parametrize(
    ("r0", "more"),
    [(0.5, {}), (1.35, {}), (1.5, {}), (2.5, {}), (4, {}), (2, {"latent_days": 3, "infectious_days": 2})],
)
def test_the_final_size_solves_the_equation(r0, more):
    model = sir(r0=r0, agents=400_000 if r0 < 2 else 100_000, **more)
    assert model.metrics["infectious"] == 0
    assert model.metrics["recovered"] / model.world.size == pytest.approx(final_size(r0), abs=0.012)


def test_the_whole_curve_matches_a_plain_model_that_tosses_a_coin_for_each_contact():
    model = sir(steps=40, initially_infectious=0.02)
    network, rng = model.world.network, np.random.default_rng(0)
    source, target = np.repeat(np.arange(network.size), network.degree()), network.neighbours
    stage, curve = np.where(np.arange(network.size) < 2000, 1, 0), [2000]
    for _ in range(40):
        ill = stage == 1
        met = target[ill[source] & (rng.random(len(source)) < 0.0625)]
        stage[met[stage[met] == 0]] = 1
        stage[ill & (rng.random(network.size) < 0.2)] = 2
        curve.append((stage == 1).sum())
    assert series(model, "infectious") == pytest.approx(curve, abs=1000)


def test_the_exposure_kernels_match_their_plain_twin():
    rng, network = np.random.default_rng(0), socsim.Model("sir", agents=30_000).world.network
    flags, stage = rng.random((4, 30_000)) < 0.5, rng.integers(3, size=30_000).astype(np.uint8)
    routine = transmission.routines(*flags, stage)
    assert np.array_equal(routine, np.array([1, 2, 4, 8]) @ flags + 16 * (stage == 0))
    dose, resistance = rng.integers(4, size=(32, 32)).astype(np.uint32), rng.integers(20, size=30_000).astype(np.uint32)
    sources, left = np.flatnonzero(stage), resistance.astype(int)
    for source in sources:
        contacts = network.neighbours[network.starts[source] : network.starts[source + 1]]
        left[contacts] -= dose[routine[source], routine[contacts]]
    expected = np.flatnonzero((left <= 0) & (resistance > 0))
    assert exposure.expose(sources, network, routine, dose, resistance).tolist() == expected.tolist()
    assert np.array_equal(resistance, np.maximum(left, 0))


@pytest.mark.parametrize("degree", [10, 300])
def test_the_short_cut_for_people_who_are_all_alike_changes_nothing(degree, monkeypatch):
    options = {
        "agents": 1_000_000 // degree,
        "steps": 30,
        "set": {"network.degree": degree, "params.infectious_days": 50, "params.r0": 9},
    }
    quick = finished("sir", **options)
    monkeypatch.setattr(type(quick.world), "_everyone_is_alike", lambda self: False)
    assert finished("sir", **options).digest == quick.digest


def test_less_transmission_infects_a_subset_of_the_same_people():
    more, less = (sir(r0=r0, agents=20_000).world.infections > 0 for r0 in (2.0, 1.9))
    assert less.sum() < more.sum()
    assert not (less & ~more).any()


def test_hospital_death_and_reports_happen_at_their_rates():
    model = sir(hospitalisation=0.2, fatality=0.05, detection=0.3, quarantine_share=0)
    infections = model.metrics["cumulative_infections"]
    rates = [sum(series(model, name)) / infections for name in ("admissions", "new_deaths", "reported_cases")]
    assert rates == pytest.approx([0.2, 0.05, 0.3], abs=0.005)
    assert sum(series(model, "in_hospital")) / sum(series(model, "admissions")) == pytest.approx(10, abs=0.3)
    assert np.cumsum(series(model, "new_deaths")).tolist() == series(model, "dead")


def test_immunity_wanes_and_people_catch_it_again():
    model = sir(immunity_days=30, agents=20_000)
    assert model.world.infections.max() > 3
    assert model.metrics["infectious"] > 0


def test_a_perfect_vaccine_shrinks_the_epidemic_as_theory_says():
    campaign = {"at": 0, "where": "agent_id % 5 = 0", "set": {"vaccinated": True}}
    model = finished("sir", steps=200, set={"timeline.campaign": campaign, "params.vaccine_against_infection": 1})
    assert model.metrics["recovered"] / 80_000 == pytest.approx(final_size(2.5 * 0.8, 0.00125), abs=0.012)
    assert sir(steps=10, vaccination=0.1).world.vaccinated.mean() == pytest.approx(1 - 0.9**10, abs=0.006)


def test_quarantine_lasts_its_time_and_slows_the_spread():
    params = {
        "detection": 1,
        "test_days": 1,
        "quarantine_share": 1,
        "quarantine_breaking": 0,
        "initially_infectious": 0.01,
    }
    result = run("sir", agents=5000, steps=60, set={f"params.{key}": value for key, value in params.items()})
    person = (
        result.state_at(1).join(result.state_at(0).filter(stage="susceptible"), "agent_id").filter(stage="infectious")
    )
    assert result.history(person["agent_id"][0])["quarantined"].arg_true().to_list() == list(range(2, 14))
    assert series(result, "cumulative_infections")[-1] < 1000


def test_isolation_stops_the_spread_outside_the_home_but_not_inside():
    scripted(lambda told: 1.0, option="stay")
    keys = {"params.isolation_effect": 1, "params.imported": 0, "params.initially_infectious": 0.004}
    model = socsim.Model("nyc-covid", agents=50_000, model="scripted/test", set=keys)
    world = model.world
    seeded = np.unique(world.people["household"][world.infections > 0])
    for _ in range(30):
        model.step()
    assert model.metrics["isolating"] == 1
    assert model.metrics["cumulative_infections"] > 250
    assert np.array_equal(np.unique(world.people["household"][world.infections > 0]), seeded)


def test_people_are_told_the_runs_own_news_orders_time_and_payments():
    sent = scripted(lambda told: 0.3, option="stay")
    finished("nyc-covid", agents=20_000, steps=120, model="scripted/test")
    levels = socsim.Model("sir", agents=20).world.isolate.levels
    for words in (
        levels["cases"][0],
        levels["cases"][200],
        levels["order"]["stay-home"],
        levels["elapsed"][13],
        levels["stimulus"][1],
    ):
        assert any(words in prompt for prompt in sent)


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    return run("nyc-covid", agents=20_000, mind="rule", out=tmp_path_factory.mktemp("year") / "nyc.duckdb")


def test_people_are_conserved_in_every_step_and_subgroup(year):
    heads = year.metrics.filter(pl.col("metric").is_in(STAGES)).group_by("stratum", "step").agg(pl.col("value").sum())
    assert heads.group_by("stratum").agg(pl.col("value").n_unique())["value"].to_list() == [1] * 18
    assert set(heads.filter(stratum="all")["value"]) == {20_000}


def test_state_at_agrees_with_the_metrics_at_every_step(year):
    counted = ", ".join(f"count(*) FILTER (stage = '{stage}') AS {stage}" for stage in STAGES)
    recounted = year.sql(
        f"""SELECT t.moment AS step, coalesce('borough=' || borough, 'all') AS stratum, {counted},
        sum(infections) AS cumulative_infections, count_if(in_hospital) AS in_hospital,
        avg(isolating::INT) FILTER (stage != 'dead') AS isolating,
        avg(unemployed::INT) FILTER (in_labour_force) AS unemployment_rate
        FROM range(366) t(moment), state_at(1, t.moment) GROUP BY t.moment, ROLLUP (borough)"""
    ).unpivot(index=["step", "stratum"], variable_name="metric", value_name="recounted")
    both = recounted.join(year.metrics, ["step", "stratum", "metric"])
    assert both.height == 366 * 6 * 9
    assert both["recounted"].to_numpy() == pytest.approx(both["value"].to_numpy())


def test_unemployment_starts_at_each_boroughs_own_rate():
    result = run("nyc-covid", agents=500_000, steps=0, set={"record.trajectories": False})
    assert series(result, "unemployment_rate", "borough=Bronx") == pytest.approx([0.057], abs=0.004)
    assert series(result, "unemployment_rate", "borough=Queens") == pytest.approx([0.037], abs=0.003)


def test_subgroups_of_changing_columns_agree_with_the_people():
    result = run("sir", agents=5000, steps=15, set={"record.by": ["stage", "infections"]})
    infectious = series(result, "infectious")
    assert (
        series(result, "infectious", "stage=infectious") == series(result, "infectious", "infections=1") == infectious
    )
    assert set(series(result, "infectious", "stage=susceptible")) == {0}


def test_even_a_tiny_population_has_a_first_case():
    assert sir(steps=0, agents=50).metrics["infectious"] == 1
