"""Making the folders of new runs, and finding those to resume or extend."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...errors import BotyardError, brief
from ...policies import run_folder
from ...policies.loading import run_or_pretrained
from ...policies.run_folder import POLICY_SETTINGS, Run
from ...policies.trained import NetworkPolicy
from ...registry import find_task
from ..evaluation.setup import resolve
from ..learner.hardware import Hardware
from .checkpoint import CHECKPOINT_FILE, read_checkpoint, write_checkpoint
from .curve import Curve
from .inputs import contents_of, copy_inputs
from .plan import checked_hp, plain_settings, stored_recipe
from .training import locked, make_learner

BUDGETS = ("steps", "seconds")


def require_empty(out: Path, what: str) -> None:
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise BotyardError(
                f"{out} already exists; a {what} needs a new or empty folder, or --resume"
            )
    except OSError as error:
        raise BotyardError(f"cannot write {out}: {error.strerror}") from None


def begin(out: Path, runs: Sequence[Run], hardware: Hardware | None = None) -> list[Path]:
    """Make a folder for each run, once all that can be refused has been. Several go in `out`."""
    if len({run["seed"] for run in runs}) < len(runs):
        raise BotyardError("a seed is given twice")
    require_empty(out, "run")
    first = try_out(runs[0], hardware)
    folders = [out / f"seed-{run['seed']}" for run in runs] if len(runs) > 1 else [out]
    for folder, run in zip(folders, runs):
        if "init" in run:  # so that the run no longer needs the other
            write_checkpoint(folder, first, Curve(run["env"], first.columns))
        if copies := copy_inputs(folder, run):
            run = {**run, "copies": copies}
        run_folder.write_run(folder, run)
    return folders


def try_out(run: Run, hardware: Hardware | None = None) -> Any:
    """Make a run's learner and start each lesson. A faulty policy shows when it first acts."""
    hardware = hardware or Hardware()
    with hardware.in_use():
        learner = make_learner(run, hardware)
        world = resolve(run["env"], "idle", run_folder.played_options(run["options"])).world
        NetworkPolicy("in training", learner.network(), run, world)
        if "init" in run:
            source = run_or_pretrained(run["init"])
            network, has_more = run_folder.read_network(source), (source / CHECKPOINT_FILE).exists()
            try:
                with contextlib.suppress(BotyardError):  # the learner says how the layers differ
                    network = NetworkPolicy("to start from", network, run, world).network
                learner.start_from(network, read_checkpoint(source) if has_more else {})
            except BotyardError as error:
                raise BotyardError(f"cannot start from {source}: {error}") from None
        for lesson in range(len(learner.env.lessons)):
            learner.begin(learner.schedule.phase._replace(lesson=lesson), 0)
    return learner


def find_resumable(
    out: Path,
    env_id: str,
    options: Mapping[str, Any],
    hp: Mapping[str, Any],
    **settings: Any,
) -> list[Path]:
    """Find the runs to resume, and extend the finished ones if they are given more to spend.

    Whatever else is given again must be as it was. `settings` are `seeds`, `algo` and `init`.
    """
    folders = run_folder.runs_in(out)
    runs = [run_folder.read_run(folder) for folder in folders]
    options, hp = plain_settings(env_id, options), checked_hp(env_id, runs[0]["algo"], hp)
    given = {"id": find_task(env_id).id, **{k: v for k, v in settings.items() if v is not None}}
    budget = {name: hp[name] for name in BUDGETS if name in hp}
    extended = []
    for folder, run in zip(folders, runs):
        recipe = plain_settings(env_id, vars(stored_recipe(run)) | run["policy"])
        if "result" in run and any(recipe[name] != budget[name] for name in budget):
            _require_room_to_extend(folder, run, budget)
            extended.append(folder)
            recipe |= budget
        stored = {"id": run["env"], "seeds": sorted(each["seed"] for each in runs), **run}
        for asked, old in ((given, stored), (options, run["options"]), (hp, recipe)):
            for name, new in asked.items():
                if contents_of(name, old.get(name)) != contents_of(name, new):
                    raise BotyardError(
                        f"{out} was begun with {name} {brief(old.get(name))}, "
                        f"and cannot resume with {brief(new)}"
                    )
        _require_code_named(out, run, options | hp)
    for folder in extended:
        _extend(folder, budget)
    return folders


def _require_code_named(out: Path, run: Run, given: Mapping[str, Any]) -> None:
    for table in (run["options"], run["recipe"]):
        for name in POLICY_SETTINGS:
            if run_folder.names_code(policy := table.get(name)) and given.get(name) != policy:
                words = "--imitate " if name == "imitate" else f"--set {name}="
                raise BotyardError(
                    f"{out} was begun with {name} {policy!r}, and loading that runs code; "
                    f"if you trust it, add {words}{policy!r}"
                )


def _require_room_to_extend(folder: Path, run: Run, budget: dict[str, Any]) -> None:
    stored_recipe({**run, "recipe": run["recipe"] | dict.fromkeys(BUDGETS) | budget})
    result: Any = run["result"]
    for name, total in budget.items():
        if total is not None and total <= result[name]:
            raise BotyardError(
                f"{folder} has finished after {result[name]:,} {name}; "
                f"to extend it, give a larger total than that, not {total:,}"
            )
    if not (folder / CHECKPOINT_FILE).exists():
        raise BotyardError(
            f"{folder} has no {CHECKPOINT_FILE} to extend; start from it with --init"
        )
    read_checkpoint(folder)


def _extend(folder: Path, budget: dict[str, Any]) -> None:
    with locked(folder):
        run = run_folder.stored_run(folder)
        if result := run.pop("result", None):
            run["extended_at"] = [result["steps"], result["seconds"]]
            run["recipe"] |= dict.fromkeys(BUDGETS) | budget
            run_folder.write_run(folder, run, overwrite=True)
