"""Measure speed, start-up and memory beside the peers, in one run.

Usage: python benchmarks/speed.py [--only PART]... [--id TEXT] [--beside TEXT] [--write]. The first
run installs the peers, each group into a venv of its own. The exit status is 1 if a target is
missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import speed_targets as targets
from speed_report import Row, is_from_this_machine, print_table, write_docs
from speed_targets import Race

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
    "puffer": (("puffer",), ["--no-deps", "pufferlib==2.0.2", "numpy<2"]),  # only its C envs
}
TRIVIAL = """import gymnasium, numba
@numba.njit(cache=True)
def kernel(number): return number + 1
kernel(1)"""
FIRST_STEP = """import botyard, gymnasium
env = gymnasium.make("botyard/{}"); env.reset(); env.step(env.action_space.sample())"""


def run(*command: object, cores: int = 1, **variables: str) -> str:
    """Children inherit this process's cores."""
    everywhere = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if everywhere:
        os.sched_setaffinity(0, sorted(everywhere)[-cores:])
    settings = os.environ | {"SDL_VIDEODRIVER": "dummy", "OMP_NUM_THREADS": "1"} | variables
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=settings)
    if everywhere:
        os.sched_setaffinity(0, everywhere)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout


def ours(measurement: str, *arguments: object, cores: int = 1) -> dict:
    command = (sys.executable, HERE / "workloads.py", measurement, json.dumps(arguments))
    return json.loads(run(*command, cores=cores))


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.folder, self.seconds, self.text = arguments.peers, arguments.seconds, arguments.id
        self.beside = arguments.beside
        self._best_sizes: dict[str, int] = {}
        self.worlds = [env for env in targets.WORLDS if self.text in env]

    def chosen(self, races: list[Race]) -> list[Race]:
        """The races that `--id` and `--beside` pick."""
        return [r for r in races if self.text in r.env and self.beside in (r.peer or "")]

    def peer(self, name: str) -> dict:
        """The first call tries every batch size, and later ones the best."""
        group = next(group for group, (names, _) in GROUPS.items() if name.startswith(names))
        python = prepare_venv(self.folder / group, GROUPS[group][1])
        best = self._best_sizes.get(name)
        sizes = [best] if best else targets.PEER_SIZES.get(name, [1])
        output = run(python, HERE / "peers.py", name, "--seconds", self.seconds, "--envs", *sizes)
        result = json.loads(output.splitlines()[-1])
        self._best_sizes[name] = result["envs"]
        return result

    def rates(self, race: Race, sizes: list[int] | None = None) -> dict:
        usual = next(sizes for name, sizes in targets.SIZES.items() if race.env.startswith(name))
        usual = targets.PICTURE_SIZES[race.env] if race.unit == targets.PIXELS else usual
        sizes = sizes or ([1] if race.api in ("single", "parallel", "render") else usual)
        return ours("rates", race.env, race.api, sizes, race.options or {}, self.seconds)

    def race(self, race: Race) -> Row:
        """The two take turns twice, so that a busy spell hits both. Each keeps its best."""

        def rival() -> dict:
            return self.peer(race.peer) if race.peer else self.rates(race._replace(api="batch"))

        first, theirs = self.rates(race), rival()
        turns = (first, self.rates(race, [first["envs"]])), (theirs, rival())
        us, them = (max(results, key=lambda result: result[race.unit]) for results in turns)
        notes = [f"{name}={value}" for name, value in (race.options or {}).items()]
        notes += ["agent-steps"] * (race.unit == targets.AGENTS)
        name = ", ".join([f"`{race.env}`", _sized(race.api, us), *notes])
        beside = f"`{race.peer}` ({them['version']})" if race.peer else "random actions"
        figures = (f"{us[race.unit]:,.0f}", _sized(beside, them), f"{them[race.unit]:,.0f}")
        return Row(name, figures, us[race.unit] / them[race.unit], race.target)

    def peers(self) -> Iterator[Row]:
        """Steps a second | Ours | Beside | Theirs"""
        return map(self.race, self.chosen(targets.RACES))

    def frames(self) -> Iterator[Row]:
        """Frames a second | Ours | Beside | Theirs"""
        return map(self.race, self.chosen(targets.FRAMES))

    def baselines(self) -> Iterator[Row]:
        """A baseline with its env, in steps a second | Ours | Beside | Theirs"""
        return map(self.race, self.chosen(targets.BASELINES))

    def pixels(self) -> Iterator[Row]:
        """Pixels a second | Ours | Beside | Theirs"""
        return map(self.race, self.chosen(targets.PICTURES))

    def controls(self) -> Iterator[Row]:
        """One call on a whole batch | Its time, µs | A plain step, µs"""
        for env in self.worlds:
            size, ranges = targets.CONTROLLED[env]
            variants = {
                "plain": {},
                "levels": {"num_levels": targets.LEVELS},
                "ranges": {"ranges": ranges},
            }
            taken = ours("control_costs", env, size, variants, self.seconds)
            for key, call, most in (
                ("state", "`state()`", targets.MOST_STATE),
                ("levels", f"a step with `num_levels={targets.LEVELS}`", targets.MOST_CONTROLLED),
                ("ranges", f"a step with `ranges={json.dumps(ranges)}`", targets.MOST_CONTROLLED),
            ):
                figures = f"{taken[key] * 1e6:,.1f}", f"{taken['plain'] * 1e6:,.1f}"
                name, ratio = f"`{env}` × {size:,}, {call}", taken[key] / taken["plain"]
                yield Row(name, figures, ratio, most, is_ceiling=True)

    def bandwidth(self) -> Iterator[Row]:
        """Observations written | GB/s | `memcpy` of 16 MiB, GB/s"""
        for env in self.worlds:
            batch = self.rates(Race(env, "batch", None))
            written, limit = batch["bytes_per_s"], self.peer("memcpy")["env_steps_per_s"] * 1024
            figures = f"{written / 1e9:.1f}", f"{limit / 1e9:.1f}"
            yield Row(f"`{env}`, {_sized('batch', batch)}", figures, written / limit)

    def threads(self) -> Iterator[Row]:
        """Env-steps a second, by the wall clock | `threads=2` | `threads=1`"""
        for env in self.worlds:
            size = targets.THREADED[env]
            rates = ours("thread_gain", env, size, self.seconds, cores=2)
            figures = f"{rates['two']:,.0f}", f"{rates['one']:,.0f}"
            yield Row(f"`{env}`, batch of {size:,}", figures, rates["two"] / rates["one"])

    def starts(self) -> Iterator[Row]:
        """From `python` to the first step of `gym.make` | Seconds | The trivial script, warm"""
        for env in self.worlds:
            with tempfile.TemporaryDirectory() as folder:
                cold = _seconds(FIRST_STEP.format(env), Path(folder, "ours.py"))
                scripts = {"trivial.py": TRIVIAL, "ours.py": FIRST_STEP.format(env)}
                turns = [[_seconds(scripts[s], Path(folder, s)) for s in scripts] for _ in range(6)]
            trivial, warm = map(min, zip(*turns))
            for kind, taken, most in (
                ("warm", warm, targets.WARM_START),
                ("cold", cold, targets.COLD_START),
            ):
                figures = f"{taken:.2f}", f"{trivial:.2f}"
                yield Row(f"`{env}`, {kind}", figures, taken / trivial, most, is_ceiling=True)

    def scale(self) -> Iterator[Row]:
        """At ten times the size, for each unit | Large | Usual"""
        for env, what, sizes, factor, options in targets.GROWTHS:
            if self.text in env:
                sides = (sizes[0], {}), (sizes[1], options or {})
                turns = [[ours("cost", env, *s, self.seconds) for s in sides] for _ in range(2)]
                usual, large = (min(side, key=lambda r: r["seconds"]) for side in zip(*turns))
                for key, name, form, most in (
                    ("seconds", "time", lambda s: f"{s * 1e3:.2f} ms", None),
                    ("bytes", "memory", lambda b: f"{b / 1e6:.1f} MB", targets.MOST_UNIT_MEMORY),
                ):
                    figures, ratio = (form(large[key]), form(usual[key])), large[key] / usual[key]
                    label = f"`{env}`, {sizes[0]:,} envs, more {what}: {name}"
                    yield Row(label, figures, ratio / factor, most, is_ceiling=True)

    def memory(self) -> Iterator[Row]:
        """The process's memory in a long run | At the end, MB | After a tenth, MB"""
        for env in self.worlds:
            for api, steps in targets.LONG_RUNS.items():
                sizes = ours("growth", env, api, steps)
                name = f"`{env}`, {steps:,} {'frames' if api == 'render' else 'agent-steps'}"
                figures = f"{sizes['late'] / 1e6:.0f}", f"{sizes['early'] / 1e6:.0f}"
                drift = sizes["late"] / sizes["early"]
                yield Row(name, figures, drift, targets.MOST_DRIFT, is_ceiling=True)


