"""A batched TorchRL env over a batch, with a group of agents for each side."""

from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Bounded, Categorical, Composite, MultiCategorical, Unbounded
from torchrl.data.tensor_specs import BoxList, CategoricalBox
from torchrl.envs import EnvBase

from ..envs.core.engine.batch import Batch
from ..envs.core.layout import Layout, map_parts
from ..envs.core.records import Array
from ..envs.core.render.window import Viewer
from ..envs.core.rng import checked_seed
from ..errors import BotyardError
from ..make import make_batch

END_FLAGS = ("done", "terminated", "truncated")


class Group(NamedTuple):
    """The caller's seats on one side."""

    name: str
    #: Their places along the second axis of the batch's arrays.
    places: list[int]

    def of(self, array: Any, dtype: torch.dtype | None = None) -> torch.Tensor:
        """Copy the group's part of one of the batch's arrays."""
        first, count = self.places[0], len(self.places)
        are_adjacent = self.places[-1] - first + 1 == count
        part = torch.as_tensor(array)[
            :, slice(first, first + count) if are_adjacent else self.places
        ]
        return part.to(dtype or part.dtype, copy=True)


def groups_of(batch: Batch) -> list[Group]:
    """Name each side after its kind of agent, or "agents" if it has several kinds."""
    seats = batch.world.seats()
    names = {}
    for side in dict.fromkeys(seat.side for seat in seats):
        kind, *other_kinds = {seat.group for seat in seats if seat.side == side}
        names[side] = "agents" if other_kinds else kind
    if len(set(names.values())) < len(names):
        names = {side: f"{name}_side{side}" for side, name in names.items()}
    places: dict[str, list[int]] = {}
    for place, seat in enumerate(batch.seats):
        places.setdefault(names[seats[seat].side], []).append(place)
    return [Group(*item) for item in places.items()]


class RepeatedMultiCategorical(MultiCategorical):
    """A spec whose agents all have the same choices.

    TorchRL's own is made and sampled one number at a time, which takes far longer than a step.
    """

    nvec: torch.Tensor

    def __init__(self, nvec: Any, shape: Any = None, mask: Any = None, **options: Any) -> None:
        counts = torch.as_tensor(nvec)
        whole = counts.shape if shape is None else torch.Size(shape)
        super().__init__(counts[(0,) * (counts.ndim - 1)], **options)
        boxes: list[Any] = [CategoricalBox(count) for count in self.nvec.tolist()]
        for size in whole[:-1]:
            boxes = [BoxList([box] * size) for box in boxes]
        self.nvec, self.shape, self.space = counts.expand(whole), whole, BoxList(boxes)
        self.update_mask(mask)

    def rand(self, shape: Any = None) -> torch.Tensor:
        if self.mask is not None:
            return super().rand(shape)
        shares = torch.rand((*(shape or ()), *self.shape), device=self.device)
        return (shares * self.nvec.to(self.device)).to(self.dtype)


