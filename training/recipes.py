"""How each task is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """Settings for SB3's PPO. A step is one sample from one seat."""

    steps: int = 2_000_000
    #: Seats stepped together. An env with several fills several.
    seats: int = 256
    rollout_steps: int = 32
    minibatch: int = 1024
    epochs: int = 4
    #: It falls to zero over the run.
    learning_rate: float = 1.5e-3
    gamma: float = 0.99
    gae_lambda: float = 0.9
    entropy: float = 0.01
    layers: tuple[int, ...] = (128, 64)
    #: Env options for training, under the user's own.
    options: Mapping[str, Any] = field(default_factory=dict)


CAVE = Recipe(options={"reward": "shaped"})
RINK = Recipe(options={"reward": "shaped"})
RECIPES = {
    "botyard/NanoBot-v0": CAVE,
    "botyard/Wumpus-v0": CAVE,
    "botyard/WumpusTextbook-v0": CAVE,
    "botyard/WumpusArena-v0": CAVE,
    "botyard/Rollerslam-v0": RINK,
    "botyard/Rollerslam3v3-v0": RINK,
    "botyard/RollerslamShoot-v0": RINK,
    "botyard/RollerslamLap-v0": RINK,
}
