"""`botyard train`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..registry import find_task
from .arguments import Address, EnvId, Settings, Workers, parse_settings
from .evaluate import print_reports

SEED_HELP = "The run's seed, 0 unless given. Several make a run each, in OUT/seed-N."
IMITATE_HELP = "Copy this policy before PPO begins, or none. By default, as the recipe says."


def run(
    env_id: EnvId,
    out: Annotated[Path, typer.Option(help="A new folder for the run.")],
    steps: Annotated[int | None, typer.Option(help="Samples; by default the recipe's.")] = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help=SEED_HELP)] = None,
    settings: Settings = None,
    imitate: Annotated[str | None, typer.Option(metavar="POLICY", help=IMITATE_HELP)] = None,
    self_play: Annotated[
        bool, typer.Option("--self-play", help="Also play both sides against earlier selves.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the last checkpoint in OUT.")
    ] = False,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Train a policy with the task's recipe."""
    from ..training.learner import runs
    from ..training.workers import worker_pool

    options, has_workers = parse_settings(settings), workers is not None or address is not None
    asked = {"steps": steps, "imitate": imitate, "self_play": self_play or None}
    changes: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    if imitate == "none":
        changes["imitate"] = None
    plans = [] if resume else [runs.plan(env_id, seed, options, changes) for seed in seeds or [0]]
    folders = runs.find_resumable(out, env_id, seeds or [], options, changes) if resume else []
    with worker_pool(workers, address) as pool:
        folders = folders or runs.begin(out, plans)
        try:
            if has_workers:
                print(f"training on workers; {out} shows the progress", file=sys.stderr)
                jobs = [folder.absolute() for folder in folders]
                pool.map(partial(runs.train_on_worker, env_id), jobs)
            else:
                _train_here(folders, find_task(env_id).main_metric)
        except KeyboardInterrupt:
            print("stopped; add --resume to go on from the last checkpoint", file=sys.stderr)
            raise
    _print_evaluation(env_id, folders)


def _train_here(folders: list[Path], metric: str) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from ..training.learner.runs import train

    console = Console(stderr=True)
    for folder in folders:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task("starting", total=None)

            def report(point: dict[str, float], bar: Any = bar, progress: Any = progress) -> None:
                label = f"{metric} {point[metric]:9.3f}" if metric in point else "training"
                steps, total = point["steps"], point["total_steps"]
                progress.update(bar, completed=steps, total=total, description=label)

            result = train(folder, report)
        print(f"{folder} is finished: {result['steps']:,} steps in {result['seconds']:.0f} s")


def _print_evaluation(env_id: str, folders: list[Path]) -> None:
    """Print a quick evaluation of the runs, on episodes that training has not seen."""
    from ..policies.run_folder import read_run
    from ..training import compare
    from ..training.evaluation.setup import quick_episodes

    options = read_run(folders[0])["options"]
    policies = [*["scripted"] * bool(find_task(env_id).scripted), *folders]
    print_reports(compare(env_id, policies, quick_episodes(env_id, options), **options))
