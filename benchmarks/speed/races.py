"""The tables that set our workloads beside those of other libraries."""

import json
import re
from pathlib import Path

from workspace import TORCH, prepare_venv

from ..tables import row, table
from . import workloads
from .timing import PAGE, WORLDS, isolated, output_of, pinned, with_ratio

# The peers' requirements clash, so they live apart.
VENVS = {
    "plain": ["minigrid", "envpool", "mpe2", "ir-sim"],
    "torch": [TORCH, "vmas", "torchrl"],
    "jax": ["jax", "xminigrid"],
    "jaxmarl": ["jaxmarl"],
    "puffer": ["--no-deps", "pufferlib==2.0.2", "numpy<2"],  # only its C envs
}
#: Each peer's venv, and the batch sizes that it may choose from.
PEERS = {
    "frozenlake": ("plain", [1]),
    "minigrid-empty": ("plain", [1]),
    "mpe2-10": ("plain", [1]),
    "mpe2-3-render": ("plain", [1]),
    "irsim-maze-64": ("plain", [1]),
    "envpool-frozenlake": ("plain", [256, 1024, 4096]),
    "envpool-procgen": ("plain", [16, 64, 256]),
    "envpool-football-11": ("plain", [2]),
    "memcpy": ("plain", [16384]),  # KiB
    "vmas-swarm-10": ("torch", [2048, 8192, 16384]),
    "vmas-football-5": ("torch", [2048, 8192, 16384]),
    "vmas-football-20": ("torch", [256, 1024, 2048]),
    "vmas-torchrl-swarm-10": ("torch", [1024, 4096, 8192]),
    "vmas-torchrl-football-3": ("torch", [1024, 4096, 8192]),
    "xminigrid-empty": ("jax", [256, 1024, 4096]),
    "jaxmarl-spread-10": ("jaxmarl", [256, 1024, 4096]),
    "jaxnav-64": ("jaxmarl", [64, 256, 1024]),
    "puffer-snake": ("puffer", [1, 4, 16]),
    "puffer-rware": ("puffer", [32, 128, 512]),
}
#: Our batch sizes, by how an id begins.
SIZES = {
    ("Wumpus", "NanoBot"): [512, 1024, 2048],
    "Swarm": [32, 128, 512],
    "Maze": [64, 128, 256],
    "Rollerslam": [8, 32, 128],
}
AGENTS = "agent-steps"


def our_rates(job, env_id, api, options, sizes=None):
    if api in ("single", "parallel", "render"):
        sizes = [1]
    sizes = sizes or next(sizes for start, sizes in SIZES.items() if env_id.startswith(start))
    return isolated(workloads.rates, env_id, api, job.size(sizes, [4]), options, job.seconds)


def peer_rates(job, peer, sizes=None):
    venv, usual = PEERS[peer]
    python, script = (
        prepare_venv(job.peers / venv, VENVS[venv]),
        Path(__file__).with_name("peers.py"),
    )
    with pinned():
        output = output_of(python, script, peer, job.seconds, *job.size(sizes or usual, usual[:1]))
    return json.loads(output.splitlines()[-1])


def sized(name, rates):
    return name + f" × {rates['envs']:,}" * (rates["envs"] > 1)


def race(job, env_id, api, peer=None, unit="steps", sizes=None, least=None, **options):
    """The two take turns twice, so that a busy spell hits both. Each keeps its best.

    With no peer, the rival is the same batch with random actions.
    """

    def rival(sizes=None):
        if peer:
            return peer_rates(job, peer, sizes)
        return our_rates(job, env_id, "batch", options, sizes)

    us, them = our_rates(job, env_id, api, options, sizes), rival()
    again = our_rates(job, env_id, api, options, [us["envs"]]), rival([them["envs"]])
    us, them = (max(turns, key=lambda rates: rates[unit]) for turns in zip((us, them), again))
    notes = [f"{name}={value}" for name, value in options.items()] + [unit] * (unit == AGENTS)
    name = ", ".join([f"`{env_id}`", sized(api, us), *notes])
    beside = sized(f"`{peer}` ({them['version']})" if peer else "random actions", them)
    cells = f"{name} | {us[unit]:,.0f} | {beside} | {them[unit]:,.0f}"
    yield from with_ratio(cells, us[unit] / them[unit], least)


