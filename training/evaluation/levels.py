"""Which levels are played, and which a policy has been trained on."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...envs.core.controls import listed_stages
from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Policy
from ...envs.core.world import World
from ...errors import BotyardError, brief, whole_number
from ...policies.loading import run_or_pretrained
from ...policies.run_folder import read_run
from ...stages.catalog import kind_of, read_stage


def levels_of(world: World[Any], seeds: Sequence[int]) -> list[int]:
    """Return the level that `reset` plays for each seed."""
    start = world.controls.start_level
    count = world.controls.num_levels or 2**64 - start
    return [start + (seed - start) % 2**64 % count for seed in seeds]


def trained_levels(record: Mapping[str, Any]) -> list[tuple[int, int]]:
    """List the (start, count) of each set of levels that a run or its ancestors trained on.

    Training without `num_levels` draws from all 2**64, and so learns none of them by heart.
    """
    sets = [
        (
            whole_number("start_level", options.get("start_level", 0), 0),
            whole_number("num_levels", options["num_levels"], 1),
        )
        for options in _lessons(record)
        if options.get("num_levels") is not None
    ]
    return sorted(set(sets))


def require_unseen(policy: Policy, world: World[Any], seeds: Sequence[int]) -> None:
    """Refuse a policy that was trained on any of these levels, by its number or as a stage."""
    levels = levels_of(world, seeds)
    for start, count in trained_levels(policy.record):
        for level in (level for level in levels if start <= level < start + count):
            raise BotyardError(
                f"the policy {policy.name} was trained on levels {start:,} to "
                f"{start + count - 1:,}, so it cannot be ranked on level {level:,}"
            )
    named = [each["stage"] for each in _lessons(policy.record) if each.get("stage") is not None]
    stages = {_text(one): one for each in named for one in listed_stages(each) or [each]}
    stages.pop(None, None)
    for level, stage in zip(levels, _stages_of(world, levels)) if stages else ():
        if (text := _text(stage)) in stages:
            raise BotyardError(
                f"the policy {policy.name} was trained on the stage {stages[text]}, "
                f"so it cannot be ranked on level {level:,}, which is the same"
            )


def _lessons(
    record: Mapping[str, Any], followed: tuple[Path, ...] = ()
) -> Iterator[Mapping[str, Any]]:
    """Yield the options of each part of a run's training, and of the runs that it started from."""
    recipe = record.get("recipe", {})
    options = recipe.get("options", {}) | record.get("options", {})
    try:
        lessons = [options, *(options | lesson for lesson in recipe.get("curriculum", ()))]
        for start, count in record.get("trained_levels", ()):
            lessons.append({"start_level": start, "num_levels": count})
    except (TypeError, ValueError) as error:
        raise BotyardError(f"a run's record of its levels is damaged: {brief(error)}") from None
    yield from lessons
    with contextlib.suppress(BotyardError):  # that run may be gone
        source = record.get("init")
        if isinstance(source, str) and (folder := run_or_pretrained(source)) not in followed:
            yield from _lessons(read_run(folder), (*followed, folder))


def _stages_of(world: World[Any], levels: Sequence[int]) -> Iterator[Any]:
    batch = Batch(world)
    for level in levels:
        batch.reset(level=level)
        variant = batch.simulation.world_of(0)
        yield vars(variant.config).get("stage") or variant.level_stage(batch.game())


def _text(stage: Any) -> str | None:
    """Return a stage in one spelling, whatever its file's format. It is None if that is gone."""
    try:
        stage = read_stage(stage) if isinstance(stage, str | Path) else stage
        return kind_of(stage).show(stage)
    except BotyardError:
        return None
