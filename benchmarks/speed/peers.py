"""Time one peer environment on one core, and print one line of JSON for its best batch size.

Usage: python peers.py NAME SECONDS SIZE... `races.py` runs it in the peers' own venvs.
Peers are imported only when chosen, so any subset of them may be installed.
"""

import contextlib
import json
import os
import runpy
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module, metadata
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

# botyard is not installed beside the peers, so its timer is loaded by path.
TIMER = runpy.run_path(str(Path(__file__).resolve().parents[2] / "training/evaluation/timer.py"))
BANK, calls_per_second = TIMER["BANK"], TIMER["calls_per_second"]
ROLLOUT_STEPS = 8


@dataclass(frozen=True)
class Bench:
    """A ready workload. `step(i)` advances every env using action batch `i`."""

    package: str
    step: Callable[[int], object]
    agents: int = 1
    pixels: int = 0  # in one observation
    steps: int = 1  # in one call of `step`


def rng() -> Any:
    """Return a seeded generator. NumPy loads late, after the thread limits are set."""
    return import_module("numpy").random.default_rng(0)


def uniform(*shape: int, low: float = -1.0) -> Any:
    """Draw a bank of float32 action batches from [low, 1)."""
    return rng().uniform(low, 1.0, (BANK, *shape)).astype("float32")


def gym_single(package: str, env_id: str) -> Bench:
    import_module(package)  # registers its environments
    env = import_module("gymnasium").make(env_id)
    env.reset(seed=0)
    actions = rng().integers(env.action_space.n, size=BANK).tolist()

    def step(i: int) -> None:
        _, _, terminated, truncated, _ = env.step(actions[i])
        if terminated or truncated:
            env.reset()

    return Bench(package, step)


def envpool(env_id: str, envs: int, *, agents: int = 1) -> Bench:
    env = import_module("envpool").make_gymnasium(env_id, num_envs=envs, num_threads=1, seed=0)
    env.reset()
    actions = rng().integers(env.action_space.n, size=(BANK, envs), dtype="int32")
    return Bench("envpool", lambda i: env.step(actions[i]), agents)


def procgen(envs: int) -> Bench:
    """EnvPool's Procgen needs Qt 5's libraries, which Debian has as `libqt5gui5`."""
    return replace(envpool("MazeEasy-v0", envs), pixels=64 * 64)


def parallel(package: str, module: str, *, render: bool = False, **options: Any) -> Bench:
    """A PettingZoo parallel env."""
    mode = "rgb_array" if render else None
    env = import_module(module).parallel_env(render_mode=mode, **options)
    env.reset(seed=0)
    spaces = {agent: env.action_space(agent) for agent in env.agents}
    for seed, space in enumerate(spaces.values()):
        space.seed(seed)
    actions = [{agent: space.sample() for agent, space in spaces.items()} for _ in range(BANK)]

    def step(i: int) -> None:
        env.step(actions[i])
        if render:
            env.render()
        if not env.agents:
            env.reset()

    return Bench(package, step, len(env.agents))


def vmas(scenario: str, envs: int, **options: Any) -> Bench:
    env = import_module("vmas").make_env(scenario, envs, seed=0, **options)
    env.reset()
    bank = import_module("torch").from_numpy(uniform(env.n_agents, envs, 2))
    actions = [list(batch) for batch in bank]
    agents = sum(agent.name != "Ball" for agent in env.world.agents)
    return Bench("vmas", lambda i: env.step(actions[i]), agents)


def rollout_of(env: Any) -> Callable[[int], None]:
    """Return a call that plays on with a TorchRL env, by its own `rollout` and random actions."""
    seen = env.reset()

    def play(_: int) -> None:
        nonlocal seen
        steps = env.rollout(
            ROLLOUT_STEPS, auto_reset=False, tensordict=seen, break_when_any_done=False
        )
        seen = env.step_mdp(steps[..., -1]).clone()
        if seen["done"].any():
            seen = env.maybe_reset(seen)

    return play


def vmas_torchrl(scenario: str, envs: int, **options: Any) -> Bench:
    env = import_module("torchrl.envs").VmasEnv(scenario, num_envs=envs, seed=0, **options)
    return Bench("vmas", rollout_of(env), env.n_agents, steps=ROLLOUT_STEPS)


def vmas_swarm(agents: int, envs: int, make: Callable[..., Bench] = vmas) -> Bench:
    half = round((agents / 10) ** 0.5, 2)  # the same density at every head count
    return make("navigation", envs, n_agents=agents, world_spawning_x=half, world_spawning_y=half)


def vmas_football(side: int, envs: int, make: Callable[..., Bench] = vmas) -> Bench:
    return make("football", envs, n_blue_agents=side, n_red_agents=side, ai_red_agents=False)


