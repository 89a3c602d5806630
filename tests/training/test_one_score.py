"""One policy on one level has one score, by every route. A plain `gym.make` loop is the oracle."""

import random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from replays import final_metrics

import botyard
from botyard.policies.loading import policy_names
from botyard.registry import TASKS, find_task, short_id

EPISODES = 3
#: A world compiles once more for ranges and stages, so one id of each has them.
SIZES = {
    "Wumpus-v0": ("size", 6, 8, 12),
    "SwarmWander-v0": ("width", 1000, 1250, 1750),
    "MazeTiles-v0": ("size", 4, 5, 10),
    "RollerslamShoot-v0": ("scale", 0.5, 0.55, 0.8),
}
#: A float's has one value, since a wider one would be made as 512 worlds.
RANGES = {
    "Wumpus-v0": {"size": [6, 8], "wumpuses": [0, 3]},
    "SwarmWander-v0": {"width": [1250, 1250]},
    "MazeTiles-v0": {"size": [4, 5]},
    "RollerslamShoot-v0": {"scale": [0.5, 0.5], "control": ["fixed", "active"]},
}
#: It remembers in `self` and in a global, and draws from both global generators.
AGENT = """
import random
import numpy as np
plan = []
class Agent:
    def __init__(self):
        plan.clear()
        self.steps = 0
    def __call__(self, obs):
        self.steps += 1
        if not plan:
            plan.extend(random.randrange(len(ACTIONS)) for _ in range(np.random.randint(1, 4)))
        return np.array(ACTIONS[(plan.pop() + self.steps) % len(ACTIONS)])
ACTIONS = {}
"""
WRAPPERS = (lambda env: env, wrappers.RecordEpisodeStatistics, wrappers.OrderEnforcing)


class Batched:
    """An agent that plays all seats in one call, by their seeds."""

    def __init__(self, actions):
        self.actions = np.array(actions)

    def initial_state(self, seeds):
        return (np.array(seeds, np.uint64) % 1009,)

    def predict(self, obs, state, episode_start, deterministic):
        state[0][:] = state[0] * 17 % 1009
        chosen = self.actions[state[0] % len(self.actions)]
        return chosen if np.ndim(episode_start) else chosen[0], state


def draw_policy(rng, env_id, kind, folder):
    if kind in ("scripted", "pretrained", "random"):
        return kind if kind in policy_names(find_task(env_id)) else "random"
    space = botyard.make_batch(env_id).action_space
    space.seed(rng.randrange(1000))
    actions = [np.asarray(space.sample()).tolist() for _ in range(7)]
    if kind == "file":
        (folder / "class").mkdir()
        (folder / "class" / "agent.py").write_text(AGENT.format(actions))
        return folder / "class" / "agent.py"
    return Batched(actions) if kind == "batched" else lambda obs: np.array(random.choice(actions))


def stage_folder(env_id, folder, sizes):
    name = SIZES[short_id(env_id)][0]
    for index, size in enumerate(sizes):
        stage = botyard.level_stage(env_id, index, **{name: size})
        botyard.stages.write_stage(stage, folder / f"{index}.txt")
    return str(folder)


def draw_options(rng, env_id, variety, folder):
    is_cave = find_task(env_id).main_metric == "score" and "Maze" not in env_id
    options = {"others": "idle", "opponents": rng.choice(["idle", "random"])}
    options["max_episode_steps"] = rng.randint(20, 40) if is_cave else rng.randint(4, 8)
    if rng.random() < 0.4:
        options["action_repeat"] = rng.randint(2, 4)
    if rng.random() < 0.6:
        options |= {"start_level": rng.choice([0, 200]), "num_levels": rng.choice([2, 100, None])}
    if variety == "ranges":
        options["ranges"] = RANGES[short_id(env_id)]
    elif variety == "stages":
        options["stage"] = stage_folder(env_id, folder / "stages", SIZES[short_id(env_id)][1:])
    return options


def plain_loop(rng, env_id, policy, seeds, options):
    """Return each episode's last info, and its actions."""
    env = gym.make(env_id, disable_env_checker=rng.random() < 0.5, **options)
    env, played = rng.choice(WRAPPERS)(env), []
    player = botyard.load_policy(policy, env)
    for seed in seeds:
        obs, _ = env.reset(seed=seed)
        if rng.random() < 0.5:
            obs, _ = env.unwrapped.reset(seed=seed)
        state, actions, is_over = player.initial_state([seed]), [], False
        while not is_over:
            action, state = player.predict(obs, state, not actions, True)
            obs, _, terminated, truncated, info = env.step(action)
            actions.append(np.array(action))
            is_over = terminated or truncated
        played.append((info, np.array(actions)))
    return played


