"""The files of a run folder that hold its policy: plain JSON and weights, never a pickle."""

import contextlib
import dataclasses
import json
import math
import os
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ..envs.core.building import build_world
from ..envs.core.options import GENERAL_FORMS
from ..envs.core.records import Array
from ..envs.core.world import World
from ..errors import BotyardError, brief, unknown, whole_number
from ..registry import TASKS, find_task, load_entry_point
from ..stages.catalog import is_bundled
from ..stages.files import new_file, parse_json, read_text, require_version
from . import migrations
from .network import KINDS, RECURRENT, Layer, Network
from .trained import NetworkPolicy, PolicyConfig

VERSION = 3
RUN_FILE, WEIGHTS_FILE = "run.json", "policy.npz"
POLICY_SETTINGS = ("others", "opponents", "imitate")
MAX_ARRAY_BYTES = 2**30
# What zipfile and NumPy raise for a damaged archive.
DAMAGE = (
    *(OSError, EOFError, LookupError, ValueError, TypeError, MemoryError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, SyntaxError, tokenize.TokenError),
)


class Result(TypedDict):
    steps: int
    #: CPU time spent on learning, and the part of it that the env took.
    seconds: float
    env_seconds: float
    #: The `threads`, `device` and `precision` that it finished on.
    hardware: NotRequired[dict[str, Any]]


class Run(TypedDict):
    version: int
    env: str
    seed: int
    algo: str
    #: As the user gave them. `others` is among them if the policy played just one seat.
    options: dict[str, Any]
    #: Those that its policy takes observations and gives actions in.
    forms: dict[str, Any]
    #: The fields of a `PolicyConfig`.
    policy: dict[str, Any]
    recipe: dict[str, Any]
    #: Of Python and the libraries. A run that was resumed under others has several tables.
    versions: list[dict[str, str]]
    #: For a network without features: what it divides each field of the observation by, if not 1.
    bounds: NotRequired[dict[str, Any]]
    #: For a network that was trained under another mask than its world's: that mask's rules.
    own_mask: NotRequired[list[Any]]
    #: The run whose weights it started from, and the [start, count] of each set of levels that
    #: those were trained on.
    init: NotRequired[str]
    trained_levels: NotRequired[list[list[int]]]
    #: If it has been extended: its steps and seconds when it last finished.
    extended_at: NotRequired[list[float]]
    #: For each setting that named files: where its copies are, within the folder.
    copies: NotRequired[dict[str, Any]]
    #: Only a finished run has it.
    result: NotRequired[Result]


def write_run(folder: Path, run: Run, overwrite: bool = False) -> None:
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in run.items())
    with new_file(folder / RUN_FILE, overwrite) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def read_run(folder: Path) -> Run:
    """Read a run's record, with its own copies in the place of the files that it was given."""
    return _with_copies(folder, stored_run(folder))


def _with_copies(folder: Path, run: Any) -> Run:
    def located(copy: Any) -> Any:
        if isinstance(copy, list):
            return list(map(located, copy))
        if not isinstance(copy, str):
            raise BotyardError(f"{folder / RUN_FILE}: 'copies' is damaged")
        return copy if is_bundled(copy) else str(folder.resolve() / copy)

    for key, copy in run.get("copies", {}).items():
        (run["recipe"] if key == "imitate" else run["options"])[key] = located(copy)
    return run


def played_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return a run's options less those that its policy applies itself, for as long a game."""
    kept = {k: v for k, v in options.items() if k not in ("action_repeat", *GENERAL_FORMS)}
    if isinstance(limit := kept.get("max_episode_steps"), int) and limit > 0:
        kept["max_episode_steps"] = limit * whole_number(
            "action_repeat", options.get("action_repeat", 1), 1
        )
    return kept


def runs_in(folder: Path) -> list[Path]:
    """List the runs of a folder that has one for each seed, or else just the folder itself."""
    if os.path.lexists(folder / RUN_FILE) or not os.path.isdir(folder):  # noqa: PTH112
        return [folder]
    return [record.parent for record in sorted(folder.glob(f"seed-*/{RUN_FILE}"))] or [folder]


def names_code(policy: Any) -> bool:
    """Whether loading this could run code: a module's name, a Python file or a pickled model.

    A record may be anyone's, so such a policy is loaded only if the user names it too.
    """
    if not isinstance(policy, str):
        return False
    is_module = re.fullmatch(r"[\w.]+:[\w.]+", policy) is not None
    is_file = os.path.isfile(os.path.expanduser(policy))  # noqa: PTH111, PTH113
    return is_file or is_module or Path(policy).suffix.lower() in (".py", ".zip")


