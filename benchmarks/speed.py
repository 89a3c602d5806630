"""Time our tasks beside their peers, on one core, and print the table of docs/benchmarks.md.

Usage: python benchmarks/speed.py [--only TEXT]. The first run installs the peers, each group into
a venv of its own. The exit status is 1 if a target is missed.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "scripts"))
from workspace import TORCH, prepare_venv  # noqa: E402

# The peers' requirements clash, so they live apart. Each group lists its peers' prefixes.
GROUPS = {
    "plain": (
        ("frozenlake", "minigrid", "envpool", "mpe2", "irsim", "memcpy"),
        ["minigrid", "envpool", "mpe2", "ir-sim"],
    ),
    "torch": (("vmas",), [TORCH, "vmas"]),
    "jax": (("xminigrid",), ["jax", "xminigrid"]),
    "jaxmarl": (("jaxmarl", "jaxnav"), ["jaxmarl"]),
}


class Race(NamedTuple):
    env: str
    api: str
    peer: str
    target: float | None
    envs: int = 1
    peer_envs: int = 1
    options: tuple[str, ...] = ()
    unit: str = "env_steps_per_s"


RACES = [
    Race("Wumpus-v0", "single", "frozenlake", 2),
    Race("Wumpus-v0", "vector", "xminigrid-empty", 10, 1024, 1024),
    Race("Wumpus-v0", "vector", "envpool-frozenlake", 10, 1024, 1024, ("observation=percepts",)),
    Race("Wumpus-v0", "render", "minigrid-empty-render", 2),
    Race("NanoBot-v0", "vector", "xminigrid-empty", None, 1024, 1024),
    Race("WumpusTextbook-v0", "vector", "xminigrid-empty", None, 1024, 1024),
    Race("WumpusArena-v0", "batch", "xminigrid-empty", None, 1024, 1024),
    Race("SwarmWander-v0", "batch", "vmas-swarm-10", 30, 1024, 8192, unit="agent_steps_per_s"),
    Race("SwarmWander-v0", "batch", "jaxmarl-spread-10", 5, 1024, 1024, unit="agent_steps_per_s"),
    Race("SwarmWander-v0", "parallel", "mpe2-10", 50, unit="agent_steps_per_s"),
    Race("Rollerslam-v0", "batch", "vmas-football-20", 20, 256, 1024, unit="agent_steps_per_s"),
    Race(
        "Rollerslam-v0",
        "batch",
        "vmas-football-5",
        10,
        256,
        8192,
        ("team_size=5",),
        "agent_steps_per_s",
    ),
    Race("Rollerslam-v0", "single", "envpool-football-11", 200, 1, 2),
]


@functools.cache
def peer_python(folder: Path, peer: str) -> Path:
    group = next(name for name, (prefixes, _) in GROUPS.items() if peer.startswith(prefixes))
    return prepare_venv(folder / group, GROUPS[group][1])


def measure(*command: object) -> dict:
    result = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return json.loads(result.stdout.splitlines()[-1])


def run(race: Race, folder: Path, seconds: float, rounds: int) -> tuple[float, float, str]:
    """The two take turns, so that a busy spell on the machine hits both. Each keeps its best."""
    ours = [sys.executable, "-m", "botyard", "bench", race.env, "--api", race.api, "--json"]
    ours += ["--envs", race.envs, *(f"--set={option}" for option in race.options)]
    theirs = [peer_python(folder, race.peer), HERE / "peers.py", race.peer]
    theirs += ["--envs", race.peer_envs]
    results = [
        [measure(*command, "--seconds", seconds) for command in (ours, theirs)]
        for _ in range(rounds)
    ]
    our_rate, their_rate = (max(result[race.unit] for result in side) for side in zip(*results))
    return our_rate, their_rate, results[0][1]["version"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the races whose id holds this text")
    parser.add_argument("--seconds", type=float, default=1.0, help="CPU time for each timed run")
    parser.add_argument("--rounds", type=int, default=2, help="turns that each side gets")
    parser.add_argument("--peers", type=Path, default=HERE / ".peers", help="the peers' venvs")
    arguments = parser.parse_args()
    races = [race for race in RACES if arguments.only in race.env]
    if not races:
        parser.error(f"no id holds {arguments.only!r}")
    for race in races:
        peer_python(arguments.peers, race.peer)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| Ours | Steps/s | Peer | Steps/s | Ratio | Target |\n|---|--:|---|--:|--:|--:|")
    misses = 0
    for race in races:
        ours, theirs, version = run(race, arguments.peers, arguments.seconds, arguments.rounds)
        is_missed = race.target is not None and ours < race.target * theirs
        misses += is_missed
        size = f" of {race.envs:,}" * (race.envs > 1)
        notes = [*race.options, *["agent-steps"] * race.unit.startswith("agent")]
        target = "" if race.target is None else f"{race.target:g}×{', missed' * is_missed}"
        print(
            f"| {', '.join([f'`{race.env}`', race.api + size, *notes])} | {ours:,.0f} "
            f"| `{race.peer}` ({version}) | {theirs:,.0f} | {ours / theirs:,.1f}× | {target} |",
            flush=True,
        )
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
