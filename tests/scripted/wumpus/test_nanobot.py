from itertools import permutations

import gymnasium as gym
import numpy as np
import pytest
from cave_oracle import beside, shift
from caves import cave, places

import botyard
from botyard import BotyardError
from botyard.envs.wumpus.state import Action, Thing
from botyard.scripted.wumpus import agent, deduce


def play(drawing, env_id="NanoBot-v0", name="nanobot", **options):
    """Return the last info, and the reasoning behind each action."""
    env = gym.make(f"botyard/{env_id}", stage=cave(drawing), max_episode_steps=60, **options)
    policy, thoughts = botyard.load_policy(name, env), []
    (obs, info), memory, is_over = env.reset(seed=0), None, False
    while not is_over:
        action, memory = policy.predict(obs, memory)
        thoughts.append(policy.explain(memory))
        obs, _, terminated, truncated, info = env.step(action)
        is_over = terminated or truncated
    return info, thoughts


def means(env_id, policy, episodes=2000, **options):
    report = botyard.evaluate(env_id, policy, episodes, **options)
    return {name: estimate["mean"] for name, estimate in report["metrics"].items()}


# Without the deduction, NanoBot cannot prove any way to the gold safe.
NEEDS = {
    "no_scent_no_source": """
        . . . P
        ^ . G .
    """,
    "only_one_so_it_is_near": """
        arrow: no
        . W G P
        ^ . . .
    """,
    "last_neighbour_is_the_source": """
        arrow: no
        . P W
        ^ . G
    """,
}


@pytest.mark.parametrize("deduction", NEEDS)
def test_each_deduction_wins_a_cave_that_is_lost_without_it(deduction, monkeypatch):
    assert play(NEEDS[deduction])[0]["success"] == 1
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    monkeypatch.setattr(agent, "rule_out_by_counting", lambda *_: False)  # it could stand in
    assert play(NEEDS[deduction])[0]["success"] == 1
    monkeypatch.setattr(deduce, deduction, lambda *_: False)
    info, _ = play(NEEDS[deduction])
    assert (info["success"], info["death"]) == (0, 0)


def test_once_its_traps_are_all_accounted_for_no_other_field_has_one():
    info, thoughts = play("""
        W G . .
        P . . .
        . . P .
        > . . .
    """)
    assert (info["success"], info["death"]) == (1, 0)
    assert thoughts[-1].beliefs[1, 1].ruled_out["trap"] == "counting"
    assert any("counting: no trap at (1, 1)" in str(thought) for thought in thoughts)


def test_when_it_waits_a_field_is_unsafe_only_if_some_board_that_fits_makes_it_deadly():
    """The oracle lists every placement of the two traps, the wumpus and the gold."""
    fields = [place for place in np.ndindex(4, 4) if place != (3, 0)]
    boards = np.array(
        [order for order in permutations(range(len(fields)), 4) if order[0] < order[1]]
    )

    def holds(things, where):
        return np.isin(boards[:, things], [fields.index(p) for p in where if p in fields]).any(1)

    batch = botyard.make_batch("NanoBot-v0", 200, autoreset="disabled", arrow=False)
    policy, obs, memory = botyard.load_policy("nanobot", batch), batch.reset(seed=0), None
    for _ in range(99):
        actions, memory = policy.predict(obs, memory)
        batch.step(actions)
    stuck = [row for row in range(200) if policy.explain(memory, row).goal == "wait"]
    assert len(stuck) > 10
    for row in stuck:
        beliefs = policy.explain(memory, row).beliefs
        visited = {place for place in beliefs if beliefs[place].visited}
        fits = ~holds([0, 1, 2, 3], visited)
        for things, thing in (([0, 1], Thing.TRAP), ([2], Thing.WUMPUS), ([3], Thing.GOLD)):
            for near in map(beside, visited):
                fits &= holds(things, near) == bool(near & places(batch.game(row), thing))
        for place in set().union(*map(beside, visited)) & set(fields) - visited:
            assert beliefs[place].safe != (fits & holds([0, 1, 2], [place])).any(), (row, place)


