import copy
import numbers
import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pettingzoo
import pytest
from driving import draw_actions, same
from gymnasium import spaces
from pettingzoo import test as official

import botyard
from botyard import BotyardError

MAKERS = (botyard.parallel_env, botyard.aec_env)

# Advice from the official tests that does not apply, since SB3 takes MultiDiscrete.
pytestmark = pytest.mark.filterwarnings("ignore:Action space for each agent probably")


def test_api(env_id):
    official.api_test(botyard.aec_env(env_id, max_cycles=40), num_cycles=50)


def test_parallel_api(env_id):
    official.parallel_api_test(botyard.parallel_env(env_id), num_cycles=100)


def test_seeds(env_id):
    official.seed_test(partial(botyard.aec_env, env_id), num_cycles=10)
    official.parallel_seed_test(partial(botyard.parallel_env, env_id), num_cycles=2)


def test_render(env_id):
    official.render_test(partial(botyard.aec_env, env_id))


def test_max_cycles(env_id):
    """The official test plays at random and needs its agents to last, so find a seed that does."""

    def seeded(make, seed, **options):
        env = make(env_id, **options)
        env.reset = partial(env.reset, seed=seed)
        for agent in env.possible_agents:
            env.action_space(agent).seed(seed)
        return env

    def everyone_lasts(seed):
        env = seeded(botyard.parallel_env, seed)
        env.reset()
        for _ in range(5):
            env.step({agent: env.action_space(agent).sample() for agent in env.agents})
        return env.agents == env.possible_agents

    seed = next(filter(everyone_lasts, range(50)))
    parallel, turns = (partial(seeded, make, seed) for make in MAKERS)
    official.max_cycles_test(SimpleNamespace(env=turns, parallel_env=parallel))


@pytest.mark.parametrize("make", MAKERS)
def test_names_spaces_and_the_global_state(env_id, make):
    env = make(env_id)
    env.reset(seed=0)
    for agent in env.possible_agents:
        assert re.fullmatch(r"[a-z]+_\d+", agent)
        assert env.observation_space(agent) is env.observation_space(agent)
        assert env.action_space(agent) is env.action_space(agent)
    assert env.state_space is env.state_space
    assert env.state() in env.state_space


def test_infos_are_numeric_with_the_same_keys_from_reset_on(env_id):
    env = botyard.parallel_env(env_id, max_cycles=30)
    _, infos = env.reset(seed=0)
    space, keys = env.action_space(env.agents[0]), infos[env.agents[0]].keys()
    assert ("action_mask" in keys) == isinstance(space, spaces.Discrete)
    for actions in draw_actions(space, 30, len(env.agents)):
        for info in infos.values():
            assert info.keys() == keys
            assert all(isinstance(info[key], numbers.Real) for key in keys - {"action_mask"})
            assert "action_mask" not in keys or info["action_mask"].dtype == np.int8
        assert env.state() in env.state_space
        if env.agents:
            infos = env.step(dict(zip(env.agents, actions)))[-1]
    assert not env.agents


def test_taking_turns_gives_the_same_game_as_acting_at_once(env_id):
    for seed in range(4):
        parallel, turns = (make(env_id, max_cycles=40) for make in MAKERS)
        parallel.reset(seed=seed), turns.reset(seed=seed)
        agents = parallel.possible_agents
        plan = draw_actions(parallel.action_space(agents[0]), 40, len(agents), seed=seed)
        expected = dict.fromkeys(agents, 0.0)
        for actions in plan:
            if parallel.agents:
                for agent, reward in parallel.step(dict(zip(agents, actions)))[1].items():
                    expected[agent] += reward
        earned, moves = dict.fromkeys(agents, 0.0), dict.fromkeys(agents, 0)
        for agent in turns.agent_iter():
            _, reward, terminated, truncated, _ = turns.last()
            earned[agent] += reward
            is_out = terminated or truncated
            turns.step(None if is_out else plan[moves[agent], agents.index(agent)])
            moves[agent] += 1
        assert earned == pytest.approx(expected)
        assert np.array_equal(turns.state(), parallel.state())


def test_a_copy_of_a_parallel_env_continues_identically(env_id):
    env = botyard.parallel_env(env_id)
    env.reset(seed=1)
    actions = dict(zip(env.agents, draw_actions(env.action_space(env.agents[0]), len(env.agents))))
    env.step(actions)
    twin, state = copy.deepcopy(env), env.get_state()
    expected = env.step(actions)
    assert same(expected, twin.step(actions))
    env.set_state(state)
    assert same(expected, env.step(actions))


def test_an_aec_state_holds_at_any_turn(env_id):
    env, twin = (botyard.aec_env(env_id, max_cycles=3) for _ in range(2))
    env.reset(seed=2)
    for turn, agent in enumerate(env.agent_iter()):
        twin.reset(seed=0)
        twin.set_state(env.get_state())
        assert (twin.agents, twin.agent_selection) == (env.agents, agent)
        assert same(twin.last(), env.last())
        is_out = env.terminations[agent] or env.truncations[agent]
        action = None if is_out else draw_actions(env.action_space(agent), 1, seed=turn)[0]
        env.step(action), twin.step(action)
        assert (twin.rewards, twin.get_state().world) == (env.rewards, env.get_state().world)
    twin.set_state(env.get_state())
    assert twin.agents == []


