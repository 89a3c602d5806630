"""A training run, from an id to a run folder."""

import csv
import dataclasses
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..envs.core.rng import checked_seed
from ..errors import BotyardError, import_extra, whole_number
from ..policies.run_folder import VERSION, Run, write_run
from ..registry import find_task
from ..stages.files import new_file
from . import make_vec_env
from .recipes import RECIPES, Recipe
from .sides import Side


class Training:
    """Everything that can be refused is, on construction, before any time is spent."""

    def __init__(
        self, env_id: str, out: Path, steps: int | None, seed: int, options: dict[str, Any]
    ) -> None:
        self.task, self.out, self.seed = find_task(env_id), out, checked_seed(seed)
        self.options = options
        self.recipe = RECIPES.get(self.task.id, Recipe())
        if steps is not None:
            self.recipe = dataclasses.replace(self.recipe, steps=whole_number("steps", steps, 1))
        options = {**self.recipe.options, **options}
        seats = len(Side(env_id, "idle", options).seats)
        import_extra("matplotlib", "train")
        self.env = make_vec_env(env_id, max(1, self.recipe.seats // seats), **options)
        _claim(out)

    def run(self, report: Callable[[dict[str, float]], None]) -> int:
        """Train and save. Return the number of steps taken."""
        from . import ppo

        model, curve = ppo.learn(self.env, self.recipe, self.seed, report)
        with new_file(self.out / "model.zip") as scratch:
            model.save(scratch)
        self._write_curve(curve)
        run: Run = {
            "version": VERSION,
            "env": self.task.id,
            "options": self.options,
            "forms": self.env.batch.world.config.forms(),
            "seed": self.seed,
            "steps": model.num_timesteps,
            "recipe": dataclasses.asdict(self.recipe),
        }
        write_run(self.out, run, ppo.export(model))
        return model.num_timesteps

    def _write_curve(self, curve: list[dict[str, float]]) -> None:
        from matplotlib.figure import Figure

        with (
            new_file(self.out / "curve.csv") as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.DictWriter(file, ["steps", *self.env.batch.metric_names])
            writer.writeheader()
            writer.writerows(curve)
        figure, metric = Figure(figsize=(6.4, 3.6), layout="constrained"), self.task.main_metric
        axes = figure.subplots()
        axes.plot([point["steps"] for point in curve], [point[metric] for point in curve])
        axes.set(title=self.task.id, xlabel="steps", ylabel=f"{metric} while training")
        axes.grid(alpha=0.3)
        with new_file(self.out / "curve.png") as scratch:
            figure.savefig(scratch, dpi=120)


def _claim(folder: Path) -> None:
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BotyardError(f"{folder} already exists; a run needs a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BotyardError(f"cannot write {folder}: {error.strerror}") from None
