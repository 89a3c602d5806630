"""The optimiser. On networks as small as ours, it learns from far fewer samples than Adam."""

import math
from collections.abc import Mapping

import torch

MOMENTUM, SQUARES_DECAY = 0.9, 0.99
ADAM_SIZE = 0.2  # the usual root mean square of one of Adam's steps, over its learning rate
# Jordan's quintic, which drives every singular value towards 1 within a few rounds.
QUINTIC, ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Muon:
    """Muon for the hidden layers' weights, and Adam for the rest, with one learning rate.

    torch's own Muon works in bfloat16, which most laptop CPUs emulate slowly.
    """

    def __init__(self, weights: Mapping[str, torch.Tensor], hidden: tuple[str, ...]) -> None:
        """`hidden` lists how the names of the hidden layers begin."""
        self.weights = weights
        self.hidden = {
            n for n, weight in weights.items() if n.startswith(hidden) and weight.ndim > 1
        }
        self.state = {name: {"mean": torch.zeros_like(weights[name])} for name in weights}
        for name in (name for name in weights if name not in self.hidden):
            self.state[name] |= {
                "square": torch.zeros_like(weights[name]),
                "count": weights[name].new_zeros(()),
            }

    @torch.no_grad()
    def step(self, rate: torch.Tensor) -> None:
        """Follow the gradients, and clear them. A CUDA graph would freeze a plain `rate`."""
        for name, weight in self.weights.items():
            if weight.grad is None:
                continue
            state = self.state[name]
            state["mean"].lerp_(weight.grad, 1 - MOMENTUM)
            if name in self.hidden:
                matrix = weight.grad.lerp(state["mean"], MOMENTUM).flatten(1)
                size = ADAM_SIZE * math.sqrt(max(matrix.shape))
                weight.addcmul_(orthogonalised(matrix).reshape(weight.shape), rate, value=-size)
            else:
                state["square"].lerp_(weight.grad.square(), 1 - SQUARES_DECAY)
                count = state["count"].add_(1)
                spread = (1 - torch.pow(SQUARES_DECAY, count)).sqrt_()
                step = rate * spread / (torch.pow(MOMENTUM, count) - 1)
                weight.addcdiv_(state["mean"] * step, state["square"].sqrt().add_(1e-7))
            weight.grad = None


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Keep a matrix's singular vectors, and bring its singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    linear, cubic, quintic = QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix
