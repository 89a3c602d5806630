"""Caves that need deduction, and the map that a learner gets in them."""

import numpy as np
import pytest
from cave_oracle import beside
from caves import cave, places

import botyard
from botyard import BotyardError
from botyard.envs.wumpus.sensors.scent_map import SHOWN
from botyard.envs.wumpus.state import Action, Thing

DEDUCE = "WumpusDeduce-v1"


def explored(game, deduces):
    """Enter every field that the scents so far show to be safe, until none is left."""
    traps, wumpuses = places(game, Thing.TRAP), places(game, Thing.WUMPUS)
    floor = set(np.ndindex(game.cave.height, game.cave.width))
    visited = {(int(game.players[0].row), int(game.players[0].col))}

    def clear_of(things):
        return set().union(*(beside(at) for at in visited if not beside(at) & things))

    while True:
        safe = clear_of(traps) & clear_of(wumpuses) if deduces else clear_of(traps | wumpuses)
        if safe & floor <= visited:
            return visited
        visited |= safe & floor


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"size": 3, "traps": 1, "wumpuses": 4},  # so full that it is often laid out
        {"size": 6, "traps": 16, "wumpuses": 16},
        {"rules": "textbook", "size": 4, "traps": 6, "wumpuses": 6},
    ],
    ids=str,
)
def test_deduction_reaches_the_gold_and_caution_does_not(options):
    batch = botyard.make_batch(DEDUCE, 100, **options)
    batch.reset(seed=0)
    for game in map(batch.game, range(100)):
        (gold,) = places(game, Thing.GOLD)
        assert gold in explored(game, True) - explored(game, False)
        counts = len(places(game, Thing.TRAP)), len(places(game, Thing.WUMPUS))
        assert counts == (options.get("traps", 7), options.get("wumpuses", 10))


@pytest.mark.parametrize(
    "options", [{"traps": 0}, {"trap_probability": 0}, {"size": 4, "traps": 3}, {"hunters": 2}]
)
def test_options_that_leave_nothing_to_deduce_are_refused(options):
    with pytest.raises(BotyardError, match="needs_deduction"):
        botyard.make_batch(DEDUCE, **options)


def test_nanobot_never_has_to_give_up_and_reflex_never_wins():
    assert botyard.evaluate(DEDUCE, "nanobot", 200)["metrics"]["success"]["mean"] == 1
    metrics = botyard.evaluate(DEDUCE, "reflex", 50)["metrics"]
    assert metrics["success"]["mean"] == metrics["death"]["mean"] == 0


def test_the_map_holds_what_was_sensed_as_seen_from_the_hunter():
    batch = botyard.make_batch(DEDUCE, 1, stage=cave("P . .\n. G .\n^ . W"), features="map")
    batch.reset(seed=0)
    for action in (Action.MOVE, Action.TURN_RIGHT):
        batch.step([[action]])
    seen = batch.layout.unpack(batch.obs[0, 0])
    fields = dict(zip(map(tuple, SHOWN.tolist()), seen["fields"].tolist()))
    assert fields[0, 0] == [0, 1, 0, 1, 0]  # a draught here, and no stench
    assert fields[0, -1] == [0, 1, 1, 1, 0]  # the start, on its right
    assert fields[-1, 0] == [1, 0, 0, 0, 0]  # the wall behind it
    assert fields[1, 0] == fields[0, 1] == [0] * 5  # nothing tells the gold from the trap
    assert seen["trail"].tolist() == [[0] * 4] * 3 + [[1, pytest.approx(0.2), 1, 0]]
