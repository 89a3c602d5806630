"""Runs a world's features, and its mask, on the observations that a policy is given."""

from typing import Any

import numpy as np

from ..envs.core.features import FeatureForm, FeatureKernels, do_nothing
from ..envs.core.jit import Job, Kernel, compile_for, kernel
from ..envs.core.records import Array


@kernel
def extract_seats(
    kernels: FeatureKernels,
    kept: tuple[Array, Array],
    seen: tuple[Array, Array],
    due: Array,
    made: Any,
) -> None:
    (settings, memories), (obs, actions), (features, masks) = kept, seen, made
    for seat in range(len(obs)):
        kernels.remember(settings[seat], memories[seat], obs[seat], actions[seat])
    for index, seat in enumerate(due):
        kernels.extract(settings[seat], memories[seat], obs[seat], features[index])
        kernels.mask(settings[seat], memories[seat], obs[seat], masks[index])


@kernel
def extract_each(kernels: FeatureKernels, arguments: tuple[Any, ...], job: Job) -> None:
    """For a GPU, where the job's rows are seats, and all of them count as due."""
    (settings, memories), (obs, actions), only, (features, masks) = arguments
    for seat in range(job.first, job.stop):
        own = slice(seat, seat + 1)
        kept, seen = (settings[own], memories[own]), (obs[own], actions[own])
        extract_seats(kernels, kept, seen, only, (features[own], masks[own]))


class FeatureExtractor:
    """Its state is the settings and the memory of each seat.

    Args:
        form: The features.
        extracts: False leaves the features out, for a policy that needs only their mask.
        flags: The size of the mask, or 0 for none.
    """

    def __init__(self, form: FeatureForm, extracts: bool, flags: int) -> None:
        self._settings, self._memory = form.settings, form.memory
        self._sizes = form.layout.size * extracts, flags
        extract, mask = form.extract if extracts else do_nothing, form.mask if flags else do_nothing
        self._kernels = FeatureKernels(extract, form.remember, mask)
        self._loop: Kernel | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loop": None}

    def initial_state(self, seats: int) -> tuple[Array, Array]:
        memories = np.zeros((seats, *self._memory.shape), self._memory.dtype)
        return np.repeat(self._settings[None], seats), memories

    def __call__(self, state: Any, obs: Array, actions: Array, due: Array) -> tuple[Array, Array]:
        """Let every seat remember a step. Return the features and the masks of those that are due.

        The compiled loop checks nothing: all arrays must be contiguous, and of their own types.
        """
        features = np.empty((len(due), self._sizes[0]), np.float32, like=obs)
        made = features, np.ones((len(due), self._sizes[1]), np.int8, like=obs)
        if not isinstance(obs, np.ndarray):
            only = np.zeros(1, np.int64, like=obs)
            obs.run_rows(extract_each, self._kernels, (tuple(state), (obs, actions), only, made))
            return made
        arguments = tuple(state), (obs, actions), due, made
        self._loop = self._loop or compile_for(extract_seats, self._kernels, arguments)
        self._loop(arguments)
        return made
