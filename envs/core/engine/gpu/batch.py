"""A batch whose rows are on a GPU."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

import torch
from torch import Tensor

from .....errors import BotyardError, brief
from ...layout import map_parts
from ...records import Array
from ...world import World
from .. import snapshot
from ..actions import as_numbers, wrong_shape
from ..batch import Batch
from ..buffers import Command
from .card import Card
from .memory import Memory
from .pipelines import DevicePipelines
from .program import Program
from .seats import require_portable

TENSORS = (
    *("obs", "flat_obs", "final_obs", "reward", "terminated", "truncated", "alive"),
    *("action_mask", "metric_table", "metrics", "levels"),
)


class DeviceBatch(Batch):
    """A `Batch` with torch tensors in place of its arrays, at addresses that never change.

    `step`, `state`, `expert_action`, and `reset` with at most a mask, queue their work on torch's
    current stream and do not wait for it. After one call, a CUDA graph can capture each. The other
    methods copy arrays to the host, and have the ordinary batch work on those.
    """

    episodes: Any

    def __init__(self, card: Card, world: World[Any], num_envs: int = 1, **options: Any) -> None:
        if options.get("threads", 1) != 1:
            raise BotyardError("threads is for the CPU; on a GPU each env has a thread of its own")
        for player in options.get("players", ()):
            require_portable(player)
        card.free_dropped()
        self.device, self._card, self._memory = card.name, card, Memory(card)
        super().__init__(world, num_envs, **options)
        self._program = Program(card, self._memory, self.num_envs, None)
        self._built: DevicePipelines | None = None
        #: What the caller's own graphs may still point into.
        self._outdated: list[Any] = []

    def _name_views(self) -> None:
        super()._name_views()
        tensor, episodes = self._memory.tensor, self.simulation.episodes
        for name in TENSORS:
            setattr(self, name, map_parts(tensor, getattr(self, name)))
        self.episodes = {n: tensor(episodes[n]) for n in episodes.dtype.names if n != "rng"}

    def _limit_steps(self, steps: int) -> None:
        super()._limit_steps(steps)
        self._memory.tensor(self._buffers.control["step_limit"]).fill_(steps)

    def reset(self, seed: Any = None, mask: Any = None, level: Any = None) -> Any:
        with self.lock:
            self._program.raise_fault()
            is_outgrown = self._expert is not None and self._expert.world is not self._largest
            is_plain = seed is None and level is None and self.simulation.is_started
            is_flags = isinstance(mask, Tensor) and mask.dtype == torch.bool
            if is_plain and not is_outgrown and mask is None:
                self.episodes["is_due"].fill_(True)
            elif is_plain and not is_outgrown and is_flags and mask.shape == (self.num_envs,):
                self.episodes["is_due"].copy_(mask)
            else:
                with self._on_host([self.simulation.episodes]):
                    self.simulation.plan_reset(*map(_as_array, (seed, mask, level)))()
            self._graphs.reset()
            if is_outgrown and self.simulation.episodes["is_due"].all():
                self._begin_expert()
            return self.obs

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any]:
        with self.lock:
            self._program.raise_fault()
            self.require_reset()
            graphs, space = self._graphs, self.action_space
            if not isinstance(actions, Tensor):
                actions = torch.from_numpy(as_numbers(actions, space).astype(float, order="C"))
            if actions.is_complex():
                raise BotyardError(f"an action must be numbers in {space}, not {brief(actions)}")
            if actions.shape != graphs.given.shape:
                raise wrong_shape(actions.shape, graphs.given.shape, space)
            graphs.given.copy_(actions.detach())
            graphs.step[self.expert_sees_each_tick]()
            return self.obs, self.reward, self.terminated, self.truncated

    def state(self) -> Any:
        with self.lock:
            self._program.raise_fault()
            self.require_reset()
            return self._graphs.state()

    def expert_action(self) -> Any:
        with self.lock:
            self._program.raise_fault()
            self.require_reset()
            if self._expert is None:
                self._begin_expert()
            return self._graphs.expert_action().clone()

    def check(self) -> None:
        with self.lock:
            self._memory.require_no_capture()
            self._card.synchronize()
            self._program.raise_fault()

    def set_options_by_rows(self, changes: Sequence[tuple[Any, Mapping[str, Any]]]) -> None:
        with self.lock, self._on_host():
            super().set_options_by_rows([(_as_array(rows), each) for rows, each in changes])

    def _switch(self, world: World[Any], rows: Array, same_variants: bool) -> None:
        super()._switch(world, rows, same_variants)
        if not same_variants:
            self._start_over()

    def game(self, row: int = 0) -> Any:
        """A copy of one row of the state, as the world's kernels see it."""
        with self.lock:
            self.check()
            self._memory.download(self.simulation.arrays(is_shared=False))
            return super().game(row)

    @contextlib.contextmanager
    def editing(self, row: int) -> Iterator[Any]:
        with self.lock, self._on_host(self.simulation.arrays(is_shared=False)):
            yield super().game(row)

    def obs_of(self, row: int) -> Any:
        return map_parts(_as_array, super().obs_of(row))

    def get_state(self, row: int | None = None) -> snapshot.Snapshot:
        with self.lock:
            self.check()
            self._memory.download()
            return super().get_state(row)

    def set_state(self, state: snapshot.Snapshot, rows: Any = None) -> None:
        with self.lock:
            with self._on_host():
                self._restore(state, _as_array(rows))
                self._start_over()
            self.refresh_obs()

    def refresh_obs(self) -> None:
        if self.simulation.is_started:
            self._graphs.run(Command.SHOW)

    def close(self) -> None:
        """Raise the error of a step that has failed, if none has."""
        self.check()

    @property
    def _graphs(self) -> DevicePipelines:
        if self._built is None:
            parts = self.simulation, self._buffers, self._caller, self._players, self._expert
            self._built = DevicePipelines(self._card, self._program, *parts)
        return self._built

    def _begin_expert(self) -> None:
        self.check()
        self._memory.download([self.simulation.episodes])
        expert = self._new_expert()
        require_portable(expert.player)
        self._expert = expert
        self._start_over()

    def _start_over(self) -> None:
        """The loops are about to be bound to other arrays, so no graph of them may run again."""
        if self._built is not None:
            self._program.retire()
            self._built.free_graphs()
            self._outdated += [self._built] * self._program.is_captured
            self._program = Program(self._card, self._memory, self.num_envs, self._program)
            self._built = None

    @contextlib.contextmanager
    def _on_host(self, arrays: list[Array] | None = None) -> Iterator[None]:
        """Inside it, the host has the true values of some arrays, or of all."""
        self.check()
        self._memory.download(arrays)
        try:
            yield
        finally:
            self._memory.upload(arrays)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise BotyardError(
            "a batch on a GPU cannot be copied or pickled, nor be behind a Gymnasium or PettingZoo "
            "env; get_state() gives a snapshot, which a batch on the CPU takes too"
        )

    __getstate__ = validator = advance = advance_turn = renew_obs = _refuse


def _as_array(value: Any) -> Any:
    return value.numpy(force=True) if isinstance(value, Tensor) else value
