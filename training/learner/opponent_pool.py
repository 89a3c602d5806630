"""The opponents of self-play: the learner as it was at moments of its training."""

from typing import Any

import numpy as np

from ...envs.core.records import Array
from ...policies.network import Network, NetworkPolicy

POOL_SIZE = 8


class OpponentPool(NetworkPolicy):
    """Each seat draws one of the networks for each episode."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.networks = [self.network]

    def add(self, network: Network) -> None:
        self.networks = [*self.networks, network][-POOL_SIZE:]

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        state = super().initial_state(seeds)
        return (*state, state[0].copy())

    def _outputs(self, inputs: Array, state: Any, due: Any) -> Array:
        drawn = state[-1][due] % np.uint64(len(self.networks))
        outputs = np.empty((len(inputs), self.decoder.outputs), np.float32)
        for index, network in enumerate(self.networks):
            outputs[drawn == index] = network.forward(
                inputs[drawn == index], self.extractor.image_shape
            )
        return outputs
