"""The distributions of picks. Each method gives a row for each part, and a column for each sample.

With the samples last, torch vectorises a softmax over few values.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ...policies.decoding import MASKED_LOGIT

LOWEST_LOG = -30.0  # exp is slow where it underflows
LOG_ROOT_TAU = math.log(math.tau) / 2


class MultiCategorical:
    """A categorical for each part of a discrete action. `logits` has a row for each sample."""

    def __init__(self, logits: Tensor, sizes: Sequence[int]) -> None:
        self.parts = [part.log_softmax(0) for part in logits.T.contiguous().split(list(sizes))]

    def sample(self) -> Tensor:
        picks = []
        for part in self.parts:
            totals = part.exp().cumsum(0)
            picks.append((totals <= torch.rand_like(totals[0]) * totals[-1]).sum(0))
        return torch.stack(picks)

    def log_prob(self, picks: Tensor) -> Tensor:
        return torch.cat([part.gather(0, at[None]) for part, at in zip(self.parts, picks.long())])

    def imitation_loss(self, picks: Tensor) -> Tensor:
        """It is 0 for a pick that is masked, which the network cannot make."""
        found = self.log_prob(picks)
        return -found * (found > MASKED_LOGIT / 2)

    def entropy(self) -> Tensor:
        parts = [part.clamp(LOWEST_LOG) for part in self.parts]
        return -torch.stack([(part.exp() * part).sum(0) for part in parts])


class Gaussian:
    """Independent normals. `means` has a row for each sample."""

    def __init__(self, means: Tensor, log_std: Tensor) -> None:
        self.means, self.log_std = means.T, log_std[:, None]

    def sample(self) -> Tensor:
        return self.means + self.log_std.exp() * torch.randn_like(self.means)

    def log_prob(self, picks: Tensor) -> Tensor:
        deviations = (picks - self.means) / self.log_std.exp()
        return -deviations.square() / 2 - self.log_std - LOG_ROOT_TAU

    def imitation_loss(self, picks: Tensor) -> Tensor:
        return -self.log_prob(picks)

    def entropy(self) -> Tensor:
        return (self.log_std + LOG_ROOT_TAU + 0.5).expand_as(self.means)
