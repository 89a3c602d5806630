"""What a run takes from outside its folder: stage files, and other policies."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...envs.core.controls import listed_stages
from ...errors import BotyardError
from ...policies.loading import policy_names
from ...policies.run_folder import POLICY_SETTINGS, RUN_FILE, WEIGHTS_FILE, Run, names_code
from ...registry import find_task
from ...stages.catalog import is_bundled
from ...stages.files import new_file

COPIES_FOLDER = "inputs"


def with_absolute_paths(env_id: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Make paths absolute: a run is resumed, played and sent to workers from other folders."""
    policies = policy_names(find_task(env_id))

    def anchored(key: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [anchored(key, item) for item in value]
        is_name = is_bundled(value) if key == "stage" else value in policies
        if is_name or not isinstance(value, str | os.PathLike):
            return value
        path = Path(os.path.expanduser(value))  # noqa: PTH111
        return str(path.parent.resolve() / path.name) if value and os.path.lexists(path) else value

    paths = {"stage", *POLICY_SETTINGS}
    found = {
        key: anchored(key, value) if key in paths else value for key, value in settings.items()
    }
    for table in training_options(found):
        table |= with_absolute_paths(env_id, table)
    return found


def require_no_code(recipe: Mapping[str, Any]) -> None:
    """A record may be anyone's, and a user who resumes it names only its top-level policies."""
    for table in training_options(recipe):
        for name in (name for name in POLICY_SETTINGS if names_code(table.get(name))):
            raise BotyardError(
                f"{name} in a recipe's options or curriculum must be a name or a run folder, "
                f"not {table[name]!r}, since loading that runs code"
            )


def training_options(recipe: Mapping[str, Any]) -> list[dict[str, Any]]:
    """List the tables of env options that some hyper-parameters hold."""
    lessons = recipe.get("curriculum")
    tables = [recipe.get("options"), *(lessons if isinstance(lessons, list | tuple) else ())]
    return [table for table in tables if isinstance(table, dict)]


def copy_inputs(folder: Path, run: Run) -> dict[str, Any]:
    """Copy the stage files and run folders that a run names. Return its table of `copies`."""
    settings, copies = run["options"] | {"imitate": run["recipe"].get("imitate")}, dict[str, Any]()
    if (stage := settings.get("stage")) is not None and not is_bundled(stage):
        listed = listed_stages(stage)
        names = [_copy_stage(folder, number, each) for number, each in enumerate(listed or [stage])]
        copies["stage"] = names if listed else names[0]
    for key in POLICY_SETTINGS:
        if source := _run_folder(settings.get(key)):
            copies[key] = f"{COPIES_FOLDER}/{key}"
            for name in (RUN_FILE, WEIGHTS_FILE):
                _copy(source / name, folder / copies[key] / name)
    return copies


def contents_of(key: str, value: Any) -> Any:
    """Return what a setting stands for, so that a file equals its copy, and not its past self."""
    if key == "stage" and value is not None:
        stages = listed_stages(value) or [value]
        return [each if is_bundled(each) else _read(Path(str(each))) for each in stages]
    if key in POLICY_SETTINGS and (source := _run_folder(value)):
        return _read(source / WEIGHTS_FILE)
    return value


def _run_folder(policy: Any) -> Path | None:
    is_path = isinstance(policy, str) and Path(policy).is_absolute()
    return Path(policy) if is_path and not names_code(policy) else None


def _copy_stage(folder: Path, number: int, stage: str) -> str:
    if is_bundled(stage):
        return stage
    name = f"{COPIES_FOLDER}/stages/{number}-{Path(stage).name}"
    _copy(Path(stage), folder / name)
    return name


def _copy(source: Path, copy: Path) -> None:
    with new_file(copy) as scratch:
        scratch.write_bytes(_read(source))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BotyardError(f"cannot read {path}: {error.strerror}") from None
