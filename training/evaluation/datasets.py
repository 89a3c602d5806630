"""A policy's episodes as a Minari dataset, for offline RL and imitation."""

import contextlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import psutil

from ...envs.core.engine.batch import Batch
from ...envs.core.layout import map_parts
from ...errors import BotyardError, brief, import_extra
from ...policies.compiled import CompiledPolicy
from ...policies.loading import policy_name
from ...registry import load_entry_point, require_numbers, short_id
from .setup import CLOCKED_STEPS, MODEL_OPTIONS, EpisodeRunner, Setup, resolve

BUFFER_BYTES = 256 * 2**20  # for the episodes that are played at once, if all ran to the limit
MOST_ROWS = 256
ARRAY_BYTES = 8000  # more than HDF5 needs for the header and index of one array
ZEROS_BYTES = 2**20
MOVE_FIELDS = ("actions", "rewards", "terminations", "truncations")
DATASET_ID = re.compile(r"([\w-]{2,}/)*[\w-]+-v\d+")


def collect(
    env_id: str,
    policy: Any = "scripted",
    episodes: int | None = None,
    seed: Any = 0,
    *,
    dataset_id: str | None = None,
    deterministic: bool = True,
    **options: Any,
) -> Any:
    """Play a policy in the seat that `gym.make` gives, and store its episodes for Minari.

    Args:
        env_id: The task, such as "NanoBot-v0".
        policy: Anything that `load_policy` takes.
        episodes: How many episodes to play. The default is 100, or one for each of some seeds.
        seed: Episode i is played with seed + i. A list gives each episode its own.
        dataset_id: Its name for `minari.load_dataset`. The default is "botyard/ID/POLICY-v0". An
            existing dataset is never replaced, and a new one appears only once it is whole.
        deterministic: With False, a network samples its actions.
        **options: The options of `gym.make`. `observation` and `actions` choose what is stored,
            while the policy keeps the forms that it needs.

    Returns:
        The `MinariDataset`.
    """
    require_numbers(env_id, "a dataset")
    minari = import_extra("minari", "datasets")
    import_extra("h5py", "datasets")
    options["others"] = options.get("others") or "scripted"
    source = EpisodeSource(
        resolve(
            env_id, policy, options, episodes, seed, deterministic=deterministic, keeps_forms=True
        )
    )
    name = policy_name(policy)
    if dataset_id is None:
        parts = short_id(source.world.task_id), re.split(r"[/\\]", name.rstrip("/\\"))[-1]
        dataset_id = "botyard/{}/{}-v0".format(*(re.sub(r"[^\w-]+", "_", p) for p in parts))
    if not (isinstance(dataset_id, str) and DATASET_ID.fullmatch(dataset_id)):
        raise BotyardError(f"dataset_id must look like 'mine/caves-v0', not {brief(dataset_id)}")
    env = source.env()
    try:
        folder = minari.storage.get_dataset_path(dataset_id).absolute()
        with _new_folder(folder, dataset_id) as draft:
            storage = _new_storage(minari, draft / "data", dataset_id, env, name)
            for played in source.episodes():
                _require_disk_space(storage.data_path / "main_data.hdf5", played)
                storage.update_episodes([minari.data_collector.EpisodeBuffer(**e) for e in played])
            namespace = dataset_id.rpartition("/")[0]
            if namespace and namespace not in minari.namespace.list_local_namespaces():
                minari.namespace.create_namespace(namespace)
    except OSError as error:
        raise BotyardError(f"cannot write the dataset {dataset_id}: {error}") from None
    return minari.MinariDataset(folder / "data")


@contextlib.contextmanager
def _new_folder(folder: Path, dataset_id: str) -> Iterator[Path]:
    """Yield a folder that Minari does not see, which becomes `folder` if the block succeeds."""

    def require_absent() -> None:
        if os.path.lexists(folder):
            raise BotyardError(f"the dataset {dataset_id} exists, in {folder}; choose another id")

    require_absent()
    for old in folder.parent.glob(f".{folder.name}.*.partial"):  # left by a process that was killed
        owner = old.name.split(".")[2]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(old, ignore_errors=True)
    draft = folder.with_name(f".{folder.name}.{os.getpid()}.{secrets.token_hex(4)}.partial")
    try:
        draft.mkdir(parents=True)
        yield draft
        require_absent()  # the block may have taken a long time
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _new_storage(minari: Any, path: Path, dataset_id: str, env: Any, policy: str) -> Any:
    storage = minari.dataset.minari_storage.MinariStorage.new(
        path,
        env.observation_space,
        env.action_space,
        env.spec,
        jpeg_encoding=False,  # it would change the pictures
    )
    version = load_entry_point("botyard:__version__")
    storage.update_metadata(
        {
            "dataset_id": dataset_id,
            "algorithm_name": policy,
            "description": f"{policy} on {env.spec.id}, in botyard {version}",
            "minari_version": minari.__version__,
        }
    )
    return storage


