from collections import Counter

import numpy as np
import pytest
from cave_oracle import beside, distances
from caves import cave, places
from hypothesis import given, settings
from hypothesis import strategies as st

import botyard
from botyard import BotyardError
from botyard.envs.wumpus.state import Thing


def games(env_id, count, **options):
    batch = botyard.make_batch(env_id, count, **options)
    batch.reset(seed=0)
    return [batch.game(row) for row in range(count)]


def contents(game):
    starts = [(int(p.row), int(p.col)) for p in game.players if not p.is_wumpus]
    return starts, *(places(game, thing) for thing in (Thing.TRAP, Thing.WUMPUS, Thing.GOLD))


def is_solvable(game):
    starts, traps, wumpuses, (gold,) = contents(game)
    floor = set(np.ndindex(game.cave.height, game.cave.width)) - traps - wumpuses
    return gold in floor and set(starts) <= distances(gold, floor).keys()


@pytest.mark.parametrize(
    ("env_id", "counts"),
    [("Wumpus-v0", (1, 3, 4)), ("WumpusArena-v0", (2, 3, 4)), ("NanoBot-v0", (1, 2, 1))],
)
def test_things_are_on_different_fields_and_starts_are_calm_and_lead_to_the_gold(env_id, counts):
    used = set()
    for game in games(env_id, 1000):
        starts, traps, wumpuses, gold = contents(game)
        assert (len(starts), len(traps), len(wumpuses), len(gold)) == (*counts, 1)
        assert len({*starts, *traps, *wumpuses, *gold}) == sum(counts) + 1
        assert not any(beside(start) & (traps | wumpuses) for start in starts)
        assert not game.players.heading.any()
        assert is_solvable(game)
        assert env_id != "NanoBot-v0" or starts == [(3, 0)]
        used |= traps | gold
    assert used | set(starts) == set(np.ndindex(game.fields.shape))  # the last row and column too


def test_solvable_false_allows_hopeless_caves():
    assert not all(map(is_solvable, games("NanoBot-v0", 200, traps=5, solvable=False)))


def test_the_textbook_cave_has_the_books_odds():
    pits, golds, lairs, overlaps = Counter(), Counter(), Counter(), 0
    for game in games("WumpusTextbook-v0", 3000):
        starts, traps, wumpuses, gold = contents(game)
        assert (starts, game.players[0].heading) == ([(3, 0)], 3)
        pits.update(traps), golds.update(gold), lairs.update(wumpuses)
        overlaps += gold <= traps
    for counts, expected in ((pits, 600), (golds, 200), (lairs, 200)):
        assert counts.keys() == set(np.ndindex(4, 4)) - {(3, 0)}
        assert all(abs(count - expected) < 4 * expected**0.5 for count in counts.values())
    assert overlaps / 3000 == pytest.approx(0.2, abs=0.03)


def test_randomize_draws_as_the_random_button_does():
    sizes = set()
    for game in games("Wumpus-v0", 400, randomize=True):
        size, (_, traps, wumpuses, _) = int(game.cave.height), contents(game)
        assert 1 <= len(traps) <= size**2 // 4
        assert 1 <= len(wumpuses) <= size
        assert game.players[0].has_arrow == (size % 2 == 0)
        assert is_solvable(game)
        sizes.add(size)
    assert sizes == set(range(4, 25))


@settings(max_examples=300)
@given(
    rules=st.sampled_from(["simulator", "textbook", "nanobot"]),
    size=st.integers(2, 5),
    traps=st.none() | st.integers(0, 24),
    wumpuses=st.integers(0, 12),
    hunters=st.integers(1, 5),
    solvable=st.booleans(),
)
def test_any_counts_are_either_refused_or_met(**options):
    chance = {"trap_probability": 1.0} if options["traps"] is None else {}
    try:
        made = games("Wumpus-v0", 3, **options, **chance)
    except BotyardError as error:
        assert "has room for" in str(error)  # noqa: PT017
        return
    for game in made:
        starts, traps, wumpuses, gold = contents(game)
        assert (len(set(starts)), len(wumpuses)) == (options["hunters"], options["wumpuses"])
        assert options["traps"] in (None, len(traps))
        assert len(gold) == 1
        assert not set(starts) & (traps | wumpuses | gold)
        assert is_solvable(game) or not options["solvable"]


@pytest.mark.parametrize("size", [2, 10, 256])
def test_the_fullest_cave_is_made_and_one_more_trap_is_refused(size):
    (game,) = games("Wumpus-v0", 1, size=size, traps=size**2 - 4, wumpuses=1)
    assert is_solvable(game)
    with pytest.raises(BotyardError, match=f"has room for {size**2 - 3} in all"):
        games("Wumpus-v0", 1, size=size, traps=size**2 - 3, wumpuses=1)


def test_a_stored_cave_whose_gold_is_shut_in_plays_as_it_is():
    stage = cave("""
        . . . P G
        . . . . P
    """)
    starts = {contents(game)[0][0] for game in games("Wumpus-v0", 100, stage=stage)}
    assert starts == {(0, 0), (0, 1), (1, 0), (1, 1), (1, 2)}


def test_hunters_that_a_stage_lacks_spawn_by_the_rules():
    stage = cave("""
        . . P . . .
        . . P . . G
    """)
    starts = {contents(game)[0][0] for game in games("Wumpus-v0", 50, stage=stage)}
    assert starts == {(0, 4), (1, 4), (0, 5)}
    with pytest.raises(BotyardError, match="lacks 4 of the hunters, and has only 3 fields"):
        games("Wumpus-v0", 1, stage=stage, hunters=4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 1}, "size must be a whole number from 2 to 256, not 1"),
        ({"size": 257}, "size must be a whole number from 2 to 256, not 257"),
        ({"size": True}, "size must be a whole number"),
        ({"size": "8"}, "not '8'"),
        ({"traps": 10**30}, "traps must be a whole number of at least 0 or None"),
        ({"trap_probability": float("nan")}, "trap_probability must be a number from 0 to 1"),
        (
            {"observation": "camera"},
            "observation must be 'memory' or 'percepts' or .*, not 'camera'",
        ),
        ({"fog": "no"}, "fog must be true or false"),
        ({"wumpus_players": 5}, "wumpus_players=5 needs as many wumpuses"),
        ({"stage": "textbook", "size": 5}, "size has no effect beside stage"),
        ({"stage": "textbok"}, "did you mean 'textbook'"),
        ({"stage": 7}, "stage must be text or a PathLike or a Cave or None, not 7"),
        ({"siez": 5}, "unknown option 'siez'; did you mean 'size'.*, fog, features, choices$"),
        ({"oponents": "idle"}, "unknown option 'oponents'; did you mean 'opponents'"),
        ({"wumpuses": 2**63}, "wumpuses must be a whole number of at least 0, below 2"),
        ({"max_episode_steps": 0}, "max_episode_steps must be a whole number"),
        ({"others": "nanobt"}, "did you mean 'nanobot'"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, message):
    with pytest.raises(BotyardError, match=message):
        botyard.make_batch("Wumpus-v0", **options)
