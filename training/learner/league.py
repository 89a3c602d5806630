"""The opponents of self-play: the learner as it was at moments of its training."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.core.records import Array
from ...envs.core.world import World
from ...policies.network import Network
from ...policies.run_folder import network_arrays, network_from
from ...policies.trained import NetworkPolicy

SNAPSHOTS = 16  # that a run adds
MEMBERS = 8  # the last of them, which are kept


class League(NetworkPolicy):
    """Each seat draws one of the `members` for each episode. The list may change at any time."""

    def __init__(self, members: list[Network], run: Mapping[str, Any], world: World[Any]) -> None:
        super().__init__("of self-play", members[0], run, world)
        self.members = members

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        state = super().initial_state(seeds)
        return (*state, state[0].copy())

    def reseed(self, state: Any, starts: Array, seeds: Any) -> None:
        super().reseed(state, starts, seeds)
        state[-1][starts] = state[0][starts]

    def weights(self) -> list[Network]:
        return self.members

    def _forward(self, inputs: Array, state: Any, due: Any) -> tuple[Array, Array]:
        memory, lots = state[3][due], state[-1][due]
        outputs = np.empty((len(inputs), self.decoder.outputs), np.float32, like=inputs)
        for index, network in enumerate(self.members):
            if len(rows := np.flatnonzero(lots % np.uint64(len(self.members)) == index)):
                outputs[rows], memory[rows] = network.forward(
                    inputs[rows], memory[rows], self.interface.image_shape
                )
        return outputs, memory


def member_arrays(members: list[Network]) -> dict[str, Array]:
    """Name the members' weights for a checkpoint."""
    return {
        f"pool.{index}.{name}": array
        for index, network in enumerate(members)
        for name, array in network_arrays(network).items()
    }


def members_from(arrays: dict[str, Array]) -> list[Network]:
    stored: dict[int, dict[str, Array]] = {0: {}}
    for name in (name for name in arrays if name.startswith("pool.")):
        _, index, key = name.split(".")
        stored.setdefault(int(index), {})[key] = arrays[name]
    return [network_from(stored[index]) for index in sorted(stored)]
