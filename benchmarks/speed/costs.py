"""The tables that set botyard beside itself: what an option, a start or a larger world costs."""

import json
import sys
import tempfile
import time
from pathlib import Path

from ..tables import row, table
from . import workloads
from .timing import PAGE, WORLDS, isolated, output_of, pinned, with_ratio

#: For each world: a batch size, and a range so narrow that every draw is the same work.
CONTROLLED = {
    "Wumpus-v0": (1024, {"trap_probability": [0.199, 0.201]}),
    "SwarmWander-v0": (128, {"width": [999, 1001]}),
    "Maze-v0": (128, {"lidar_range": [0.5, 0.501]}),
    "Rollerslam-v0": (32, {"drag": [0.399, 0.401]}),
}
CONTROLS = [
    row(env_id, option, size=size, value=value, most=most)
    for env_id, (size, ranges) in CONTROLLED.items()
    for option, value, most in (
        ("state", None, 1),
        ("num_levels", 200, 1.1),
        ("ranges", ranges, 1.2 if env_id == "Wumpus-v0" else 1.1),
        ("observation", "features", None),
        ("action_repeat", 4, None),
    )
]


@table("One call on a whole batch | Its time, µs | A plain step, µs | Ratio", CONTROLS, PAGE)
def controls(job, env_id, option, size, value, most):
    size, options = job.size(size), None if option == "state" else {option: value}
    taken, plain = isolated(workloads.beside_a_plain_step, env_id, size, options, job.seconds)
    call = f"a step with `{option}={json.dumps(value)}`" if options else "`state()`"
    cells = f"`{env_id}` × {size:,}, {call} | {taken * 1e6:,.1f} | {plain * 1e6:,.1f}"
    return with_ratio(cells, taken / plain, most=most)


THREADS = [
    row("Wumpus-v0", size=16384),
    row("SwarmWander-v0", size=4096),
    row("Maze-v0", size=2048),
    row("Rollerslam-v0", size=256),
    row("Rollerslam3v3-v0", size=4096, least=1.7, opponents="team"),
]


@table("Env-steps a second, by the wall clock | `threads=2` | `threads=1` | Ratio", THREADS, PAGE)
def threads(job, env_id, size, least=None, **options):
    size = job.size(size, small=64)
    one, two = isolated(workloads.one_and_two_threads, env_id, size, options, job.seconds, cores=2)
    notes = "".join(f", {name}={value}" for name, value in options.items())
    cells = f"`{env_id}`, batch of {size:,}{notes} | {two:,.0f} | {one:,.0f}"
    return with_ratio(cells, two / one, least)


TRIVIAL = """import gymnasium, numba
@numba.njit(cache=True)
def kernel(number): return number + 1
kernel(1)"""
FIRST_STEP = """import botyard, gymnasium
env = gymnasium.make("botyard/{}"); env.reset(); env.step(env.action_space.sample())"""


def seconds_to_run(script):
    """Run a script with a cache of its own beside it, and with bytecode, as an install has."""
    with pinned(NUMBA_CACHE_DIR=str(script.with_suffix("")), PYTHONDONTWRITEBYTECODE=""):
        start = time.perf_counter()
        output_of(sys.executable, script)
        return time.perf_counter() - start


@table(
    "From `python` to the first step of `gym.make` | Seconds | The trivial script, warm | Ratio",
    [*map(row, WORLDS)],
    PAGE,
)
def starts(job, env_id):
    with tempfile.TemporaryDirectory() as folder:
        scripts = Path(folder, "trivial.py"), Path(folder, "ours.py")
        for script, code in zip(scripts, (TRIVIAL, FIRST_STEP.format(env_id))):
            script.write_text(code, encoding="utf-8")
        cold = seconds_to_run(scripts[1])
        turns = [[*map(seconds_to_run, scripts)] for _ in range(job.size(6, small=2))]
    trivial, warm = map(min, zip(*turns))
    for kind, taken, most in (("warm", warm, 1.5), ("cold", cold, 30)):
        cells = f"`{env_id}`, {kind} | {taken:.2f} | {trivial:.2f}"
        yield from with_ratio(cells, taken / trivial, most=most)


def grow(job, env_id, what, envs, large, factor=10, usual=None, most=None):
    """Compare a usual batch with one that has `factor` times as much of something."""
    envs = job.size(envs, small=1)
    sides = (envs, usual or {}), (envs * factor if what == "envs" else envs, large)
    turns = [[isolated(workloads.cost, env_id, *s, job.seconds) for s in sides] for _ in range(2)]
    (usual_s, usual_bytes), (large_s, large_bytes) = map(min, zip(*turns))
    name = f"`{env_id}`, {envs:,} envs, more {what}"
    cells = f"{name}: time | {large_s * 1e3:.2f} ms | {usual_s * 1e3:.2f} ms"
    yield from with_ratio(cells, large_s / usual_s / factor, most=most)
    cells = f"{name}: memory | {large_bytes / 1e6:.1f} MB | {usual_bytes / 1e6:.1f} MB"
    yield from with_ratio(cells, large_bytes / usual_bytes / factor, most=1.1)


def swarm(robots):
    """Ten robots to the square metre."""
    side = round(1000 * (robots / 10) ** 0.5)
    return {"robots": robots, "width": side, "height": side}


LARGE_CAVE = {"size": 32, "traps": 31, "wumpuses": 41}
TENFOLD = [
    row("Wumpus-v0", "envs", envs=1024, large={}),
    row("SwarmWander-v0", "envs", envs=256, large={}),
    row("Maze-v0", "envs", envs=256, large={}),
    row("Rollerslam-v0", "envs", envs=256, large={}),
    row("Wumpus-v0", "fields", envs=1024, large=LARGE_CAVE, factor=10.24),
    row("SwarmWander-v0", "robots", envs=256, large=swarm(100)),
    row("Maze-v0", "tiles", envs=256, large={"width": 26, "height": 25}, factor=650 / 64),
]
LARGEST = [
    row(
        "SwarmWander-v0",
        "robots",
        envs=1,
        usual=swarm(100),
        large=swarm(10_000),
        factor=100,
        most=2,
    ),
    row("Maze-v0", "tiles", envs=256, large={"size": 32}, factor=16, most=2 / 16),
]


@table("At ten times the size, for each unit | Large | Usual | Ratio", TENFOLD, PAGE)
def scale(job, env_id, what, **settings):
    return grow(job, env_id, what, **settings)


@table("In a far larger world, for each unit | Large | Usual | Ratio", LARGEST)
def largest(job, env_id, what, **settings):
    return grow(job, env_id, what, **settings)


@table(
    "The process's memory in a long run | At the end, MB | After a tenth, MB | Ratio",
    [row(env_id, api) for env_id in WORLDS for api in ("vector", "render")],
    PAGE,
)
def memory(job, env_id, api):
    steps, unit = (10_000, "frames") if api == "render" else (10_000_000, "agent-steps")
    steps = job.size(steps, small=steps // 1000)
    early, late = isolated(workloads.growth, env_id, api, steps)
    cells = f"`{env_id}`, {steps:,} {unit} | {late / 1e6:.0f} | {early / 1e6:.0f}"
    return with_ratio(cells, late / early, most=1.05)


@table("A frame | 3-D, ms | Flat, ms | Ratio", [row("SwarmWander-v0"), row("SwarmStreet-v0")])
def views(job, env_id):
    deep, flat = (
        isolated(workloads.frame_seconds, env_id, view, job.size(400)) for view in ("3d", "flat")
    )
    return with_ratio(f"`{env_id}` | {deep * 1e3:.2f} | {flat * 1e3:.2f}", deep / flat, most=5)
