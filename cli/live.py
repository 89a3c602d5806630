"""What the commands for live play share."""

import math
import os
import secrets
import sys
from typing import Annotated

import typer

from ..errors import BotyardError

AnySeed = Annotated[
    int | None, typer.Option(help="Fixes all that is left to chance.", show_default="a new one")
]


def chosen_seed(seed: int | None) -> int:
    """Check the given seed, or pick a new one that is short enough to type again."""
    from ..envs.core.rng import checked_seed

    return secrets.randbelow(10**9) if seed is None else checked_seed(seed)


def number_within(name: str, value: float, low: float, high: float) -> float:
    if math.isnan(value) or not low <= value <= high:
        raise BotyardError(f"{name} must be a number from {low:g} to {high:g}, not {value:g}")
    return value


def report(line: str) -> None:
    """Print at once, also into a pipe: another program may be waiting for this line.

    If that program has gone, the game goes on unreported.
    """
    try:
        print(line, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
