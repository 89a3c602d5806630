"""`botyard train`."""

from pathlib import Path
from typing import Annotated

import typer

from .arguments import EnvId, Settings, parse_settings
from .evaluate import print_reports

CHECK_EPISODES = 1000


def run(
    env_id: EnvId,
    out: Annotated[Path, typer.Option(help="A new folder for the run.")],
    steps: Annotated[int | None, typer.Option(help="Samples; by default the recipe's.")] = None,
    seed: Annotated[int, typer.Option(help="The run's seed.")] = 0,
    settings: Settings = None,
) -> None:
    """Train a policy with the task's PPO recipe."""
    from rich.console import Console
    from rich.progress import Progress

    from ..training import evaluate
    from ..training.runs import Training

    options = parse_settings(settings)
    training = Training(env_id, out, steps, seed, options)
    metric = training.task.main_metric
    with Progress(console=Console(stderr=True)) as progress:
        bar = progress.add_task("training", total=training.recipe.steps)

        def report(point: dict[str, float]) -> None:
            label = f"{metric} {point[metric]:7.1f}" if metric in point else "training"
            progress.update(bar, completed=point["steps"], description=label)

        taken = training.run(report)
        progress.update(bar, completed=taken, total=taken)
    print(f"wrote {out} after {taken:,} steps")
    print_reports([evaluate(env_id, out, CHECK_EPISODES, **options)])
