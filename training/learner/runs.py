"""A training run, from what the user asks for to a finished run folder."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from ...envs.core.rng import checked_seed
from ...errors import BotyardError, brief, import_extra
from ...policies import run_folder
from ...policies.network import PolicyConfig
from ...policies.run_folder import POLICY_SETTINGS, RUN_FILE, VERSION, WEIGHTS_FILE, Result, Run
from ...registry import find_task
from ..evaluation.setup import EvaluationSetup
from .inputs import contents_of, copy_inputs, with_absolute_paths
from .recipes import Recipe, recipe_for

CHECKPOINT_FILE, LOCK_FILE = "checkpoint.npz", ".lock"
CHECKPOINT_SECONDS = 20.0
MOST_IMITATION_IN_SELF_PLAY = 0.5  # of the steps
Report = Callable[[dict[str, float]], None]


def plan(env_id: str, seed: int, options: Mapping[str, Any], changes: Mapping[str, Any]) -> Run:
    """Settle everything about a run. `changes` replace parts of the task's recipe."""
    world = EvaluationSetup(env_id, "idle", dict(options)).world
    options, changes = with_absolute_paths(env_id, options), with_absolute_paths(env_id, changes)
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
        if copies := copy_inputs(folder, run):
            run = {**run, "copies": copies}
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
    options, changes = with_absolute_paths(env_id, options), with_absolute_paths(env_id, changes)
    given = {"id": find_task(env_id).id, **options, **changes}
    given |= {"seeds": sorted(seeds)} if seeds else {}
    for run in runs:
        stored: dict[str, Any] = {"id": run["env"], "seeds": sorted(each["seed"] for each in runs)}
        stored |= {name: run["options"].get(name) for name in options}
        stored |= {name: run["recipe"].get(name) for name in changes}
        for name, new in given.items():
            if contents_of(name, old := stored[name]) != contents_of(name, new):
                raise BotyardError(
                    f"{out} was begun with {name} {brief(old)}, and cannot resume with {brief(new)}"
                )
        _require_code_named(out, run, given)
    return folders


def _require_code_named(out: Path, run: Run, given: Mapping[str, Any]) -> None:
    for table in (run["options"], run["recipe"], run["recipe"].get("options", {})):
        for name in POLICY_SETTINGS:
            if run_folder.names_code(policy := table.get(name)) and given.get(name) != policy:
                words = "--imitate " if name == "imitate" else f"--set {name}="
                raise BotyardError(
                    f"{out} was begun with {name} {policy!r}, and loading that runs code; "
                    f"if you trust it, add {words}{policy!r}"
                )


def train(folder: Path, report: Report = lambda point: None) -> Result:
    """Take the run in a folder from its checkpoint, if it has one, to its end."""
    if "result" not in run_folder.read_run(folder):
        with _locked(folder), _one_thread():
            run = run_folder.read_run(folder)  # another process may just have finished it
            if "result" not in run:
                run_folder.write_result(folder, Training(folder, run).finish(report))
        with contextlib.suppress(OSError):
            (folder / LOCK_FILE).unlink()
    return run_folder.read_run(folder)["result"]


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of a run. The system frees the lock when its holder dies."""
    try:
        held = filelock.FileLock(folder / LOCK_FILE).acquire(blocking=False)
    except filelock.Timeout:
        raise BotyardError(
            f"{folder} is being trained by another process, which may be suspended; "
            "let that one go on, or end it"
        ) from None
    except OSError as error:
        raise BotyardError(f"cannot write {folder}: {error.strerror}") from None
    with held:
        yield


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