def _require_disk_space(path: Path, episodes: list[dict[str, Any]]) -> None:
    """Grow a file by as much as some episodes may take, and cut it back.

    HDF5 crashes the interpreter when a write fails, and free space says nothing of a quota.
    """
    with path.open("ab", buffering=0) as file:
        size, needed = file.tell(), sum(map(_most_bytes, episodes))
        while needed > 0:
            needed -= file.write(bytes(min(needed, ZEROS_BYTES)))
        file.truncate(size)


def _most_bytes(value: Any) -> int:
    """An array's last chunks are padded, at worst to twice its size."""
    if isinstance(value, dict):
        return sum(map(_most_bytes, value.values()))
    return ARRAY_BYTES + 2 * np.asarray(value).nbytes


class EpisodeSource:
    """Plays episodes that `gym.make` replays from their seeds and actions."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self.world = setup, setup.asked_world
        if not isinstance(setup.policy, CompiledPolicy):
            asked = setup.asked_world.config.forms()
            self.world = setup.world.with_forms({name: asked.get(name) for name in setup.unused})
        self._options = {k: v for k, v in setup.options.items() if k not in MODEL_OPTIONS}
        self._options |= self.world.config.forms()

    def env(self) -> Any:
        """Return the env that `recover_environment` will make."""
        try:
            options = json.loads(json.dumps(self._options, default=_plain))
        except TypeError as error:
            raise BotyardError(
                f"a dataset stores its options as JSON, so name stages and policies: {error}"
            ) from None
        return gymnasium.make(self.world.task_id, **options)

    def episodes(self) -> Iterator[list[dict[str, Any]]]:
        """Yield lists of episodes, each as the fields of Minari's `EpisodeBuffer`."""
        layout, seeds = self.world.observation_layout(), self._setup.seeds
        steps = self._setup.seating.step_limit(self.world.task_id) or CLOCKED_STEPS
        rows = min(max(BUFFER_BYTES // (steps * layout.size * layout.dtype.itemsize), 1), MOST_ROWS)
        for first in range(0, len(seeds), rows):
            yield self._play(seeds[first : first + rows])

    def _play(self, seeds: list[int]) -> list[dict[str, Any]]:
        runner = self._setup.runner(len(seeds))
        is_native = self.world.config.forms() == self._setup.world.config.forms()
        batch = runner.batch if is_native else self._batch_beside(runner)
        batch.reset(seeds)
        space, lengths = batch.action_space, np.zeros(len(seeds), int)
        positions, moves = [_position(batch)], []
        while (playing := ~batch.episodes["is_over"]).any():
            chosen = runner.decide() if is_native else batch.expert_action()
            actions = np.reshape(chosen, (len(seeds), 1, *(space.shape or ())))
            if isinstance(space, gymnasium.spaces.Box):
                actions = actions.clip(space.low, space.high)
            actions = actions.astype(space.dtype)
            _, reward, terminated, truncated = batch.step(actions)
            move = zip(MOVE_FIELDS, (actions, reward, terminated, truncated))
            moves.append({name: array[:, 0].copy() for name, array in move})
            positions.append(_position(batch))
            lengths += playing
        seen, done = _by_row(positions), _by_row(moves)
        obs = batch.layout.present(seen.pop("obs"))
        return [
            {name: values[row, :length] for name, values in done.items()}
            | {
                "seed": seed,
                "observations": map_parts(itemgetter((row, slice(length + 1))), obs),
                "infos": {name: values[row, : length + 1] for name, values in seen.items()},
            }
            for row, (seed, length) in enumerate(zip(seeds, lengths))
        ]

    def _batch_beside(self, runner: EpisodeRunner) -> Batch:
        """Make a batch in the dataset's forms, which has the policy as its expert."""
        if not runner.player.deterministic:
            raise BotyardError("with deterministic=False, a dataset must be in its policy's forms")
        seats, players = self._setup.seating.assign(self.world)
        batch = Batch(
            self.world,
            runner.batch.num_envs,
            seats=seats,
            players=players,
            max_episode_steps=runner.batch.max_episode_steps,
            autoreset="disabled",
            load_expert=lambda world, seats: self._setup.policy,
        )
        batch.expert_sees_each_tick = False
        return batch


def _position(batch: Batch) -> dict[str, Any]:
    masks = {"action_mask": batch.action_mask} if batch.has_mask_info else {}
    arrays = {"obs": batch.flat_obs, **batch.metrics, **masks}
    return {name: array[:, 0].copy() for name, array in arrays.items()}


def _by_row(steps: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: np.stack([step[name] for step in steps], axis=1) for name in steps[0]}


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else os.fspath(value)
