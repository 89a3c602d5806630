"""`checkpoint.npz`: all that a run needs to go on."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.records import Array
from ...policies.run_folder import stored_arrays, write_arrays
from ..learner.base import Learner
from .curve import Curve

CHECKPOINT_FILE = "checkpoint.npz"


def write_checkpoint(folder: Path, learner: Learner[Any], curve: Curve) -> None:
    arrays = learner.snapshot() | {"curve": curve.table(), "columns": np.array(curve.columns)}
    write_arrays(folder / CHECKPOINT_FILE, arrays)


def read_checkpoint(folder: Path) -> dict[str, Array]:
    with _opened(folder) as arrays:
        return arrays


def restore(folder: Path, learner: Learner[Any], curve: Curve) -> None:
    with _opened(folder) as arrays:
        learner.restore(arrays)
        curve.restore(arrays["curve"])


@contextlib.contextmanager
def _opened(folder: Path) -> Iterator[dict[str, Array]]:
    with stored_arrays(folder / CHECKPOINT_FILE, "the checkpoint is") as arrays:
        if "columns" not in arrays:  # in format 1, the curve has no seconds after its steps
            arrays["curve"] = np.insert(arrays["curve"], 1, np.nan, axis=1)
        yield arrays
