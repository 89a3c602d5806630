"""A training run, from what the user asks for to a finished run folder."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.rng import checked_seed
from ...errors import BotyardError, brief, import_extra
from ...policies import run_folder
from ...policies.loading import policy_names
from ...policies.network import PolicyConfig
from ...policies.run_folder import RUN_FILE, VERSION, WEIGHTS_FILE, Result, Run
from ...registry import find_task
from ...stages.catalog import KINDS
from ..evaluation.setup import EvaluationSetup
from .recipes import Recipe, recipe_for

CHECKPOINT_FILE = "checkpoint.npz"
CHECKPOINT_SECONDS = 20.0
MOST_IMITATION_IN_SELF_PLAY = 0.5  # of the steps
Report = Callable[[dict[str, float]], None]


def plan(env_id: str, seed: int, options: Mapping[str, Any], changes: Mapping[str, Any]) -> Run:
    """Settle everything about a run. `changes` replace parts of the task's recipe."""
    world = EvaluationSetup(env_id, "idle", dict(options)).world
    options, changes = _with_absolute_paths(env_id, options), _with_absolute_paths(env_id, changes)
    recipe, policy_config = recipe_for(world)
    if changes.get("self_play"):  # only PPO learns from it
        share = min(recipe.imitation_share, MOST_IMITATION_IN_SELF_PLAY)
        recipe = dataclasses.replace(recipe, imitation_share=share)
    return {
        "version": VERSION,
        "env": world.task_id,
        "seed": checked_seed(seed),
        "options": dict(options),
        "forms": world.config.forms(),
        "wiring": dataclasses.asdict(policy_config),
        "recipe": dataclasses.asdict(Recipe.parse(dataclasses.asdict(recipe), changes)),
    }


def _with_absolute_paths(env_id: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Make paths absolute: a run is resumed, played and sent to workers from other folders."""
    stages = [name for kind in KINDS for name in kind.bundled()]
    policies = policy_names(find_task(env_id))
    names = {"stage": stages, "others": policies, "opponents": policies, "imitate": policies}
    anchored = dict(settings)
    for key, value in settings.items():
        may_be_path = key in names and isinstance(value, str) and value not in names[key]
        if may_be_path and os.path.lexists(path := os.path.expanduser(value)):  # noqa: PTH111
            anchored[key] = str(Path(path).parent.resolve() / Path(path).name)
    return anchored


def begin(out: Path, runs: Sequence[Run]) -> list[Path]:
    """Make a folder for each run, once all that can be refused has been. Several go in `out`."""
    if len({run["seed"] for run in runs}) < len(runs):
        raise BotyardError("a seed is given twice")
    training_env = _learner(runs[0]).training_env
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise BotyardError(
                f"{out} already exists; a run needs a new or empty folder, or --resume"
            )
    except OSError as error:
        raise BotyardError(f"cannot write {out}: {error.strerror}") from None
    training_env.start(0)  # a faulty teacher, team-mate or opponent shows when it first acts
    training_env.reset()
    folders = [out / f"seed-{run['seed']}" for run in runs] if len(runs) > 1 else [out]
    for folder, run in zip(folders, runs):
        run_folder.write_run(folder, run)
    return folders


def find_resumable(
    out: Path,
    env_id: str,
    seeds: Sequence[int],
    options: Mapping[str, Any],
    changes: Mapping[str, Any],
) -> list[Path]:
    """Find the runs to resume. Whatever is given again must be as it was."""
    try:
        folders = [out] if (out / RUN_FILE).exists() else sorted(out.glob("seed-*/")) or [out]
    except OSError as error:
        raise BotyardError(f"cannot read {out}: {error.strerror}") from None
    runs = [run_folder.read_run(folder) for folder in folders]
    options, changes = _with_absolute_paths(env_id, options), _with_absolute_paths(env_id, changes)
    for run in runs:
        stored = [run["env"], sorted(each["seed"] for each in runs), run["options"]]
        given = [find_task(env_id).id, sorted(seeds) or stored[1], options or stored[2]]
        pairs: list[Any] = [*zip(("id", "seeds", "options"), stored, given)]
        pairs += [(name, run["recipe"].get(name), value) for name, value in changes.items()]
        for name, old, new in pairs:
            if old != new:
                raise BotyardError(
                    f"{out} was begun with {name} {brief(old)}, and cannot resume with {brief(new)}"
                )
    return folders


def train(folder: Path, report: Report = lambda point: None) -> Result:
    """Take the run in a folder from its checkpoint, if it has one, to its end."""
    run = run_folder.read_run(folder)
    if "result" in run:
        return run["result"]
    with _one_thread():
        training = Training(folder, run)
        run["result"] = training.finish(report)
    run_folder.write_run(folder, run, overwrite=True)
    return run["result"]


def train_on_worker(env_id: str, folder: Path) -> Result:
    """Train a run in another process, where "module:id" must first register a user's task."""
    find_task(env_id)
    return train(folder)


class Training:
    def __init__(self, folder: Path, run: Run) -> None:
        from .curve import Curve

        self.folder, self.run = folder, run
        try:
            self.learner = learner = _learner(run)
        except BotyardError as error:
            raise BotyardError(f"{folder / RUN_FILE}: {error}") from None
        self.curve = Curve(run["env"], learner.options, learner.columns, learner.imitation_steps)
        if (folder / CHECKPOINT_FILE).exists():
            with run_folder.stored_arrays(folder / CHECKPOINT_FILE, "the checkpoint is") as arrays:
                learner.restore(arrays)
                self.curve.restore(arrays["curve"])
        for scratch in folder.rglob(f".{'[0-9a-f]' * 12}.partial*"):  # left by a kill
            with contextlib.suppress(OSError):
                scratch.unlink()

    def finish(self, report: Report) -> Result:
        from ..recording.gif import write_episode_gif

        learner, saved_at = self.learner, time.monotonic()
        while learner.num_timesteps < learner.total_steps:
            point = learner.next_rollout()
            self.curve.add(point)
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                self.save()
                saved_at = time.monotonic()
            report(point | {"total_steps": learner.total_steps})
        self.save()
        write_episode_gif(
            EvaluationSetup(self.run["env"], self.folder, self.run["options"]),
            self.folder / "play.gif",
        )
        return {
            "steps": learner.total_steps,
            "seconds": round(learner.seconds, 2),
            "env_seconds": round(learner.training_env.env_seconds, 2),
        }

    def save(self) -> None:
        """Bring the folder up to date. The checkpoint comes first: it can remake the others."""
        state = self.learner.snapshot()
        if not all(np.isfinite(array).all() for array in state.values()):
            raise BotyardError(f"training has diverged; {self.folder} keeps its last checkpoint")
        run_folder.write_arrays(
            self.folder / CHECKPOINT_FILE, state | {"curve": self.curve.table()}
        )
        weights = run_folder.network_arrays(self.learner.policy.export())
        run_folder.write_arrays(self.folder / WEIGHTS_FILE, weights)
        self.curve.write(self.folder)


def _learner(run: Run) -> Any:
    for module in ("stable_baselines3", "matplotlib", "tensorboard"):
        import_extra(module, "train")
    from .ppo import Learner

    recipe, policy_config = Recipe.parse({}, run["recipe"]), PolicyConfig.parse({}, run["wiring"])
    return Learner(run["env"], recipe.options | run["options"], recipe, policy_config, run["seed"])


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """Keep torch to one thread. More gain little, and a run would depend on their number."""
    torch = import_extra("torch", "train")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
