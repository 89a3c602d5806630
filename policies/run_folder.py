"""The files of a run folder that hold its policy: plain JSON and weights, never a pickle."""

import contextlib
import json
import os
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ..envs.core.records import Array
from ..errors import BotyardError
from ..stages.catalog import is_bundled
from ..stages.files import new_file, parse_json, read_text, require_version
from .network import Network, PolicyConfig

VERSION = 1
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


class Run(TypedDict):
    version: int
    env: str
    seed: int
    #: As the user gave them. `others` is among them if the policy played just one seat.
    options: dict[str, Any]
    forms: dict[str, Any]
    #: The fields of a `PolicyConfig`.
    wiring: dict[str, Any]
    recipe: dict[str, Any]
    #: For each setting that named files: where its copies are, within the folder.
    copies: NotRequired[dict[str, Any]]
    #: Only a finished run has it.
    result: NotRequired[Result]


def write_run(folder: Path, run: Run, overwrite: bool = False) -> None:
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in run.items())
    with new_file(folder / RUN_FILE, overwrite) as scratch:
        scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def write_result(folder: Path, result: Result) -> None:
    run = _stored_run(folder)
    run["result"] = result
    write_run(folder, run, overwrite=True)


def read_run(folder: Path) -> Run:
    """Read a run's record, with its own copies in the place of the files that it was given."""
    run = _stored_run(folder)

    def located(copy: Any) -> Any:
        if isinstance(copy, list):
            return list(map(located, copy))
        if not isinstance(copy, str):
            raise BotyardError(f"{folder / RUN_FILE}: 'copies' is damaged")
        return copy if is_bundled(copy) else str(folder.resolve() / copy)

    for key, copy in run.get("copies", {}).items():
        (run["recipe"] if key == "imitate" else run["options"])[key] = located(copy)
    return run


def names_code(policy: Any) -> bool:
    """Whether loading this could run code: a module's name, a Python file or a pickled model.

    A record may be anyone's, so such a policy is loaded only if the user names it too.
    """
    if not isinstance(policy, str):
        return False
    is_module = re.fullmatch(r"[\w.]+:[\w.]+", policy) is not None
    is_file = os.path.isfile(os.path.expanduser(policy))  # noqa: PTH111, PTH113
    return is_file or is_module or Path(policy).suffix.lower() in (".py", ".zip")


def _stored_run(folder: Path) -> Run:
    path = folder / RUN_FILE
    try:
        is_there = path.exists()
    except OSError as error:
        raise BotyardError(f"cannot read {folder}: {error.strerror}") from None
    if not is_there:
        for inner in sorted(folder.glob(f"seed-*/{RUN_FILE}")):
            raise BotyardError(f"{folder} holds a run for each seed; name one, as {inner.parent}")
        raise BotyardError(f"{folder} is not a run folder: it has no {RUN_FILE}")
    run = parse_json(read_text(path), str(path))
    if not isinstance(run, dict):
        raise BotyardError(f"{path}: must hold a JSON object")
    require_version(run.get("version"), VERSION, str(path))
    tables = dict.fromkeys(("options", "forms", "wiring", "recipe"), dict)
    for key, kind in {"env": str, "seed": int, **tables}.items():
        if not isinstance(run.get(key), kind):
            raise BotyardError(f"{path}: {key!r} is missing or damaged")
    if ":" in run["env"]:  # looking such an id up would import a module
        raise BotyardError(f"{path}: 'env' must be an id, without a module's name")
    for key, table in {"copies": run, "options": run["recipe"]}.items():
        if not isinstance(table.get(key, {}), dict):
            raise BotyardError(f"{path}: {key!r} is damaged")
    result = run.get("result", dict.fromkeys(Result.__annotations__, 0))
    if not isinstance(result, dict) or not all(
        isinstance(result.get(key), int | float) for key in Result.__annotations__
    ):
        raise BotyardError(f"{path}: 'result' is damaged")
    try:
        PolicyConfig.parse({}, run["wiring"])
    except BotyardError as error:
        raise BotyardError(f"{path}: {error}") from None
    return run  # type: ignore[return-value]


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
    for layer, (weight, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
        arrays |= {f"weight_{layer}": weight, f"bias_{layer}": bias}
    return {name: array.astype(np.float16) for name, array in arrays.items()}


def network_from(stored: Mapping[str, Array]) -> Network:
    arrays = {name: array.astype(np.float32, casting="same_kind") for name, array in stored.items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("not every number is finite")
    layers = range(max(1, len(arrays) // 2))
    weights = [arrays[f"weight_{layer}"] for layer in layers]
    network = Network(weights, [arrays[f"bias_{layer}"] for layer in layers], arrays["log_std"])
    for weight, bias in zip(weights, network.biases):
        if weight.ndim not in (2, 4) or bias.shape != weight.shape[:1] or weights[-1].ndim != 2:
            raise ValueError(f"no layer has weights {weight.shape} and biases {bias.shape}")
    return network


def read_network(folder: Path) -> Network:
    with stored_arrays(folder / WEIGHTS_FILE, "the weights are") as arrays:
        return network_from(arrays)