class TorchRLEnv(EnvBase):
    """A TorchRL env with one row for each of a batch's.

    The batch must not restart rows by itself. TorchRL resets those that are done, and so the last
    step of an episode holds its final observation.
    """

    def __init__(self, batch: Batch, has_state: bool = True) -> None:
        super().__init__(device=torch.as_tensor(batch.reward).device, batch_size=[batch.num_envs])
        self.batch, self._groups = batch, groups_of(batch)
        #: The names of each group's agents, in the order of its tensors' second axis.
        self.group_map = {g.name: [batch.agents[at] for at in g.places] for g in self._groups}
        self._has_state = has_state
        self._has_masks = not isinstance(batch.action_space, spaces.Box)
        # Networks take floats. Pictures stay bytes, which take a quarter of the memory.
        self._obs_type = torch.float32 if type(batch.layout) is Layout else None
        self._seat_order = self._tensor(np.argsort(np.hstack([g.places for g in self._groups])))
        self._first_action = self._tensor(getattr(batch.action_space, "start", 0))
        self._viewer = Viewer(batch, "rgb_array")
        self._next_seed: int | None = None
        self._declare_specs()

    def render(self, mode: str = "rgb_array") -> Array:
        """Return a picture of the first row."""
        if mode != "rgb_array":
            raise BotyardError(f"a TorchRL env renders only as 'rgb_array', not {mode!r}")
        return self._viewer.render()

    def close(self, *, raise_if_closed: bool = True) -> None:
        self._viewer.close()
        self.batch.close()
        super().close(raise_if_closed=raise_if_closed)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else checked_seed(seed)

    def _reset(self, tensordict: TensorDictBase | None = None, **_: Any) -> TensorDictBase:
        mask = None if tensordict is None else tensordict.get("_reset", None)
        if mask is None or mask.all():
            self.batch.reset(self._next_seed)
            self._next_seed = None
        else:
            self.batch.reset(mask=mask.reshape(-1))
        return self._outcome(has_reward=False)

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        steps = tensordict.get("_step", None)
        if steps is not None and not (steps.reshape(-1) | self._ends()["done"][:, 0]).all():
            raise BotyardError(
                "a batch steps all rows at once; '_step' may skip only finished ones"
            )
        actions = torch.cat([self._actions_of(group, tensordict) for group in self._groups], dim=1)
        self.batch.step(actions[:, self._seat_order] + self._first_action)
        return self._outcome(has_reward=True)

    def _actions_of(self, group: Group, tensordict: TensorDictBase) -> torch.Tensor:
        key = group.name, "action"
        actions, shape = tensordict.get(key, None), self.full_action_spec[key].shape
        if actions is None or actions.shape != shape:
            found = "is missing" if actions is None else f"has shape {tuple(actions.shape)}"
            raise BotyardError(f"{key} must have shape {tuple(shape)}, but {found}")
        return actions.detach()

    def _outcome(self, has_reward: bool) -> TensorDictBase:
        batch = self.batch
        entries: dict[str, Any] = {
            group.name: self._group_outcome(group, has_reward) for group in self._groups
        }
        entries |= self._ends()
        entries["level"] = torch.as_tensor(batch.levels)[:, None].clone()
        if self._has_state:
            entries["state"] = torch.as_tensor(batch.state()).to(torch.float32, copy=True)
        return TensorDict(entries, self.batch_size, device=self.device)

    def _ends(self) -> dict[str, torch.Tensor]:
        """A row is terminated once all its agents are. The step limit truncates them together."""
        terminated = torch.as_tensor(self.batch.terminated).all(dim=1, keepdim=True)
        truncated = torch.as_tensor(self.batch.truncated)[:, :1].clone()
        return dict(zip(END_FLAGS, (terminated | truncated, terminated, truncated)))

    def _group_outcome(self, group: Group, has_reward: bool) -> TensorDictBase:
        batch = self.batch
        metrics = group.of(batch.metric_table, torch.float32).split(1, dim=2)
        entries = {
            "observation": map_parts(lambda part: group.of(part, self._obs_type), batch.obs),
            "info": dict(zip(batch.metric_names, metrics)),
            "alive": group.of(batch.alive[..., None]),
        }
        if self._has_masks:
            entries["action_mask"] = group.of(batch.action_mask, torch.bool)
        if has_reward:
            entries["reward"] = group.of(batch.reward[..., None], torch.float32)
        return TensorDict(entries, (batch.num_envs, len(group.places)), device=self.device)

    def _declare_specs(self) -> None:
        batch, rows = self.batch, self.batch_size
        seen: dict[str, Any] = {"level": Unbounded((*rows, 1), dtype=torch.int64)}
        if self._has_state:
            seen["state"] = _spec(batch.state_space, rows, torch.float32)
        actions, rewards = {}, {}
        for name, places in self._groups:
            shape = (*rows, len(places))
            number = Unbounded((*shape, 1), dtype=torch.float32)
            seen[name] = Composite(
                observation=_spec(batch.observation_space, shape, self._obs_type),
                info=Composite({each: number.clone() for each in batch.metric_names}, shape=shape),
                alive=Binary(1, (*shape, 1), dtype=torch.bool),
                shape=shape,
            )
            if self._has_masks:
                flags = batch.action_mask.shape[2]
                seen[name]["action_mask"] = Binary(flags, (*shape, flags), dtype=torch.bool)
            actions[name] = Composite(action=_spec(batch.action_space, shape), shape=shape)
            rewards[name] = Composite(reward=number, shape=shape)
        ends = {name: Categorical(2, (*rows, 1), dtype=torch.bool) for name in END_FLAGS}
        self.full_observation_spec = Composite(seen, shape=rows).to(self.device)
        self.full_action_spec = Composite(actions, shape=rows).to(self.device)
        self.full_reward_spec = Composite(rewards, shape=rows).to(self.device)
        self.full_done_spec = Composite(ends, shape=rows).to(self.device)

    def _tensor(self, values: Any) -> torch.Tensor:
        return torch.as_tensor(values, device=self.device)


def _spec(space: Any, leading: tuple[int, ...], dtype: torch.dtype | None = None) -> Any:
    """Turn a Gymnasium space into a TorchRL spec with some leading axes."""
    if isinstance(space, spaces.Dict):
        return Composite({key: _spec(part, leading) for key, part in space.items()}, shape=leading)
    shape = (*leading, *space.shape)
    if isinstance(space, spaces.Discrete):
        return Categorical(int(space.n), shape)
    if isinstance(space, spaces.MultiDiscrete):
        kind = RepeatedMultiCategorical if space.nvec.ndim == 1 else MultiCategorical
        return kind(torch.tensor(space.nvec), shape)
    low, high = (
        torch.tensor(bound, dtype=dtype).expand(shape) for bound in (space.low, space.high)
    )
    return Bounded(low, high, shape, dtype=low.dtype)


def torchrl_env(
    env_id: str, num_envs: int, seed: int | None, global_state: bool = True, **options: Any
) -> TorchRLEnv:
    """Do the work of `make_torchrl_env`, which describes the arguments."""
    if "autoreset" in options:
        raise BotyardError("TorchRL resets finished envs itself, so its env has no autoreset")
    env = TorchRLEnv(make_batch(env_id, num_envs, autoreset="disabled", **options), global_state)
    env.set_seed(seed, static_seed=True)
    return env