def draws():
    """Every id has two kinds of policy. One id of each world has more, under ranges and stages."""
    rng, own = random.Random(0), ["file", "function", "batched", "random"]
    for env_id in TASKS:
        yield env_id, rng.choice(["scripted", "pretrained"]), None
        yield env_id, rng.choice(own), None
    for env_id in SIZES:
        for variety in ("ranges", "stages")[: 1 if "Rollerslam" in env_id else 2]:
            for kind in ("scripted", "pretrained", rng.choice(own)):
                yield f"botyard/{env_id}", kind, variety
    yield from (("botyard/Wumpus-v0", "file", variety) for variety in (None, "ranges", "stages"))


@pytest.mark.filterwarnings("ignore:.*WARN")  # Gymnasium's checker has advice on spaces
@pytest.mark.parametrize(("task", "kind", "variety"), list(dict.fromkeys(draws())))
def test_every_route_gives_the_score_of_a_plain_loop(task, kind, variety, tmp_path, monkeypatch):
    rng = random.Random(f"{task} {kind} {variety}")
    policy, options = (
        draw_policy(rng, task, kind, tmp_path),
        draw_options(rng, task, variety, tmp_path),
    )
    if kind == "scripted":
        options |= botyard.load_policy(policy, task).forms
    if policy == "pretrained" and (repeat := options.get("action_repeat")):
        held = botyard.load_policy(policy, task).config.action_repeat
        if held > repeat and held % repeat:  # that would be refused
            options["action_repeat"] = held
        # Features that must see each tick of a repeated action can only be the env's.
        forms = botyard.load_policy(policy, gym.make(task, **options)).forms
        options |= {"features": forms["features"]} if forms.get("features") else {}
    seed, rows = rng.randrange(150), rng.randint(1, EPISODES)
    seeds = [options.get("start_level", 0) + seed + index for index in range(EPISODES)]
    infos, actions = zip(*plain_loop(rng, task, policy, seeds, options))

    report = botyard.evaluate(task, policy, EPISODES, seed, num_envs=rows, **options)
    expected = {name: [info[name] for info in infos] for name in report["values"]}
    assert report["values"] == expected

    (last,) = final_metrics(botyard.record(task, policy, 1, seed, **options))
    assert last == pytest.approx({name: values[0] for name, values in expected.items()}, rel=1e-5)

    if kind == "file" and task == "botyard/Wumpus-v0":  # each submission needs a process
        (grade,) = botyard.grade(policy.parent, task, EPISODES, seed, **options)["grades"]
        assert grade["score"]["mean"] == pytest.approx(np.mean(expected["score"]))

    pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    forms = botyard.make_batch(task).world.config.forms()
    dataset = botyard.training.collect(task, policy, EPISODES, seed, **forms | options)
    for index, episode in enumerate(dataset.iterate_episodes()):
        assert np.array_equal(episode.actions, actions[index])
        assert all(episode.infos[name][-1] == values[index] for name, values in expected.items())


def values_of(task, policy, seeds, **options):
    limit = 200 if task == "Wumpus-v0" else 40
    return botyard.evaluate(task, policy, seed=seeds, max_episode_steps=limit, **options)["values"]


@pytest.mark.parametrize("policy", ["scripted", "pretrained"])
@pytest.mark.parametrize("task", SIZES)
def test_a_range_of_one_value_is_that_value(task, policy):
    name, size, *_ = SIZES[task]
    ranged = values_of(task, policy, range(6), ranges={name: [size, size]})
    assert ranged == values_of(task, policy, range(6), **{name: size})


@pytest.mark.parametrize("policy", ["scripted", "pretrained"])
@pytest.mark.parametrize("task", [task for task in SIZES if "Rollerslam" not in task])
def test_a_stage_that_is_not_played_changes_nothing(task, policy, tmp_path):
    _, small, _, large = SIZES[task]
    folder, seeds = stage_folder(task, tmp_path, [small, large]), range(0, 12, 2)
    alone = values_of(task, policy, seeds, stage=tmp_path / "0.txt")
    assert values_of(task, policy, seeds, stage=folder) == alone
