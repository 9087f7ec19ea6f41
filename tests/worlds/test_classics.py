"""Schelling and Deffuant, against their known results and against plain versions in which people act one at a time."""

import random

import numpy as np
import pytest
from support.helpers import finished, run, scripted, series, voiced

import socsim

AROUND = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1) if across or down]


def share_alike(town, home, side):
    others = [town.get(((home[0] + across) % side, (home[1] + down) % side)) for across, down in AROUND]
    others = [group for group in others if group is not None]
    return others.count(town[home]) / len(others) if others else np.nan


def schelling_one_at_a_time(seed, side=40):
    luck = random.Random(seed)
    homes = luck.sample([(x, y) for x in range(side) for y in range(side)], side**2)
    town, empty = {home: number % 2 for number, home in enumerate(homes[:1440])}, homes[1440:]
    for _ in range(20):
        for home in luck.sample(list(town), len(town)):
            if share_alike(town, home, side) < 0.3:
                position = luck.randrange(len(empty))
                town[empty[position]], empty[position] = town.pop(home), home
    return np.nanmean([share_alike(town, home, side) for home in town])


def deffuant_one_at_a_time(seed, confidence, people=400):
    luck = random.Random(seed)
    opinions = [luck.random() for _ in range(people)]
    for _ in range(60 * people):
        one, other = luck.randrange(people), luck.randrange(people)
        if abs(opinions[one] - opinions[other]) < confidence:
            opinions[one] = opinions[other] = (opinions[one] + opinions[other]) / 2
    return np.array(opinions)


def major_clusters(opinions):
    sizes = np.diff([0, *np.flatnonzero(np.diff(np.sort(opinions)) > 0.02) + 1, len(opinions)])
    return int((sizes > 0.05 * len(opinions)).sum())


def test_mild_wishes_take_like_neighbours_from_a_half_to_three_quarters():
    models = [finished("schelling", agents=1440, seed=seed) for seed in range(8)]
    alike = np.mean([series(model, "like_neighbours") for model in models], axis=0)
    assert alike[0] == pytest.approx(0.5, abs=0.01)
    assert 0.74 < alike[15] < 0.77 and 0.74 < alike[-1] < 0.77
    assert alike[-1] == pytest.approx(np.mean([schelling_one_at_a_time(seed) for seed in range(4)]), abs=0.02)
    assert max(model.metrics["moving"] for model in models) < 0.005


@pytest.mark.parametrize(("agents", "vacancy", "side"), [(1440, 0.1, 40), (30, 0.85, 15), (25, 0, 5), (1, 0.1, 3)])
def test_everyone_has_a_home_of_their_own_and_counts_the_eight_around_it(agents, vacancy, side):
    world = finished("schelling", agents=agents, steps=2, set={"params.vacancy": vacancy}).world
    homes = list(zip(world.x.tolist(), world.y.tolist(), strict=True))
    town = dict(zip(homes, world.group.codes.tolist(), strict=True))
    assert len(town) == agents and max(map(max, homes)) < side
    assert world.alike.tolist() == pytest.approx([share_alike(town, home, side) for home in homes], nan_ok=True)


def test_only_the_discontented_move():
    model = socsim.Model(
        "schelling", agents=1440, set={"timeline.calm": {"where": "\"group\" = 'red'", "set": {"wanted": 0}}}
    )
    world = model.world
    before, stays = (world.x.copy(), world.y.copy()), ~(world.alike < 0.3) | (world.group == "red")
    model.step()
    assert ((world.x == before[0]) & (world.y == before[1]))[stays].all()
    assert model.metrics["moving"] == pytest.approx(1 - stays.mean()) and not stays.all()


@pytest.mark.parametrize(("confidence", "least", "most"), [(0.35, 1, 1), (0.2, 2, 3), (0.15, 3, 3), (0.1, 3, 5)])
def test_the_narrower_the_confidence_the_more_camps(confidence, least, most):
    keys = {"params.confidence": confidence}
    models = [finished("deffuant", agents=400, steps=200, seed=seed, set=keys) for seed in range(5)]
    plain = [deffuant_one_at_a_time(seed, confidence) for seed in range(5)]
    clusters = [model.metrics["clusters"] for model in models]
    assert clusters == [major_clusters(model.world.opinion) for model in models]
    assert least <= np.median(clusters) <= most
    assert np.mean(clusters) == pytest.approx(np.mean(list(map(major_clusters, plain))), abs=0.7)
    assert np.mean([model.metrics["spread"] for model in models]) == pytest.approx(
        np.std(plain, axis=1).mean(), abs=0.04
    )
    assert max(np.ptp(series(model, "mean_opinion")) for model in models) < 1e-6


def test_on_a_network_each_talks_to_at_most_one_neighbour():
    model = socsim.Model("deffuant", agents=500, set={"network": {"degree": 3}, "params.confidence": 1})
    before, graph = model.world.opinion.copy(), model.world.network.to_networkx()
    model.step()
    after = model.world.opinion
    moved = np.flatnonzero(after != before)
    assert len(moved) > 200
    for person in moved:
        (partner,) = (other for other in graph[person] if abs(after[other] - after[person]) < 1e-6)
        assert after[person] == pytest.approx((before[person] + before[partner]) / 2, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "option", "words"),
    [("schelling", "move", ("None of", "Only a few")), ("deffuant", "move", ("almost the same as", "close to"))],
)
def test_archetypes_who_think_as_the_rule_does_give_its_result(name, option, words):
    sent = scripted(lambda told: float(any(each in told for each in words)), option=option)
    options = {"agents": 900, "steps": 8}
    assert finished(name, mind="archetype", model="scripted/test", **options).digest == finished(name, **options).digest
    assert 0 < len(sent) <= 40


@pytest.mark.parametrize("name", ["schelling", "deffuant"])
def test_generative_people_take_part_and_a_run_resumes(name):
    options, sent = voiced()
    options["set"] |= {"minds": [{"kind": "generative", "count": 3}]}
    short, long = run(name, agents=100, steps=2, **options), finished(name, agents=100, steps=4, **options)
    assert any("your own group" in prompt or "a proposed law" in prompt for prompt in sent)
    assert socsim.resume(short.path, steps=4, progress=False).digest == long.digest
