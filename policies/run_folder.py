"""The files of a run folder that hold its policy: plain JSON and weights, never a pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from ..errors import BotyardError
from ..stages.files import new_file, parse_json, read_text, require_version
from .network import Network

VERSION = 1
RUN_FILE, WEIGHTS_FILE = "run.json", "policy.npz"
MAX_WEIGHT_BYTES = 2**30


class Run(TypedDict):
    version: int
    env: str
    #: As the user gave them. `others` is among them if the policy played just one seat.
    options: dict[str, Any]
    forms: dict[str, Any]
    seed: int
    steps: int
    recipe: dict[str, Any]


def write_run(folder: Path, run: Run, network: Network) -> None:
    """`run.json` goes last, so a folder that has it is whole."""
    arrays: dict[str, Any] = {"log_std": network.log_std}
    for layer, (weight, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
        arrays |= {f"weight_{layer}": weight, f"bias_{layer}": bias}
    with new_file(folder / WEIGHTS_FILE) as scratch:
        np.savez_compressed(scratch, **arrays)
    with new_file(folder / RUN_FILE) as scratch:
        scratch.write_text(json.dumps(run, indent=2) + "\n", encoding="utf-8")


def read_run(folder: Path) -> Run:
    path = folder / RUN_FILE
    if not path.exists():
        raise BotyardError(f"{folder} is not a finished run: it has no {RUN_FILE}")
    run = parse_json(read_text(path), str(path))
    if not isinstance(run, dict):
        raise BotyardError(f"{path}: must hold a JSON object")
    require_version(run.get("version"), VERSION, str(path))
    for key, kind in (("env", str), ("options", dict), ("forms", dict)):
        if not isinstance(run.get(key), kind):
            raise BotyardError(f"{path}: {key!r} is missing or damaged")
    return run  # type: ignore[return-value]


def read_network(folder: Path) -> Network:
    path = folder / WEIGHTS_FILE
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WEIGHT_BYTES:
                raise ValueError("it unpacks to over 1 GiB")
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name: np.asarray(stored[name], np.float32) for name in stored}
        layers = range(max(1, len(arrays) // 2))
        weights = [arrays[f"weight_{layer}"] for layer in layers]
        network = Network(weights, [arrays[f"bias_{layer}"] for layer in layers], arrays["log_std"])
        outputs = network.forward(np.ones((1, weights[0].shape[1])))
        if outputs.shape != (1, len(weights[-1])) or not np.isfinite(outputs).all():
            raise ValueError("its layers do not give finite outputs")
    except (
        OSError,
        EOFError,
        LookupError,
        ValueError,
        MemoryError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise BotyardError(f"{path}: the weights are missing or damaged ({error})") from None
    return network
