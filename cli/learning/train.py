"""`botyard train`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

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
from ..evaluate import print_reports

SEED_HELP = "The run's seed, 0 unless given. Several make a run each, in OUT/seed-N."
IMITATE_HELP = "Copy this policy before PPO begins, or none."
INIT_HELP = "Start from the weights of a run folder, of pretrained, or of an id's pretrained."
RESUME_HELP = "Go on with the run in OUT. A larger --steps or --seconds extends a finished one."
#: The arguments of `train`, which a task's option must not replace.
RESERVED = (
    "out",
    "steps",
    "seconds",
    "hp",
    "algo",
    "init",
    "resume",
    "threads",
    "device",
    "report",
)


def run(
    env_id: EnvId,
    out: Annotated[Path, typer.Option(help="A new folder for the run.")],
    steps: Steps = None,
    seconds: Seconds = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help=SEED_HELP)] = None,
    settings: Settings = None,
    hp: Hyperparameters = None,
    algo: Annotated[str | None, typer.Option(help=ALGO_HELP)] = None,
    imitate: Annotated[str | None, typer.Option(metavar="POLICY", help=IMITATE_HELP)] = None,
    self_play: Annotated[
        bool, typer.Option("--self-play", help="Also play both sides against earlier selves.")
    ] = False,
    init: Annotated[str | None, typer.Option(metavar="RUN", help=INIT_HELP)] = None,
    resume: Annotated[bool, typer.Option("--resume", help=RESUME_HELP)] = False,
    threads: Annotated[int, typer.Option(help="Threads for each run.")] = 1,
    device: Annotated[
        str, typer.Option(help="With cuda, the env and the learner run on a GPU.")
    ] = "cpu",
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Train a policy with the task's recipe."""
    from ...training import train

    options, changes = parse_settings(settings, RESERVED), parse_pairs("--hp", hp, ("imitate",))
    for name, value in {"imitate": imitate, "self_play": self_play or None}.items():
        if value is not None and changes.setdefault(name, value) != value:
            raise BotyardError(f"{name} is given twice: by its own flag, and by --hp")
    has_workers = workers is not None or address is not None
    with _progress_bar(find_task(env_id).main_metric) as report:
        try:
            train(
                env_id,
                out,
                seed=seeds or None,
                steps=steps,
                seconds=seconds,
                hp=changes,
                algo=algo,
                init=init,
                resume=resume,
                threads=threads,
                device=device,
                workers=workers,
                address=address,
                report=None if has_workers else report,
                **options,
            )
        except KeyboardInterrupt:
            print("stopped; add --resume to go on from the last checkpoint", file=sys.stderr)
            raise
    _print_results(env_id, out.expanduser())


@contextlib.contextmanager
def _progress_bar(metric: str) -> Iterator[Callable[[Path, dict[str, float]], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("training", total=None)

        def report(_: Path, point: dict[str, float]) -> None:
            label = f"{metric} {point[metric]:9.3f}" if metric in point else "training"
            progress.update(bar, completed=point["progress"], total=1, description=label)

        yield report


def _print_results(env_id: str, out: Path) -> None:
    """Print what each run took, and a quick evaluation on unseen levels and on its own."""
    from ...policies.run_folder import read_run, runs_in
    from ...training.evaluation.held_out import UNSEEN, closing_reports

    runs = {folder: read_run(folder) for folder in runs_in(out)}
    for folder, run in runs.items():
        result = run["result"]
        print(f"{folder} is finished: {result['steps']:,} steps in {result['seconds']:.0f} s")
    tables, metric = closing_reports(env_id, list(runs)), find_task(env_id).main_metric
    if UNSEEN not in tables:
        print("There is no score on unseen levels, since the run does not fit generated ones.")
    for label, reports in tables.items():
        print(f"\n{label}")
        print_reports(reports)
        if each := reports[-1].get("runs"):
            scores = (f"{run['metrics'][metric]['mean']:.4g}" for run in each)
            print(f"{metric} of each run: {', '.join(scores)}")