def test_it_tells_which_deduction_ruled_out_what():
    _, (first, *_) = play("""
        . . . G
        ^ W . P
    """)
    assert first.beliefs[0, 0].ruled_out == {"trap": "deduction 1", "gold": "deduction 1"}
    assert first.beliefs[0, 3].ruled_out == {"wumpus": "deduction 2"}
    assert (first.goal, first.route[0], first.route[-1]) == ("shoot", (1, 0), first.target)
    assert "deduction 2: no wumpus at (0, 1) (0, 2) (0, 3) (1, 2) (1, 3)" in str(first)


def test_it_finds_the_books_wumpus_and_pit_in_the_books_cave():
    info, thoughts = play(botyard.stages.read_stage("textbook"), "WumpusTextbook-v0")
    beliefs = thoughts[-1].beliefs
    assert (beliefs[1, 0].certain, beliefs[3, 2].certain) == ({"wumpus"}, {"trap"})
    assert info["success"] == 1


def test_it_shoots_its_way_through_when_no_safe_field_is_left():
    corridor = """
        > . . . W . G
        . . . W . . .
    """
    info, thoughts = play(corridor, "Wumpus-v0")
    assert "shoot" in {thought.goal for thought in thoughts}
    assert info["success"] == 1
    assert play(f"arrow: no{corridor}", "Wumpus-v0")[0]["success"] == 0


def test_when_stuck_it_leaves_if_it_may_and_otherwise_turns_on_the_spot():
    stuck = "G . .\n^ P ."
    info, _ = play(stuck, "WumpusTextbook-v0")
    assert (info["length"], info["score"]) == (1, -1)
    info, thoughts = play(stuck, "Wumpus-v0")
    assert (info["length"], info["death"], thoughts[-1].goal) == (60, 0, "wait")


def test_it_goes_home_by_a_route_with_the_fewest_actions():
    info, thoughts = play("> . . . G\n. . . . .")
    going = [thought for thought in thoughts if thought.goal == "go home"]
    assert info["success"] == 1
    assert len(going[0].route) == 5
    assert len(going) <= 2 + 4 + 1  # turning round, walking and leaving


def test_the_observed_pose_is_what_its_own_actions_add_up_to():
    env = gym.make("botyard/Wumpus-v0")
    policy, unpack = botyard.load_policy("nanobot", env), env.unwrapped.layout.unpack
    obs, memory = env.reset(seed=1)[0], None
    place, heading = (unpack(obs)["row"].item(), unpack(obs)["col"].item()), 0
    for _ in range(60):
        action, memory = policy.predict(obs, memory)
        obs = env.step(action)[0]
        place = shift(place, heading) if action == Action.MOVE else place
        heading = (heading + (action == Action.TURN_LEFT) - (action == Action.TURN_RIGHT)) % 4
        assert (unpack(obs)["row"], unpack(obs)["col"]) == place
        assert unpack(obs)["heading"][heading]


@pytest.mark.parametrize("env_id", ["NanoBot-v0", "Wumpus-v0", "WumpusTextbook-v0"])
def test_its_beliefs_are_true(env_id):
    batch = botyard.make_batch(env_id, 60, autoreset="disabled")
    policy, obs, memory = botyard.load_policy("bayes", batch), batch.reset(seed=0), None
    kinds = {"trap": Thing.TRAP, "wumpus": Thing.WUMPUS}
    for _ in range(40):
        actions, memory = policy.predict(obs, memory)
        batch.step(actions)
    memory = policy.predict(obs, memory)[1]
    for row in range(60):
        beliefs = policy.explain(memory, row).beliefs
        for name, thing in kinds.items():
            truth = places(batch.game(row), thing)
            assert truth <= {place for place in beliefs if name in beliefs[place].possible}
            assert truth >= {place for place in beliefs if name in beliefs[place].certain}