def test_a_missing_unknown_or_bad_action_names_the_agent(env_id):
    env = botyard.parallel_env(env_id)
    env.reset(seed=0)
    last, state = env.agents[-1], env.get_state()
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}
    with pytest.raises(BotyardError, match=f"{last}: action.* must be .*, not nan"):
        env.step(actions | {last: actions[last] * np.nan})
    with pytest.raises(BotyardError, match="unknown agent 'ghost_0'"):
        env.step(actions | {"ghost_0": actions[last]})
    with pytest.raises(BotyardError, match=f"{last} is in the game, but has no action"):
        env.step({agent: actions[agent] for agent in env.agents[:-1]})
    assert env.get_state() == state


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_ids_are_in_pettingzoos_registry(env_id):
    assert isinstance(pettingzoo.make("parallel", env_id), pettingzoo.ParallelEnv)
    assert pettingzoo.make("aec", env_id, max_cycles=9).max_cycles == 9


TRAINER_OPTIONS = {"keep_agents": True, "mask_in_observation": True}
CRAMPED_ARENA = {"env_id": "WumpusArena-v0", "size": 4, "max_cycles": 30}


@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize(
    "task",
    [CRAMPED_ARENA, {"env_id": "SwarmWander-v0", "actions": "flat", "max_cycles": 5}],
    ids=lambda task: task["env_id"],
)
def test_the_options_for_trainers_pass_the_api_tests(task):
    official.api_test(botyard.aec_env(**task, **TRAINER_OPTIONS), num_cycles=50)
    official.parallel_api_test(botyard.parallel_env(**task, **TRAINER_OPTIONS), num_cycles=50)


def test_a_loaded_wumpus_policy_takes_an_observation_that_holds_its_mask():
    class FirstAllowed:
        def predict(self, observation, action_masks=None, **_):
            assert np.array_equal(observation[0], seen["observation"])
            return action_masks.argmax(axis=1), None

    env = botyard.parallel_env(**CRAMPED_ARENA, **TRAINER_OPTIONS)
    seen = env.reset(seed=0)[0]["hunter_0"]
    seen["action_mask"][:] = np.arange(6) == 2
    assert botyard.load_policy(FirstAllowed, env).predict(seen)[0] == 2


def test_kept_wumpus_agents_play_the_same_game_and_leave_together():
    steps_with_one_out = 0
    for seed in range(12):
        plain = botyard.parallel_env(**CRAMPED_ARENA)
        kept, turns = (make(**CRAMPED_ARENA, **TRAINER_OPTIONS) for make in MAKERS)
        plain.reset(seed=seed), kept.reset(seed=seed), turns.reset(seed=seed)
        agents, plan = kept.possible_agents, draw_actions(kept.batch.action_space, 30, 3, seed=seed)
        moves, returns = iter(plan), dict.fromkeys(agents, 0.0)
        while plain.agents:
            assert kept.agents == agents
            steps_with_one_out += plain.agents != agents
            actions = dict(zip(agents, next(moves)))
            obs, rewards, terminations, _, infos = plain.step(actions)
            seen, paid, terminated, truncated, told = kept.step(actions)
            assert paid == dict.fromkeys(agents, 0.0) | rewards
            for agent in agents:
                is_out = terminations.get(agent, True)
                assert told[agent]["alive"] is not is_out
                assert terminated[agent] is (is_out and not plain.agents)
                assert (terminated[agent] or truncated[agent]) is (not plain.agents)
                assert seen[agent]["action_mask"].any()
                returns[agent] += paid[agent]
            for agent in obs:
                masked = {"observation": obs[agent], "action_mask": infos[agent]["action_mask"]}
                assert same(seen[agent], masked)
        assert kept.agents == []

        earned, actions = dict.fromkeys(agents, 0.0), iter(plan.ravel())
        for turn, agent in enumerate(turns.agent_iter()):
            seen, reward, terminated, truncated, info = turns.last()
            assert same(seen["action_mask"], info["action_mask"])
            earned[agent] += reward
            if terminated or truncated:
                assert all(turns.terminations[a] or turns.truncations[a] for a in turns.agents)
            else:
                assert (agent, turns.agents) == (agents[turn % 3], agents)
            turns.step(None if terminated or truncated else next(actions))
        assert earned == pytest.approx(returns)
        assert np.array_equal(turns.state(), plain.state())
    assert steps_with_one_out > 20


@pytest.mark.parametrize("make", MAKERS)
def test_a_swarms_mask_fits_an_observation_only_with_flat_actions(make):
    with pytest.raises(BotyardError, match="set actions='flat' too"):
        make("SwarmWander-v0", mask_in_observation=True)
    with pytest.raises(BotyardError, match="keep_agents must be True or False, not 'no'"):
        make("SwarmWander-v0", keep_agents="no")
