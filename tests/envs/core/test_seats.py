"""Teams, and policies seated beside the learner."""

import gymnasium as gym
import numpy as np
import pytest
import tug

import botyard
from botyard import BotyardError
from botyard.authoring import ActionForm, Behaviour, kernel
from botyard.make import batch_on, make_world
from botyard.policies.compiled import SALT
from botyard.policies.network import Layer, Network
from botyard.policies.trained import NetworkPolicy
from botyard.registry import TASKS


def test_others_and_opponents_take_their_own_sides():
    assert botyard.make_batch("Tug-v0").num_seats == 40
    assert botyard.make_batch("Tug-v0", opponents="idle").agents == [f"red_{n}" for n in range(20)]
    assert botyard.parallel_env("Tug-v0", others="idle", opponents="idle").possible_agents == [
        "red_0"
    ]

    def lead(**seats):
        return botyard.evaluate("Tug-v0", "idle", 20, **seats)["metrics"]["return"]["mean"]

    assert lead(others="scripted", opponents="idle") > 0.15
    assert lead(others="idle", opponents="scripted") < -0.15
    assert lead() == lead(others="idle", opponents="scripted")


def test_scripted_seats_keep_their_own_forms_whatever_the_learners():
    def play(**forms):
        env = gym.make("botyard/WumpusArena-v0", **forms)
        env.reset(seed=3)
        for _ in range(12):
            env.step(1)
        return env.observation_space.shape, env.unwrapped.batch.game().fields.tolist()

    (small, first), (large, second) = play(observation="percepts"), play()
    assert small < large
    assert first == second


def test_a_policy_that_returns_a_bad_action_is_refused():
    env = gym.make("botyard/WumpusArena-v0", others=lambda obs: 6)
    env.reset()
    with pytest.raises(BotyardError, match=r"the policy <lambda> .* Discrete\(6\), but returned 6"):
        env.step(0)


def test_a_seat_that_is_out_gets_no_reward_and_a_flag_until_its_row_ends():
    stage = botyard.stages.parse_cave("> P G\n^ . .")
    batch = botyard.make_batch("Wumpus-v0", stage=stage, hunters=2, max_episode_steps=3)
    batch.reset()
    steps = [[a[0].tolist() for a in batch.step(np.array([[0, 1]]))[1:]] for _ in range(3)]
    assert steps == [
        [[-1.001, -0.001], [True, False], [False, False]],
        [[0, -0.001], [True, False], [False, False]],
        [[0, -0.001], [True, False], [True, True]],
    ]
    assert batch.metrics["length"].tolist() == [[1, 3]]
    assert batch.alive.all()  # in the episode that has just begun


def test_in_turns_a_policy_fills_the_seats_between_the_callers():
    env = botyard.aec_env("WumpusArena-v0", others="scripted", max_cycles=3)
    env.reset(seed=0)
    movers = []
    for agent in env.agent_iter():
        movers.append(agent)
        env.step(None if env.terminations[agent] or env.truncations[agent] else 4)
    assert movers == ["hunter_0", "wumpus_0"] * 4
    assert env.batch.game().players.actions_taken.tolist() == [3, 3, 3]


@kernel
def slip(memory, obs, action, rng):
    """Its first action is too large, and then it writes beyond the action."""
    action[memory.used[0]] = 9
    memory.used[0] += 5


class Slipping(tug.Heave):
    behaviour = Behaviour(tug.rest, slip)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_compiled_baseline_in_another_seat_is_checked_and_named(threads):
    batch = botyard.make_batch("Tug-v0", 2, opponents=Slipping, threads=threads)
    batch.reset(seed=0)
    with pytest.raises(BotyardError, match=r"the policy Slipping: action.* from 0 to 1, not 9"):
        batch.step(np.zeros((2, 20, 2), int))
    batch.episodes["steps"] = 1  # so that it does not start afresh
    with pytest.raises(botyard.PolicyError, match=r"test_seats.py, line \d+"):
        batch.step(np.zeros((2, 20, 2), int))


def test_only_a_tasks_own_baselines_can_tell_the_level_from_their_generators():
    def seed_behind(policy):
        state = botyard.load_policy(policy, "Tug-v0").initial_state([1_000_003])[0]["state"].item()
        return state * pow(int(SALT), -1, 2**64) % 2**64 ^ int(SALT)

    assert seed_behind("heave") == seed_behind(tug.Heave) == 1_000_003
    assert seed_behind(Slipping) != 1_000_003
    assert seed_behind(Slipping) < 2**32


def test_a_compiled_player_picks_anew_at_each_tick_whether_or_not_an_expert_watches():
    def lead(is_watched):
        options = {"opponents": "random", "action_repeat": 3, "choices": [[0, 1], [0, 2]]}
        batch = botyard.make_batch("Tug-v0", 4, **options)
        batch.reset(seed=0)
        if is_watched:
            batch.expert_action()
        return batch.step(np.zeros((4, 20, 2), int))[1].tolist()

    assert lead(False) == lead(True)


def test_the_features_of_an_expert_keep_their_memory_in_a_snapshot():
    world = make_world("NanoBot-v0", features="map")
    weights = np.random.default_rng(0).normal(size=(6, world.observation_layout().size))
    network = Network([Layer("linear", weights.astype("f"), np.zeros(6, "f"))], np.zeros(0))
    teacher = NetworkPolicy("teacher", network, {"forms": {}, "policy": {"features": "map"}}, world)

    def labels(is_restored):
        batch = batch_on(world, 64, load_expert=lambda *_: teacher)
        batch.reset(seed=0)
        for _ in range(6):
            batch.step(batch.expert_action())
        if is_restored:
            batch.set_state(batch.get_state())
        return batch.expert_action().tolist()

    assert world.with_forms(teacher.forms).feature_form().remembers
    assert labels(True) == labels(False)


def test_a_task_with_no_baseline_says_which_policies_to_name():
    botyard.register("mine/Unscripted-v0", tug.TugWorld)
    try:
        with pytest.raises(BotyardError, match=r"no scripted baseline.*others= or opponents="):
            gym.make("mine/Unscripted-v0")
        gym.make("mine/Unscripted-v0", others="idle", opponents="idle").reset(seed=0)
    finally:
        del TASKS["mine/Unscripted-v0"], gym.registry["mine/Unscripted-v0"]


def test_one_number_is_the_idle_value_of_every_part_of_an_action():
    box = gym.spaces.Box(-1, 1, (2,))
    assert np.array_equal(ActionForm(box, tug.pull_exactly, idle=0).idle, [0, 0])
    with pytest.raises(BotyardError, match="idle must be an action of Box"):
        ActionForm(box, tug.pull_exactly, idle=[0, 0, 0])


def test_an_action_space_of_another_kind_is_refused():
    with pytest.raises(BotyardError, match="must be Discrete, MultiDiscrete or Box"):
        ActionForm(gym.spaces.MultiBinary(2), tug.pull_exactly, idle=0)