@pytest.mark.parametrize(
    ("env_id", "floor"), [("NanoBot-v0", 0.85), ("Wumpus-v0", 0.94), ("WumpusTextbook-v0", 0.34)]
)
def test_nanobot_never_dies_and_wins_its_share(env_id, floor):
    result = means(env_id, "nanobot", 10_000)
    assert result["death"] == 0
    assert result["success"] >= floor


@pytest.mark.parametrize(
    "options",
    [
        {"randomize": True},
        {"size": 5, "traps": 3, "wumpuses": 5, "rules": "nanobot"},
        {"size": 5, "traps": 2, "wumpuses": 3, "rules": "textbook"},
        {"size": 5, "traps": 3, "wumpuses": 1, "rules": "nanobot", "hunters": 3},
        {"size": 6, "traps": 3, "wumpuses": 4, "hunters": 4},
        {"size": 2, "traps": 0, "wumpuses": 0, "arrow": False},
    ],
)
def test_nanobot_never_dies_under_other_options(options):
    result = means("Wumpus-v0", "nanobot", 1000, max_episode_steps=200, **options)
    assert result["death"] == 0
    assert result["success"] > 0.1


def test_bayes_wins_more_by_gambling():
    assert means("NanoBot-v0", "bayes")["success"] >= 0.95
    scores = [means("WumpusTextbook-v0", name, 10_000)["score"] for name in ("bayes", "nanobot")]
    assert scores[0] > scores[1]


def test_bayes_gets_the_books_odds_for_two_breezes():
    """With a breeze on both sides of the start, the book gives 31%, 86% and 31%."""
    env = gym.make("botyard/WumpusTextbook-v0", wumpuses=0)
    policy = botyard.load_policy("bayes", env)
    stage = cave(". . . G\n. . . .\n. P . .\n> . . .")
    env = gym.make("botyard/WumpusTextbook-v0", stage=stage)
    obs, memory = env.reset()[0], None
    for _ in range(8):
        action, memory = policy.predict(obs, memory)
        if policy.explain(memory).goal != "explore":
            break
        obs = env.step(action)[0]
    risks = [policy.explain(memory).beliefs[place].risk for place in ((1, 0), (2, 1), (3, 2))]
    assert risks == pytest.approx([0.31, 0.86, 0.31], abs=0.005)


def test_bayes_counts_the_caves_that_fit_when_it_knows_how_many_traps_there_are():
    """Two traps on 13 fields: the middle one and any of 12 others, or the two outer ones."""
    _, thoughts = play(". . . G\n. . . .\n. P . P\n> . . .", "Wumpus-v0", "bayes", solvable=False)
    bet = next(thought for thought in thoughts if thought.goal == "gamble")
    risks = [bet.beliefs[place].risk for place in ((1, 0), (2, 1), (3, 2))]
    assert risks == pytest.approx([2 / 13, 12 / 13, 2 / 13])


def test_bayes_plays_a_large_crowded_cave():
    result = means("Wumpus-v0", "bayes", 2, size=256, traps=6000, wumpuses=200)
    assert result["length"] > 100


def test_wumpus_hunt_kills_more_hunters_than_random_does():
    kills = {}
    for name in ("wumpus-hunt", "random"):
        deaths = botyard.evaluate("WumpusArena-v0", "nanobot", 400, opponents=name)["metrics"]
        kills[name] = deaths["death"]["ci95"]
    assert kills["wumpus-hunt"][0] > kills["random"][1]


def test_wumpus_hunt_takes_a_hunter_within_two_fields_and_refuses_a_hunters_seat():
    stage = cave("^ . .\n. W G")
    result = means("WumpusArena-v0", "idle", 20, stage=stage, hunters=1)
    assert (result["death"], result["length"]) == (1, 2)
    with pytest.raises(BotyardError, match="wumpus-hunt plays a wumpus, not a hunter"):
        means("WumpusArena-v0", "wumpus-hunt")