STEPPING = [
    row("Wumpus-v0", "single", "frozenlake", least=2),
    row("Wumpus-v0", "batch", "puffer-snake", unit=AGENTS, least=2),
    row("Wumpus-v0", "batch", "puffer-rware", unit=AGENTS, least=1.25, observation="percepts"),
    row("Wumpus-v0", "vector", "xminigrid-empty"),
    row("Wumpus-v0", "vector", "envpool-frozenlake", observation="percepts"),
    row("NanoBotDrive-v0", "batch", "jaxnav-64", least=100),
    row("SwarmWander-v0", "batch", "vmas-swarm-10", unit=AGENTS),
    row("SwarmWander-v0", "batch", "jaxmarl-spread-10", unit=AGENTS),
    row("SwarmWander-v0", "parallel", "mpe2-10", unit=AGENTS),
    row("Maze-v0", "vector", "jaxnav-64"),
    row("Maze-v0", "single", "irsim-maze-64"),
    row("Rollerslam-v0", "batch", "vmas-football-20", unit=AGENTS),
    row("Rollerslam-v0", "batch", "vmas-football-5", unit=AGENTS, team_size=5),
    row("Rollerslam-v0", "single", "envpool-football-11"),
]
PLANS = {"peer": "minigrid-empty", "unit": AGENTS}  # a baseline that does more than react
BASELINES = [
    row("SwarmWander-v0", "wander"),
    row("SwarmAggregate-v0", "beeclust"),
    row("Maze-v0", "wall-follower"),
    row("Rollerslam-v0", "chase"),
    row("Wumpus-v0", "nanobot", **PLANS),
    row("Wumpus-v0", "bayes", **PLANS),
    row("SwarmStreet-v0", "street", **PLANS),
    row("Maze-v0", "explorer", **PLANS),
    row("MazeTiles-v0", "explorer", **PLANS),
    row("Rollerslam-v0", "team", **PLANS),
]
# Pictures are large, so fewer of them fit in the processor's cache.
PICTURES = [
    row("Wumpus-v0", "pixels", sizes=[64, 256, 1024], least=5),
    row("SwarmWander-v0", "pixels", sizes=[8, 32, 128], least=5),
    row("Maze-v0", "pixels", sizes=[16, 64, 256]),
    row("Maze-v0", "images", sizes=[16, 64, 256], least=1.5),
    row("Rollerslam-v0", "pixels", sizes=[1, 4, 16], least=5),
]
COLUMNS = "Ours | Beside | Theirs | Ratio"


@table(f"Steps a second | {COLUMNS}", STEPPING, PAGE)
def peers(job, env_id, api, peer, **settings):
    return race(job, env_id, api, peer, **settings)


@table(f"Frames a second | {COLUMNS}", [*map(row, WORLDS)], PAGE)
def frames(job, env_id):
    return race(job, env_id, "render", "mpe2-3-render")


@table(f"A baseline with its env, in steps a second | {COLUMNS}", BASELINES, PAGE)
def baselines(job, env_id, baseline, **settings):
    return race(job, env_id, baseline, **settings)


@table(f"Pixels a second | {COLUMNS}", PICTURES, PAGE)
def pixels(job, env_id, form, **settings):
    return race(job, env_id, "batch", "envpool-procgen", "pixels", observation=form, **settings)


@table("Observations written | GB/s | `memcpy` of 16 MiB, GB/s | Ratio", [*map(row, WORLDS)], PAGE)
def bandwidth(job, env_id):
    ours, limit = our_rates(job, env_id, "batch", {}), peer_rates(job, "memcpy")["steps"] * 1024
    cells = f"`{env_id}`, {sized('batch', ours)} | {ours['bytes'] / 1e9:.1f} | {limit / 1e9:.1f}"
    return with_ratio(cells, ours["bytes"] / limit)


def draw_chart(lines, path):
    """Draw the lines of `peers` as bars."""
    from matplotlib.figure import Figure

    labels, ratios = [], []
    for line in lines:
        name, _, beside, _, ratio = line.strip("| ").split(" | ")
        ours = re.sub(r"`| × \d+(,\d{3})*|, agent-steps", "", name)
        labels.append(f"{ours}  vs  {beside.split('`')[1]}")
        ratios.append(float(re.sub("[,×]", "", ratio)))
    figure = Figure(figsize=(9, 0.36 * len(lines) + 1.1), layout="constrained")
    axes, places = figure.subplots(), range(len(lines))
    axes.barh(places, [ratio - 1 for ratio in ratios], 0.6, left=1, color="#4c8bd9")
    for place, ratio in zip(places, ratios):
        axes.text(1.1 * max(ratio, 1), place, f"{ratio:.1f}×", va="center")
    axes.set(xscale="log", xlim=(min(1, *ratios), 3 * max(ratios)))
    axes.set_xlabel("times as fast as the peer, on one core")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
