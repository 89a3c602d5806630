"""Models that Stable-Baselines3 has saved. Loading one runs code from the file."""

import json
import zipfile
from pathlib import Path
from typing import Any

from ..envs.core.records import Array
from ..envs.core.world import World
from ..errors import BotyardError, brief, import_extra
from .base import BatchedPolicy

# By a part of the module name of the saved policy's class. A2C's loads as PPO's, DDPG's as TD3's.
ALGORITHMS = {
    "maskable": ("sb3_contrib", "MaskablePPO"),
    "recurrent": ("sb3_contrib", "RecurrentPPO"),
    "qrdqn": ("sb3_contrib", "QRDQN"),
    "tqc": ("sb3_contrib", "TQC"),
    "dqn": ("stable_baselines3", "DQN"),
    "sac": ("stable_baselines3", "SAC"),
    "td3": ("stable_baselines3", "TD3"),
    "common": ("stable_baselines3", "PPO"),
}


class SavedModel(BatchedPolicy):
    def __init__(self, path: Path, world: World[Any]) -> None:
        super().__init__(str(path), world, world.config.forms())
        self.model = _load(path)
        shapes = self.model.observation_space.shape, self.observation_space.shape
        if shapes[0] != shapes[1] or self.model.action_space != self.action_space:
            raise BotyardError(
                f"the policy {path} does not fit {world.task_id}: it maps shape {shapes[0]} to "
                f"{self.model.action_space}, and the task needs {shapes[1]} to {self.action_space}"
            )

    def _act(self, obs: Array, state: Any, starts: Any, deterministic: bool) -> tuple[Array, Any]:
        return self.model.predict(obs, state or None, starts, deterministic)


def _load(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            origin = json.loads(archive.read("data"))["policy_class"]["__module__"].split(".")
    except FileNotFoundError:
        raise BotyardError(f"{path}: no such file") from None
    except (OSError, LookupError, TypeError, ValueError, zipfile.BadZipFile):
        raise BotyardError(f"{path}: not a model saved by Stable-Baselines3") from None
    module, name = ALGORITHMS[next((key for key in ALGORITHMS if key in origin), "common")]
    algorithm = getattr(import_extra(module, "train"), name)
    try:
        return algorithm.load(path, device="cpu")
    except Exception as error:  # unpickling can raise anything
        raise BotyardError(f"{path}: cannot be loaded as {name}: {brief(error)}") from error
