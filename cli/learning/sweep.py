"""`botyard sweep`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import BotyardError
from ...registry import find_task
from ..arguments import (
    ALGO_HELP,
    Address,
    EnvId,
    Hyperparameters,
    Seconds,
    Settings,
    Steps,
    Workers,
    parse_pairs,
    parse_settings,
)
from ..tables import print_table
from .train import RESERVED

SPACE_HELP = "A hyper-parameter to search: [a,b,c], LOW:HIGH or LOW:HIGH:log. May be repeated."
SHOWN = 10  # of the best trials


def run(
    env_id: EnvId,
    out: Annotated[Path, typer.Option(help="A new folder for the sweep.")],
    trials: Annotated[int, typer.Option(help="Trials in all.")] = 20,
    space: Annotated[list[str] | None, typer.Option(metavar="KEY=RANGE", help=SPACE_HELP)] = None,
    steps: Steps = None,
    seconds: Seconds = None,
    settings: Settings = None,
    hp: Hyperparameters = None,
    algo: Annotated[str, typer.Option(help=ALGO_HELP)] = "ppo",
    seed: Annotated[int, typer.Option(help="Seeds the search and each trial.")] = 0,
    episodes: Annotated[int | None, typer.Option(help="Episodes that score a trial.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the sweep in OUT, with the same settings.")
    ] = False,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Search for hyper-parameters with Optuna. --steps and --seconds are for each trial."""
    from ...training import sweep

    metric = find_task(env_id).main_metric

    def report(trial: Any) -> None:
        print(f"trial {trial['number']}: {metric} {_shown(trial['score'])}", file=sys.stderr)

    try:
        ranked = sweep(
            env_id,
            out,
            trials=trials,
            space=parse_pairs("--space", space) or None,
            steps=steps,
            seconds=seconds,
            hp=parse_pairs("--hp", hp, ("imitate",)),
            algo=algo,
            seed=seed,
            episodes=episodes,
            resume=resume,
            workers=workers,
            address=address,
            report=report,
            **parse_settings(settings, (*RESERVED, "trials", "space")),
        )
    except KeyboardInterrupt:
        print("stopped; add --resume to go on", file=sys.stderr)
        raise
    best = ranked[0]
    if best["score"] is None:
        raise BotyardError("every trial has diverged or been refused")
    rows = [
        (str(trial["number"]), *map(_shown, (trial["score"], *trial["hp"].values())))
        for trial in ranked[:SHOWN]
    ]
    print_table(f"The best of {len(ranked)} trials", ("trial", metric, *best["hp"]), rows)
    flags = (f"--hp {shlex.quote(f'{name}={json.dumps(v)}')}" for name, v in best["hp"].items())
    print(f"The best is {best['folder']}, with {' '.join(flags)}")


def _shown(value: Any) -> str:
    return "failed" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
