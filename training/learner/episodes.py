"""The mean metrics of a batch's last episodes, for the learning curve."""

from collections import deque

import numpy as np
import torch
from torch import Tensor

from ...envs.core.engine.batch import Batch
from ...envs.core.records import Array

CURVE_WINDOW = 1000  # seats' episodes behind each point of the learning curve


class RecentEpisodes:
    """Sums the metrics of ended episodes on the batch's device, and reads them once a rollout."""

    def __init__(self, batch: Batch) -> None:
        self._names, self._metrics = batch.metric_names, torch.as_tensor(batch.metric_table)
        self._steps, self._counts = (torch.as_tensor(batch.episodes[n]) for n in ("steps", "count"))
        #: Under a step limit, a game's first episode began at a random step.
        self._last_partial = 2 if batch.max_episode_steps else 0
        self._sums, self._ended = self._metrics[0] * 0, self._metrics.new_zeros(())
        #: For each of the last rollouts: its seats' episodes, and then their metrics' sums.
        self._rollouts: deque[Array] = deque()

    def add(self, is_wanted: Tensor) -> None:
        """Count the episodes that the last step ended, in some of the games."""
        ended = ((self._steps == 0) & (self._counts > self._last_partial) & is_wanted).double()
        self._sums.view(-1).addmv_(self._metrics.flatten(1).T, ended)
        self._ended += ended.sum()

    def means(self) -> dict[str, float]:
        """Return the means over the fewest last rollouts that fill the window."""
        if count := float(self._ended) * len(self._sums):
            self._rollouts.append(np.array([count, *self._sums.sum(0).tolist()]))
            self._sums.zero_()
            self._ended.zero_()
        if not self._rollouts:
            return {}
        total = np.sum(self._rollouts, axis=0)
        while total[0] - self._rollouts[0][0] >= CURVE_WINDOW:
            total -= self._rollouts.popleft()
        return dict(zip(self._names, (total[1:] / total[0]).tolist()))