def irsim(robots: int, beams: int, walls: int) -> Bench:
    """An 8 m box holding `walls` 1 m walls, joined in one polyline (cheapest for the peer)."""
    draw, path = rng(), [[4, 4]]
    while len(path) <= walls:
        dx, dy = [(1, 0), (0, 1), (-1, 0), (0, -1)][draw.integers(4)]
        x, y = path[-1][0] + dx, path[-1][1] + dy
        if 0 <= x <= 8 and 0 <= y <= 8:
            path.append([x, y])
    lines = [[[0, 0], [8, 0], [8, 8], [0, 8], [0, 0]]] + ([path] if walls else [])
    lidar = {"name": "lidar2d", "range_max": 4, "angle_range": 6.2832, "number": beams}
    world = {
        "world": {"width": 8, "height": 8, "collision_mode": "unobstructed"},
        "robot": [
            {
                "kinematics": {"name": "diff"},
                "shape": {"name": "circle", "radius": 0.2},
                "state": [3.5 + k % 4, 3.5 + k // 4, 0],
                "sensors": [lidar],
            }
            for k in range(robots)
        ],
        "obstacle": [
            {"shape": {"name": "linestring", "vertices": line}, "state": [0, 0, 0]}
            for line in lines
        ],
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "world.yaml")
        file.write_text(json.dumps(world))  # JSON is valid YAML
        env = import_module("irsim").make(str(file), headless=True, log_level="ERROR", seed=0)
    actions, ids = uniform(robots, 2).tolist(), list(range(robots))

    def step(i: int) -> None:
        if i == 0:
            env.reset()
        env.step(actions[i], action_id=ids)
        for robot in ids:
            env.get_lidar_scan(robot)

    return Bench("ir-sim", step, robots)


def jax_step(
    reset: Callable[[Any], Any], advance: Callable[[Any, Any], Any], actions: Any
) -> Callable[[int], None]:
    """Jit and vmap a pure env. Its carry must hold the observation, or XLA would drop it."""
    jax = import_module("jax")
    bank = [jax.device_put(batch) for batch in actions]
    carry = jax.jit(jax.vmap(reset))(jax.random.split(jax.random.PRNGKey(0), actions.shape[1]))
    compiled = jax.jit(jax.vmap(advance))

    def step(i: int) -> None:
        nonlocal carry
        carry = jax.block_until_ready(compiled(carry, bank[i]))

    return step


def xminigrid(env_id: str, envs: int) -> Bench:
    env, params = import_module("xminigrid").make(env_id)
    env = import_module("xminigrid.wrappers").GymAutoResetWrapper(env)
    actions = rng().integers(env.num_actions(params), size=(BANK, envs), dtype="int32")
    step = jax_step(partial(env.reset, params), partial(env.step, params), actions)
    return Bench("xminigrid", step)


def jaxmarl(env_id: str, envs: int, **options: Any) -> Bench:
    """Uses `step_env`, which skips the reset that `step` computes on every call."""
    env = import_module("jaxmarl").make(env_id, **options)
    key = import_module("jax").random.PRNGKey(0)
    space, agents = env.action_space(env.agents[0]), len(env.agents)
    if hasattr(space, "n"):
        actions = rng().integers(space.n, size=(BANK, envs, agents), dtype="int32")
    else:
        actions = uniform(envs, agents, *space.shape)

    def advance(carry: Any, action: Any) -> Any:
        return env.step_env(key, carry[1], dict(zip(env.agents, action, strict=True)))[:4]

    step = jax_step(env.reset, advance, actions)
    return Bench("jaxmarl", step, agents)


def ocean(game: str) -> Any:
    """Load the C module of one of PufferLib's games. The wheel has no Python wrapper for it."""
    folder = metadata.distribution("pufferlib").locate_file(f"pufferlib/ocean/{game}")
    spec, usual_flags = PathFinder.find_spec(f"cy_{game}", [str(folder)]), sys.getdlopenflags()
    # The module exports a `step`, and so does glibc. Without this flag it calls glibc's.
    sys.setdlopenflags(usual_flags | os.RTLD_DEEPBIND)
    try:
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
    finally:
        sys.setdlopenflags(usual_flags)
    return module


class OceanBuffers:
    """The arrays that a PufferLib game reads and writes in place, with a row for each agent."""

    def __init__(self, rows: int, obs_shape: tuple[int, ...], obs_dtype: str) -> None:
        zeros = import_module("numpy").zeros
        self.obs, self.actions = zeros((rows, *obs_shape), obs_dtype), zeros(rows, "int32")
        self.arrays = self.obs, self.actions, zeros(rows, "float32"), zeros(rows, "uint8")

    def stepper(self, env: Any, choices: int) -> Callable[[int], None]:
        """The closure keeps the arrays alive, since the game holds only their addresses."""
        bank = rng().integers(choices, size=(BANK, len(self.actions)), dtype="int32")

        def step(i: int) -> None:
            self.actions[:] = bank[i]
            env.step()

        env.reset()
        pictures = set()
        for i in range(3):
            step(i)
            pictures.add(self.obs.tobytes())
        if len(pictures) == 1:
            sys.exit("PufferLib's env does not move, so its time would mean nothing")
        return step


def puffer_snake(envs: int) -> Bench:
    width, height, snakes, food, vision, longest = 640, 360, 256, 4096, 5, 1024
    leaves_corpses, rewards = True, (0.1, 0.1, -1.0)  # for food, a corpse and death
    window = 2 * vision + 1
    buffers = OceanBuffers(envs * snakes, (window, window), "int8")
    boards = ([value] * envs for value in (width, height, snakes, food))
    env = ocean("snake").CySnake(
        *buffers.arrays, *boards, vision, longest, leaves_corpses, *rewards
    )
    return Bench("pufferlib", buffers.stepper(env, 4), snakes)


def puffer_rware(envs: int) -> Bench:
    pixels, small_map, robots, requests, square_pixels, human_seat = (1280, 704), 2, 8, 8, 64, 0
    buffers = OceanBuffers(envs * robots, (27,), "float32")
    env = ocean("rware").CyRware(
        *buffers.arrays, envs, *pixels, small_map, robots, requests, square_pixels, human_seat
    )
    return Bench("pufferlib", buffers.stepper(env, 5), robots)


def memcpy(kib: int) -> Bench:
    """One "env" is one KiB, so the printed rate is in KiB copied per second."""
    numpy = import_module("numpy")
    source, target = numpy.ones((2, kib * 1024), "uint8")
    return Bench("numpy", lambda _: numpy.copyto(target, source))


SPREAD = "mpe2.simple_spread_v4"

SINGLE: dict[str, Callable[[], Bench]] = {
    "frozenlake": partial(gym_single, "gymnasium", "FrozenLake-v1"),
    "minigrid-empty": partial(gym_single, "minigrid", "MiniGrid-Empty-8x8-v0"),
    "mpe2-10": partial(parallel, "mpe2", SPREAD, N=10),
    "mpe2-3-render": partial(parallel, "mpe2", SPREAD, render=True),
    "irsim-maze-64": partial(irsim, 1, 64, 64),
}
BATCHED: dict[str, Callable[[int], Bench]] = {
    "envpool-frozenlake": partial(envpool, "FrozenLake-v1"),
    "envpool-procgen": procgen,
    "envpool-football-11": partial(envpool, "gfootball/11_vs_11_stochastic-v1", agents=22),
    "xminigrid-empty": partial(xminigrid, "MiniGrid-Empty-8x8"),
    "vmas-swarm-10": partial(vmas_swarm, 10),
    "vmas-football-5": partial(vmas_football, 5),
    "vmas-football-20": partial(vmas_football, 20),
    "vmas-torchrl-swarm-10": partial(vmas_swarm, 10, make=vmas_torchrl),
    "vmas-torchrl-football-3": partial(vmas_football, 3, make=vmas_torchrl),
    "jaxmarl-spread-10": partial(jaxmarl, "MPE_simple_spread_v3", num_agents=10, num_landmarks=10),
    "jaxnav-64": partial(jaxmarl, "jaxnav", num_agents=1, lidar_num_beams=64),
    "puffer-snake": puffer_snake,
    "puffer-rware": puffer_rware,
    "memcpy": memcpy,
}


def measure(name: str, envs: int, seconds: float) -> dict[str, Any]:
    bench = SINGLE[name]() if name in SINGLE else BATCHED[name](envs)
    rate = calls_per_second(bench.step, seconds) * envs * bench.steps
    return {
        "version": f"{bench.package} {metadata.version(bench.package)}",
        "envs": envs,
        "steps": rate,
        "agent-steps": rate * bench.agents,
        "pixels": rate * bench.pixels,
    }


def main(name: str, seconds: str, *sizes: str) -> None:
    for library in ("OMP", "MKL", "OPENBLAS", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ.update(JAX_PLATFORMS="cpu", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    with contextlib.redirect_stdout(sys.stderr):  # several peers print banners
        results = [measure(name, int(size), float(seconds)) for size in sizes]
    print(json.dumps(max(results, key=lambda result: result["steps"])))


if __name__ == "__main__":
    main(*sys.argv[1:])
