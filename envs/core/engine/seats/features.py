"""The loop that turns some seats' observations into their features."""

from typing import Any, NamedTuple

import numpy as np

from ...features import FeatureKernels, do_nothing
from ...jit import Job, Loop, kernel, row_of, wrapper_kernel
from ...records import Array, allocate, per_row, preset
from ...world import World
from ..simulation import Simulation


class FeatureMemory(NamedTuple):
    """What the features of some seats keep of one row's episode."""

    settings: Any
    #: One for each seat.
    memories: Array
    #: Their last actions, in the world's own form. The seats' actions are written straight here.
    actions: Array
    #: How many of the episode's steps they have seen.
    steps: Array


class FeatureArrays(NamedTuple):
    """The rest of what the loop needs for one row."""

    episode: Any
    variant: int
    settings_by_variant: Array
    idle: Array
    #: The same memory as `FeatureMemory.memories`, as bytes.
    memory_bytes: Array
    obs: Array
    #: These two have no seats where episodes do not restart within a step.
    final_obs: Array
    final_features: Array


def feature_memory(world: World[Any], rows: int, seats: int) -> FeatureMemory | None:
    if (form := world.feature_form()) is None:
        return None
    memories = per_row(form.memory.dtype, seats, *form.memory.shape)
    actions = per_row(float, seats, np.size(world.action_form().idle))
    return allocate(
        FeatureMemory(preset(form.settings), memories, actions, per_row(np.int64, 1)), rows
    )


def features_loop(
    simulation: Simulation, world: World[Any], memory: FeatureMemory, *arrays: Array
) -> Loop:
    """`arrays` are the last three of `FeatureArrays`, and then the features."""
    form, forms = world.feature_form(), world.config.forms()
    assert form is not None
    variants: list[Any] = [
        variant.with_forms(forms).feature_form() for variant in simulation.variants
    ]
    own = FeatureArrays(
        simulation.episodes,
        simulation.playing_variants(),  # type: ignore[arg-type]
        np.array([[variant.settings for variant in variants]]),
        np.array(world.action_form().idle, float).reshape(1, 1, -1),
        memory.memories.reshape(simulation.rows, -1).view(np.uint8),
        *arrays[:-1],
    )
    kernels = FeatureKernels(form.extract, form.remember, do_nothing)
    return Loop(extract_rows, kernels, (memory, own, arrays[-1]), simulation.is_compiled)


@wrapper_kernel
def extract_rows(kernels: FeatureKernels, arguments: tuple[Any, Any, Array], job: Job) -> None:
    """It can be run twice on one position, and then remembers it once."""
    memories, arrays, features = arguments
    for row in range(job.first, job.stop):
        kept, own = row_of(memories, row), row_of(arrays, row)
        episode = own.episode
        if episode.has_final_obs and len(own.final_obs):
            episode.has_final_obs = False
            remember(kernels, kept, own.final_obs, kept.actions)
            extract(kernels, kept, own.final_obs, own.final_features)
        if episode.steps == 0:
            memories.settings[row] = own.settings_by_variant[own.variant]
            own.memory_bytes[:] = 0
            remember(kernels, kept, own.obs, own.idle)
        elif episode.steps != kept.steps[0] and episode.next_seat == 0:
            remember(kernels, kept, own.obs, kept.actions)
        if episode.next_seat == 0:
            kept.steps[0] = episode.steps
        if job.ticks_left == 0:
            extract(kernels, row_of(memories, row), own.obs, features[row])


@kernel
def remember(kernels: FeatureKernels, kept: FeatureMemory, obs: Array, actions: Array) -> None:
    """If there is only one action, it serves all seats."""
    for place in range(len(obs)):
        action = actions[min(place, len(actions) - 1)]
        kernels.remember(kept.settings, kept.memories[place], obs[place], action)


@kernel
def extract(kernels: FeatureKernels, kept: FeatureMemory, obs: Array, features: Array) -> None:
    for place in range(len(obs)):
        kernels.extract(kept.settings, kept.memories[place], obs[place], features[place])