RACE_PARTS = ("peers", "frames", "baselines", "pixels")
PARTS = (*RACE_PARTS, "controls", "bandwidth", "threads", "starts", "scale", "memory")


def _sized(name: str, result: dict) -> str:
    return name + f" × {result['envs']:,}" * (result["envs"] > 1)


def _seconds(code: str, script: Path) -> float:
    """Run a script with a cache of its own beside it, and with bytecode, as an install has."""
    if not script.exists():  # Numba's cache goes by the time at which a file was written
        script.write_text(code, encoding="utf-8")
    cache, start = str(script.with_suffix("")), time.perf_counter()
    run(sys.executable, script, NUMBA_CACHE_DIR=cache, PYTHONDONTWRITEBYTECODE="")
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="run just this part")
    parser.add_argument("--id", default="", help="measure the ids that hold this text")
    parser.add_argument("--beside", default="", help="race only the peers that hold this text")
    parser.add_argument("--seconds", type=float, default=0.4, help="CPU time for each timed run")
    parser.add_argument("--peers", type=Path, default=HERE / ".peers", help="the peers' venvs")
    parser.add_argument("--write", action="store_true", help="write the docs' tables and chart")
    arguments = parser.parse_args()
    bench, parts = Bench(arguments), arguments.only or (RACE_PARTS if arguments.beside else PARTS)
    if arguments.write and (arguments.id or arguments.beside):
        parser.error("--write replaces whole tables; leave out --id and --beside")
    if arguments.write and set(parts) != set(PARTS) and not is_from_this_machine():
        parser.error("the page's other tables are from another set-up; leave out --only")
    if arguments.beside and not set(parts) <= set(RACE_PARTS):
        parser.error(f"--beside picks rows of these parts only: {', '.join(RACE_PARTS)}")
    if not bench.chosen(targets.RACES + targets.FRAMES + targets.BASELINES + targets.PICTURES):
        parser.error("--id and --beside pick no row")
    tables = {}
    for name in parts:
        part = getattr(bench, name)
        tables[name] = print_table(part.__doc__, part())
    if arguments.write:
        write_docs(tables)
    return int(any(row.is_missed for table in tables.values() for row in table.rows))


if __name__ == "__main__":
    sys.exit(main())