def stored_run(folder: Path) -> Run:
    """Read a run's record as it is written, in the newest format."""
    path = folder / RUN_FILE
    try:
        is_there = path.exists()
    except OSError as error:
        raise BotyardError(f"cannot read {folder}: {error.strerror}") from None
    if not is_there:
        if (inner := runs_in(folder)[0]) != folder:
            raise BotyardError(f"{folder} holds a run for each seed; name one, as {inner}")
        raise BotyardError(f"{folder} is not a run folder: it has no {RUN_FILE}")
    run = parse_json(read_text(path), str(path))
    if not isinstance(run, dict):
        raise BotyardError(f"{path}: must hold a JSON object")
    require_version(run.get("version"), VERSION, str(path))
    if run["version"] == 1 and isinstance(run.get("recipe"), dict):
        run = migrations.from_1(run)
    policy = "policy" if run["version"] == VERSION else "wiring"
    tables = dict.fromkeys(("options", "forms", policy, "recipe"), dict)
    for key, kind in {"env": str, "seed": int, "algo": str, "versions": list, **tables}.items():
        if not isinstance(run.get(key), kind):
            raise BotyardError(f"{path}: {key!r} is missing or damaged")
    if ":" in run["env"]:  # looking such an id up would import a module
        raise BotyardError(f"{path}: 'env' must be an id, without a module's name")
    for key, table in {"copies": run, "bounds": run, "options": run["recipe"]}.items():
        if not isinstance(table.get(key, {}), dict):
            raise BotyardError(f"{path}: {key!r} is damaged")
    spent = Result.__required_keys__
    result = run.get("result", dict.fromkeys(spent, 0))
    if not (isinstance(result, dict) and _are_counts([result.get(key) for key in spent], 3)):
        raise BotyardError(f"{path}: 'result' is damaged")
    if not _are_counts(run.get("extended_at", [0, 0]), 2):
        raise BotyardError(f"{path}: 'extended_at' is damaged")
    try:
        if run["version"] == 2:
            run = migrations.from_2(run, partial(_world_of, _with_copies(folder, deepcopy(run))))
        for name in run["policy"].keys() - {*PolicyConfig.names()}:
            raise unknown("setting of the policy", name, PolicyConfig.names())
        run["policy"] = dataclasses.asdict(PolicyConfig(**run["policy"]))
    except BotyardError as error:
        raise BotyardError(f"{path}: {error}") from None
    except TypeError:
        raise BotyardError(f"{path}: {policy!r} is damaged") from None
    return run


def _world_of(run: Run, has_levels: bool) -> World[Any]:
    if (task := TASKS.get(run["env"])) is None:
        raise BotyardError(f"it was trained on {brief(run['env'])}, which is not registered")
    left_out = (*POLICY_SETTINGS, "max_episode_steps", *("stage", "ranges") * (not has_levels))
    options = {name: value for name, value in run["options"].items() if name not in left_out}
    return build_world(load_entry_point(task.entry_point), task.id, task.options, options)


def _are_counts(values: Any, length: int) -> bool:
    is_list = isinstance(values, list) and len(values) == length
    return is_list and all(isinstance(v, int | float) and 0 <= v < math.inf for v in values)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with new_file(path, overwrite=True) as scratch:
        np.savez(scratch, **arrays)


@contextlib.contextmanager
def stored_arrays(path: Path, what: str) -> Iterator[dict[str, Array]]:
    """Yield the arrays of an `.npz`. Damage found here or in the block is a `BotyardError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_ARRAY_BYTES:
                raise ValueError("it unpacks to over 1 GiB")
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name: np.asarray(stored[name]) for name in stored}
        yield arrays
    except DAMAGE as error:
        cause = " ".join(str(error).split())[:200]
        raise BotyardError(f"{path}: {what} missing or damaged ({cause})") from None


def network_arrays(network: Network) -> dict[str, Array]:
    arrays = {"log_std": network.log_std}
    for index, layer in enumerate(network.layers):
        arrays |= {f"weight_{index}": layer.weight, f"bias_{index}": layer.bias}
    with np.errstate(over="ignore"):  # whoever stores them checks that they are finite
        halves = {name: array.astype(np.float16) for name, array in arrays.items()}
    return halves | {"kinds": np.array([layer.kind for layer in network.layers])}


def network_from(stored: Mapping[str, Array]) -> Network:
    numbers = {name: array for name, array in stored.items() if name != "kinds"}
    arrays = {
        name: array.astype(np.float32, casting="same_kind") for name, array in numbers.items()
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("not every number is finite")
    weights = [arrays[f"weight_{index}"] for index in range(max(1, len(arrays) // 2))]
    if "kinds" in stored:
        kinds = stored["kinds"].tolist()
    else:  # format 1
        kinds = [*("conv" if weight.ndim == 4 else "relu" for weight in weights[:-1]), "linear"]
    layers = [
        Layer(kind, weight, arrays[f"bias_{index}"])
        for index, (kind, weight) in enumerate(zip(kinds, weights, strict=True))
    ]
    for kind, weight, bias in layers:
        axes = 4 if kind == "conv" else 2
        if kind not in KINDS or weight.ndim != axes or bias.shape != weight.shape[:1]:
            raise ValueError(f"no {kind} layer has weights {weight.shape} and biases {bias.shape}")
    if "conv" in kinds[kinds.count("conv") :] or sum(kind in RECURRENT for kind in kinds) > 1:
        raise ValueError(f"no network has the layers {', '.join(kinds)}")
    return Network(layers, arrays["log_std"])


def read_network(folder: Path) -> Network:
    with stored_arrays(folder / WEIGHTS_FILE, "the weights are") as arrays:
        return network_from(arrays)


def load_run(name: str, path: Path, world: World[Any]) -> NetworkPolicy:
    run = read_run(path)
    if run["env"] not in TASKS:
        raise BotyardError(f"{path} was trained on {brief(run['env'])}, which is not registered")
    if TASKS[run["env"]].entry_point != find_task(world.task_id).entry_point:
        raise BotyardError(f"{path} was trained on {run['env']}, a different world")
    if "result" not in run and not (path / WEIGHTS_FILE).exists():
        raise BotyardError(f"{path} has no policy yet: its run has not reached a checkpoint")
    policy = NetworkPolicy(name, read_network(path), run, world)
    policy.record = run
    return policy