@pytest.mark.parametrize("name", ["bayes", "nanobot"])
def test_any_observation_in_the_space_gets_an_action(name):
    env = gym.make("botyard/Wumpus-v0", size=5, traps=2, wumpuses=1, rules="nanobot")
    policy, memory, rng = botyard.load_policy(name, env), None, np.random.default_rng(0)
    high = env.observation_space.high
    for _ in range(300):
        obs = rng.integers(0, high + 1, (64, len(high))) * (rng.random((64, len(high))) < 0.6)
        actions, memory = policy.predict(obs, memory, rng.random(64) < 0.02)
        assert set(actions.tolist()) <= set(range(6))


def test_hunters_in_each_others_way_get_past():
    """In the textbook cave every hunter can always leave, so none should run out of steps."""
    batch = botyard.make_batch(
        "WumpusTextbook-v0", 500, hunters=2, max_episode_steps=600, autoreset=False
    )
    policy, obs = botyard.load_policy("nanobot", batch), batch.reset(seed=0)
    memory = policy.initial_state(range(1000))
    for _ in range(600):
        actions, memory = policy.predict(obs, memory)
        batch.step(actions)
    assert batch.terminated.all()


def test_it_never_dies_in_a_vector_env_when_length_zero_marks_a_start():
    env = gym.make_vec("botyard/NanoBot-v0", 64)
    policy, memory, (obs, info) = botyard.load_policy("nanobot", env), None, env.reset(seed=0)
    wins = 0
    for _ in range(500):
        actions, memory = policy.predict(obs, memory, episode_start=info["length"] == 0)
        obs, *_, info = env.step(actions)
        wins += info["success"].sum()
        assert not info["death"].any()
    assert wins > 500


@pytest.mark.parametrize("stage", ["textbook", "guarded", "duel"])
def test_it_wins_the_bundled_stages(stage):
    assert means("Wumpus-v0", "nanobot", 1, stage=stage)["success"] == 1


def test_bayes_takes_the_way_to_the_gold_that_lies_through_the_wumpus():
    board = """
        . . P G
        . . P W
        . . . .
        > . P P
    """
    assert play(board, name="bayes")[0]["success"] == 1
    assert play(board)[0]["death"] == 0


def test_nanobot_shoots_where_only_a_scream_would_show_a_field_to_be_safe():
    info, thoughts = play("G . .\nW . .\n^ P .")
    assert (thoughts[0].goal, info["success"]) == ("shoot", 1)


def test_bayes_does_not_gamble_for_gold_that_it_knows_to_be_shut_in():
    info, thoughts = play(". . P G\n. . . P\n. . . .\n> . . .", name="bayes")
    assert (info["death"], thoughts[-1].goal) == (0, "wait")


def test_nanobot_trusts_no_count_that_differs_between_its_stages():
    stages = [cave("> . . G\n. . . ."), cave("> . P G\n. . . ."), cave("> . W G\n. . . .")]
    result = means("NanoBot-v0", "nanobot", 3, stage=stages)
    assert (result["death"], result["success"] > 0.5) == (0, True)


def test_from_percepts_alone_it_plays_as_it_does_with_the_memory_observation():
    crowded = {"traps": 7, "wumpuses": 10, "max_episode_steps": 400}
    result = means("WumpusDeduce-v0", "bayes", 300)
    assert result == means("Wumpus-v0", "bayes", 300, **crowded)
    assert result["success"] >= 0.7
    assert means("WumpusDeduce-v0", "reflex", 300)["success"] < 0.1


def test_the_reflex_wins_most_of_the_simulators_caves_and_never_dies():
    result = means("Wumpus-v0", "reflex", 500)
    assert (result["success"] > 0.75, result["death"]) == (True, 0)
