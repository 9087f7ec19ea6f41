"""The engine has room for worlds that it was not built round."""

import numpy as np
import pytest
from support.helpers import TOY_WORLDS, finished, run, scripted, series

import socsim

AUCTION = {"world": f"{TOY_WORLDS}:Auction", "steps": 6, "population": {"size": 12}}


@pytest.mark.parametrize("mind", ["rule", "archetype"])
def test_an_auction_with_two_rounds_a_table_of_bids_and_a_late_entrant(mind):
    scripted(lambda told: 0.4, option="ten")
    result = run(AUCTION, mind=mind, model="scripted/test")
    assert result.sql("SELECT min(step) FROM bids WHERE bidder = 11").item() == 3
    assert series(result, "people") == [11, 11, 11, 12, 12, 12, 12]
    assert np.add(series(result, "money"), series(result, "takings")).tolist() == [1100] * 3 + [1200] * 4
    prices = result.sql("SELECT max(amount) AS price FROM bids WHERE round = 2 GROUP BY lot ORDER BY lot")
    assert prices["price"].to_list() == series(result, "price")
    asked = result.sql("SELECT step, round, sum(chosen) AS rows FROM decisions GROUP BY ALL ORDER BY ALL")
    assert asked.equals(result.sql("SELECT step, round, count(*) AS rows FROM bids GROUP BY ALL ORDER BY ALL"))
    assert asked["round"].to_list() == [1, 2] * 6
    assert result.history(11)["present"].to_list() == [False] * 3 + [True] * 4


def test_each_round_has_its_own_luck():
    bids = finished(AUCTION).world.bids
    assert len(set(bids["amount"][bids["round"] == 2])) == 3


def test_a_later_entrant_changes_nobody_elses_first_bids():
    def first_bids(late_at):
        bids = finished(AUCTION, steps=4, set={"params.late_at": late_at}).world.bids
        return bids["amount"][(bids["round"] == 1) & (bids["bidder"] < 11)].tolist()

    assert first_bids(1) == first_bids(99)


def test_the_digest_covers_columns_scalars_and_tables():
    model, digests = finished(AUCTION), set()
    digests.add(model.digest)
    model.world.money[0] += 1
    digests.add(model.digest)
    model.world.takings += 1
    digests.add(model.digest)
    model.world.bids.append(lot=0, round=0, bidder=0, amount=0)
    assert len(digests | {model.digest}) == 4


def test_a_short_class_gets_minds_subgroups_and_policies():
    population = {"size": 5000, "attributes": {"age": {"young": 0.5, "old": 0.5}}, "derive": {"income": "100.0"}}
    scenario = {
        "world": f"{TOY_WORLDS}:Taxes",
        "steps": 2,
        "population": population,
        "network": {"degree": 10},
        "record": {"by": ["age"]},
    }
    assert series(run(scenario), "revenue", "age=old")[0] == pytest.approx(0.3 * 0.5 * 100 * 2500)
    scripted(lambda told: 1.0 if "Audits are common" in told else 0.0, option="all")
    voiced = finished(
        scenario, mind="archetype", model="scripted/test", set={"timeline.drive": {"at": 2, "set": {"audit_rate": 0.1}}}
    )
    assert series(voiced, "declared") == [None, pytest.approx(0.25, abs=0.02), 1]


def bare():
    return socsim.Model({"world": f"{TOY_WORLDS}:Bare", "population": {"size": 4, "derive": {"income": "5"}}})


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda world: setattr(world, "total", 1), "'total' is not declared"),
        (lambda world: setattr(world, "price", 2.0), "'price' is not declared"),
        (lambda world: world.people["income"].fill(9), "read-only"),
        (lambda world: setattr(world, "cash", world.cash * 1.001), "cannot hold 200.2"),
        (lambda world: setattr(world, "cash", 1000), "cannot hold 1000"),
        (lambda world: world.sales.append(amount=2**33), "cannot hold"),
        (lambda world: setattr(world, "health", np.arange(4)), "from 0 to 1"),
        (lambda world: world.health.codes.fill(7), "from 0 to 1"),
        (lambda world: world.cash * world.health, "holds labels"),
        (lambda world: world.draw("x").pick([[1, 1]], np.arange(4)), "from 0 to 0"),
        (lambda world: world.draw("x", world.cash > 0), "takes people's ids"),
        (lambda world: world.measure(x=socsim.Sum(np.ones(3))), "each of 4 rows"),
        (lambda world: world.transfer(world.cash, 1, world.cash > 0, np.arange(4)), "For a mask"),
        (lambda world: world.transfer(world.cash, 100, np.array([0]), np.array([1])), "does not fit"),
    ],
)
def test_an_authors_slips_are_errors_and_never_wrong_numbers(slip, message):
    model = bare()
    errors = AttributeError, ValueError, TypeError, IndexError, OverflowError, socsim.InputError
    with pytest.raises(errors, match=message):
        slip(model.world)
        model.step()


def test_labels_are_copied_by_name_and_shares_may_differ_by_row():
    world = bare().world
    world.health = world.backwards
    assert (world.health == "ill").all()
    assert world.draw("x").pick([[1, 0], [0, 1], [0, 1], [1, 0]]).tolist() == [0, 1, 1, 0]


def test_a_rule_must_give_one_of_the_options():
    with pytest.raises(socsim.InputError, match="gave 3, which is not the value of any option"):
        finished({"world": f"{TOY_WORLDS}:Stray"})


def test_a_world_is_found_from_the_scenarios_folder(tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "mine.py").write_bytes(TOY_WORLDS.read_bytes())
    (folder / "sale.yaml").write_text("world: mine.py:Auction\n")
    assert "mine.py" in run("study/sale.yaml").sql("SELECT input_hashes FROM runs").item()
    with pytest.raises(socsim.InputError, match="Did you mean 'Auction'"):
        socsim.Model("study/sale.yaml", set={"world": "mine.py:Aucton"})
