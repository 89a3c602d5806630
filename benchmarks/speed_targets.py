"""What `speed.py` measures. Its targets are shown on the terminal, and never in the docs."""

from typing import NamedTuple

AGENTS, PIXELS = "agent_steps_per_s", "pixels_per_s"

# The batch sizes that each side may choose from.
PEER_SIZES = {
    "xminigrid-empty": [256, 1024, 4096],
    "envpool-frozenlake": [256, 1024, 4096],
    "envpool-procgen": [16, 64, 256],
    "envpool-football-11": [2],
    "vmas-swarm-10": [2048, 8192, 16384],
    "vmas-football-5": [2048, 8192, 16384],
    "vmas-football-20": [256, 1024, 2048],
    "jaxmarl-spread-10": [256, 1024, 4096],
    "jaxnav-64": [64, 256, 1024],
    "puffer-snake": [1, 4, 16],
    "puffer-rware": [32, 128, 512],
    "memcpy": [16384],  # KiB
}
CAVES, ARENAS, MAZES, RINKS = [512, 1024, 2048], [32, 128, 512], [64, 128, 256], [8, 32, 128]
SIZES = {"Wumpus": CAVES, "Swarm": ARENAS, "Maze": MAZES, "Rollerslam": RINKS}
SIZES["NanoBot"] = CAVES


class Race(NamedTuple):
    """One of our workloads, timed beside a peer's."""

    env: str
    api: str  # or a baseline, which then plays every seat of a batch
    peer: str | None  # None is the same batch, with random actions
    unit: str = "env_steps_per_s"
    options: dict | None = None
    target: float | None = None  # the least ratio of our speed to the peer's


PERCEPTS = {"observation": "percepts"}
RACES = [
    Race("Wumpus-v0", "single", "frozenlake", target=2),
    Race("Wumpus-v0", "batch", "puffer-snake", AGENTS, target=2),
    Race("Wumpus-v0", "batch", "puffer-rware", AGENTS, PERCEPTS, target=1.25),
    Race("Wumpus-v0", "vector", "xminigrid-empty"),
    Race("Wumpus-v0", "vector", "envpool-frozenlake", options=PERCEPTS),
    Race("NanoBotDrive-v0", "batch", "jaxnav-64", target=100),
    Race("SwarmWander-v0", "batch", "vmas-swarm-10", AGENTS),
    Race("SwarmWander-v0", "batch", "jaxmarl-spread-10", AGENTS),
    Race("SwarmWander-v0", "parallel", "mpe2-10", AGENTS),
    Race("Maze-v0", "vector", "jaxnav-64"),
    Race("Maze-v0", "single", "irsim-maze-64"),
    Race("Rollerslam-v0", "batch", "vmas-football-20", AGENTS),
    Race("Rollerslam-v0", "batch", "vmas-football-5", AGENTS, {"team_size": 5}),
    Race("Rollerslam-v0", "single", "envpool-football-11"),
]
WORLDS = ["Wumpus-v0", "SwarmWander-v0", "Maze-v0", "Rollerslam-v0"]
FRAMES = [Race(env, "render", "mpe2-3-render") for env in WORLDS]
BASELINES = [
    Race("SwarmWander-v0", "wander", None),
    Race("SwarmAggregate-v0", "beeclust", None),
    Race("Maze-v0", "wall-follower", None),
    Race("Rollerslam-v0", "chase", None),
    Race("Wumpus-v0", "nanobot", "minigrid-empty", AGENTS),
    Race("Wumpus-v0", "bayes", "minigrid-empty", AGENTS),
    Race("SwarmStreet-v0", "street", "minigrid-empty", AGENTS),
    Race("Maze-v0", "explorer", "minigrid-empty", AGENTS),
    Race("MazeTiles-v0", "explorer", "minigrid-empty", AGENTS),
    Race("Rollerslam-v0", "team", "minigrid-empty", AGENTS),
]

PICTURES = [
    Race(env, "batch", "envpool-procgen", PIXELS, {"observation": observation}, target)
    for env, observation, target in (
        ("Wumpus-v0", "pixels", 5),
        ("SwarmWander-v0", "pixels", 5),
        ("Maze-v0", "pixels", None),
        ("Maze-v0", "images", 1.5),
        ("Rollerslam-v0", "pixels", 5),
    )
]
# Pictures are large, so fewer of them fit in the processor's cache.
PICTURE_SIZES = {
    "Wumpus-v0": [64, 256, 1024],
    "SwarmWander-v0": [8, 32, 128],
    "Maze-v0": [16, 64, 256],
    "Rollerslam-v0": [1, 4, 16],
}

# For each world: a batch size, and a range so narrow that every draw is the default's work.
CONTROLLED = {
    "Wumpus-v0": (1024, {"trap_probability": [0.199, 0.201]}),
    "SwarmWander-v0": (128, {"width": [999, 1001]}),
    "Maze-v0": (128, {"lidar_range": [0.5, 0.501]}),
    "Rollerslam-v0": (32, {"drag": [0.399, 0.401]}),
}
LEVELS = 200
# The longest that each may take, as a multiple of a plain step.
MOST_STATE, MOST_CONTROLLED = 1, 1.1

THREADED = {"Wumpus-v0": 16384, "SwarmWander-v0": 4096, "Maze-v0": 2048, "Rollerslam-v0": 256}

# The longest that a start may take, as a multiple of the trivial script's time.
WARM_START, COLD_START = 1.5, 30

MOST_UNIT_MEMORY = 1.1


class Growth(NamedTuple):
    """From a usual batch to one with about ten times as much of something."""

    env: str
    what: str
    sizes: tuple[int, int]
    factor: float = 10
    options: dict | None = None


GROWTHS = [
    Growth("Wumpus-v0", "envs", (1024, 10240)),
    Growth("SwarmWander-v0", "envs", (256, 2560)),
    Growth("Maze-v0", "envs", (256, 2560)),
    Growth("Rollerslam-v0", "envs", (256, 2560)),
    Growth("Wumpus-v0", "fields", (1024, 1024), 10.24, {"size": 32, "traps": 31, "wumpuses": 41}),
    Growth(
        "SwarmWander-v0", "robots", (256, 256), 10, {"robots": 100, "width": 3162, "height": 3162}
    ),
    Growth("Maze-v0", "tiles", (256, 256), 650 / 64, {"width": 26, "height": 25}),
]

LONG_RUNS = {"vector": 10_000_000, "render": 10_000}
MOST_DRIFT = 1.05
