"""The tables of what an interface costs: TorchRL beside its peers, and the paths through Python."""

import sys
from functools import partial

import numpy as np

import botyard
from botyard.training.evaluation.speed import workload
from botyard.training.evaluation.timer import BANK, calls_per_second

from .. import ROOT
from ..tables import row, table
from .costs import swarm
from .peers import ROLLOUT_STEPS, rollout_of
from .races import AGENTS, COLUMNS, peer_rates, sized
from .timing import PAGE, isolated, with_ratio

WRAPPER = "PettingZooWrapper"


def rollout_rates(env_id, sizes, seconds):
    """Agent-steps a second, at the best of some batch sizes. With None, through PettingZoo."""
    from torchrl.envs import PettingZooWrapper

    results = []
    for size in sizes:
        if size is None:
            game = botyard.parallel_env(env_id)
            env = PettingZooWrapper(game, use_mask=True, return_state=True, seed=0)
        else:
            env = botyard.training.make_torchrl_env(env_id, size, seed=0)
        steps = ROLLOUT_STEPS * (size or 1) * sum(map(len, env.group_map.values()))
        results.append(
            {"envs": size or 1, AGENTS: calls_per_second(rollout_of(env), seconds) * steps}
        )
    return max(results, key=lambda rates: rates[AGENTS])


ROLLOUTS = [
    row("SwarmWander-v0", WRAPPER, least=100),
    row("SwarmWander-v0", "vmas-torchrl-swarm-10", least=2),
    row("Rollerslam3v3-v0", WRAPPER, least=100),
    row("Rollerslam3v3-v0", "vmas-torchrl-football-3", least=2),
    row("WumpusArena-v0", WRAPPER, least=100),
]


@table(f"A TorchRL rollout, in agent-steps a second | {COLUMNS}", ROLLOUTS, PAGE)
def trainers(job, env_id, peer, least):
    us = isolated(rollout_rates, env_id, job.size([256, 1024], [4]), job.seconds)
    if peer == WRAPPER:
        them, beside = isolated(rollout_rates, env_id, [None], job.seconds), f"`{WRAPPER}`"
    else:
        them = peer_rates(job, peer)
        beside = sized(f"`{peer}` ({them['version']})", them)
    cells = f"{sized(f'`{env_id}`', us)} | {us[AGENTS]:,.0f} | {beside} | {them[AGENTS]:,.0f}"
    return with_ratio(cells, us[AGENTS] / them[AGENTS], least)


def asking(policy, batch):
    """Return a call that plays a step of a policy, and of its env."""
    policy = botyard.load_policy(policy, batch)
    obs, memory = batch.reset(seed=0), policy.initial_state(range(batch.num_seats))
    return lambda _: batch.step(policy.predict(obs, memory)[0])


def percepts(env_id, pictures=()):
    batches = [botyard.make_batch(env_id) for _ in range(2)]
    action = np.zeros_like(batches[0].action_space.sample())

    class Agent:
        def act(self, percepts):
            for name in pictures:
                getattr(percepts, name)
            return action

    return map(asking, [Agent, lambda _: action], batches)


def uncompiled(env_id):
    sys.path.append(str(ROOT / "examples"))
    from new_behaviour import Alarm

    plain = type("Plain", (Alarm,), {"is_compiled": False})
    return [asking(behaviour, botyard.make_batch(env_id)) for behaviour in (plain, Alarm)]


def vec_env(env_id, size, reads_infos=False):
    env = botyard.training.make_vec_env(env_id, size, seed=0)
    env.reset()
    counts = getattr(env.action_space, "nvec", None)
    counts = env.action_space.n if counts is None else counts
    shape = (BANK, env.num_envs, *env.action_space.shape)
    bank = np.random.default_rng(0).integers(counts, size=shape)

    def step(index):
        infos = env.step(bank[index])[3]
        return infos[0] if reads_infos else None  # reading one makes all

    return step, workload("batch", env_id, size, {"opponents": "scripted"}).step


def aec(env_id, robots):
    env = botyard.aec_env(env_id, max_cycles=-1, **swarm(robots))
    env.reset(seed=0)
    action = env.action_space(env.agents[0]).sample()

    def play_round(_):
        for _ in range(robots):
            env.last()
            env.step(action)

    return play_round, workload("parallel", env_id, 1, {"max_cycles": -1, **swarm(robots)}).step


def seconds_of_each(make_calls, seconds):
    """Two calls take turns, and each keeps its best."""
    calls = list(make_calls())
    turns = [[calls_per_second(call, seconds / 4) for call in calls] for _ in range(4)]
    return 1 / np.max(turns, axis=0)


def path(name, env_id, make_calls, what, beside, most=None, **settings):
    calls = partial(make_calls, env_id, **settings)
    return row(name, env_id, calls=calls, what=what, beside=beside, most=most)


FUNCTION, BATCH, PARALLEL = "a function", "its batch", "`parallel_env`"
VEC_ENVS = {"Wumpus-v0": 1024, "SwarmWander-v0": 128, "Maze-v0": 128, "Rollerslam3v3-v0": 128}
PATHS = [
    path("percepts", "MazeCamera-v0", percepts, "`act(percepts)`", FUNCTION, most=2),
    path(
        "picture",
        "MazeCamera-v0",
        percepts,
        "`act(percepts)`, reading one picture",
        FUNCTION,
        pictures=["centre"],
    ),
    path("uncompiled", "SwarmWander-v0", uncompiled, "`is_compiled = False`", "the same, compiled"),
    *(
        path("vec-env", env_id, vec_env, f"`make_vec_env` × {size:,}", BATCH, most=2.5, size=size)
        for env_id, size in VEC_ENVS.items()
    ),
    *(
        path(
            "vec-env-infos",
            env_id,
            vec_env,
            f"`make_vec_env` × {size:,}, reading the infos",
            BATCH,
            size=size,
            reads_infos=True,
        )
        for env_id, size in VEC_ENVS.items()
    ),
    *(
        path(f"aec-{n}", "SwarmWander-v0", aec, f"`aec_env`, {n:,} robots", PARALLEL, robots=n)
        for n in (10, 1000)
    ),
]


@table("A step through Python | Its time, µs | Beside | Its time, µs | Ratio", PATHS, PAGE)
def paths(job, name, env_id, calls, what, beside, most):
    taken, other = isolated(seconds_of_each, calls, job.seconds)
    cells = f"`{env_id}`, {what} | {taken * 1e6:,.0f} | {beside} | {other * 1e6:,.0f}"
    return with_ratio(cells, taken / other, most=most)
