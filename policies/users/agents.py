"""Users' own policies: functions, and agents that keep what they know in `self`."""

import contextlib
import inspect
import random
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

import numpy as np

from ...envs.core.engine.players import Policy
from ...envs.core.layout import map_parts
from ...envs.core.records import Array
from ...envs.core.render.explanation import Explanation, Reasoning
from ...envs.core.world import World
from ...errors import BotyardError, brief
from ..base import Seen
from ..seatwise import SeatMemory, SeatwisePolicy, Turn, hashed
from .copies import AgentFactory
from .explaining import ask, explainer
from .percepts import percepts_of
from .returns import ReturnChecker
from .variables import Variables


class FunctionPolicy(SeatwisePolicy):
    """Calls `function(observation)` for each observation.

    So that a seed replays an episode, each seat has its own copy of the function's variables, and
    the global generators of `random` and NumPy are seeded for each call, and restored after it.
    """

    has_memory = False

    def __init__(self, name: str, function: Any, world: World[Any]) -> None:
        owner = function.__self__ if inspect.ismethod(function) else function
        super().__init__(name, world, getattr(owner, "forms", world.config.forms()))
        self._function, self._variables = function, Variables(name, function)
        called = [getattr(function, name, None) for name in ("predict", "act", "__call__")]
        called = [each for each in (function, *called) if inspect.isroutine(each)]
        self._checked = ReturnChecker(name, world.with_forms(self.forms), next(iter(called), None))
        self.can_explain = explainer(function) is not None

    def explain(self, state: Any, index: int = 0) -> Explanation | Reasoning:
        if not self.can_explain:
            return super().explain(state, index)
        memory = self._memory_of(state, index)
        if memory.steps == 0:
            return Explanation()
        agent = memory.kept["agent"] if self.has_memory else self._function
        with _generators_restored(), self._on_its_own(memory):
            return ask(self.name, explainer(agent))

    def reply(self, seen: Seen, state: Any) -> tuple[list[str], Any]:
        """Play in text. A seat that is out of the game says nothing."""
        state = self._renewed(state, seen.starts, len(seen.obs))
        replies = [""] * len(seen.obs)
        for index, (memory, text) in enumerate(zip(state[0], seen.obs)):
            if seen.playing is None or seen.playing[index]:
                turn = Turn(index, memory, text, None)
                replies[index] = self._results([turn], True, self._checked.reply)[0]
                memory.steps += 1
        return replies, state

    def _play(self, turns: list[Turn], deterministic: bool) -> Any:
        return self._results(turns, deterministic, self._checked)

    def _results(self, turns: list[Turn], deterministic: bool, check: Callable[..., Any]) -> Any:
        actions, is_seeded = [], turns[0].memory.seed is not None
        with _generators_restored() if is_seeded else contextlib.nullcontext():
            for turn in turns:
                with self._blaming(turn), self._on_its_own(turn.memory):
                    actions.append(check(self._ask(turn, deterministic), turn.obs))
        return actions

    @contextlib.contextmanager
    def _on_its_own(self, memory: SeatMemory) -> Iterator[None]:
        if memory.seed is not None:
            random.seed(memory.step_seed())
            np.random.seed(memory.step_seed())  # noqa: NPY002
        elif not self.has_memory:  # its caller need not keep a state, so nothing marks an episode
            yield
            return
        if memory.steps == 0:
            memory.variables = self._variables.fresh(memory.seed)
        with self._variables.large_ones_unchanged(), self._variables.replaced_by(memory.variables):
            yield

    def _ask(self, turn: Turn, deterministic: bool) -> Any:
        return self._function(self.layout.present(turn.obs))


class CallableAgent(FunctionPolicy):
    """Each seat of each episode gets a fresh agent, and calls it with its observation."""

    has_memory = True

    def __init__(self, name: str, source: Any, world: World[Any]) -> None:
        self._fresh = AgentFactory(name, source)
        super().__init__(name, self._fresh.source, world)

    def _ask(self, turn: Turn, deterministic: bool) -> Any:
        memory = turn.memory
        if memory.steps == 0:
            memory.kept = {"agent": self._fresh(memory.seed), "state": None}
        return self._call(memory.kept["agent"], turn, deterministic)

    def _call(self, agent: Any, turn: Turn, deterministic: bool) -> Any:
        return agent(self.layout.present(turn.obs))


class PlainAgent(CallableAgent):
    """An agent whose `act(percepts)` gets named fields, and needs no NumPy."""

    def __init__(self, name: str, source: Any, world: World[Any]) -> None:
        super().__init__(name, source, world)
        self._world = world.with_forms(self.forms)

    def tell_options(self, state: Any, chosen: Array, world: World[Any]) -> None:
        world = world.with_forms(self.forms)
        for memory in state[0][chosen]:
            memory.world = world

    def _call(self, agent: Any, turn: Turn, deterministic: bool) -> Any:
        if isinstance(turn.obs, str):
            return agent.act(turn.obs)
        world = turn.memory.world or self._world
        return agent.act(percepts_of(self.layout.unpack(turn.obs), world))


class PredictingAgent(CallableAgent):
    """An object with `predict`, which may remember in `self`. Each copy gets a batch of one."""

    def __init__(self, name: str, source: Any, world: World[Any]) -> None:
        super().__init__(name, source, world)
        self.uses_masks = takes_masks(source)

    def _call(self, agent: Any, turn: Turn, deterministic: bool) -> Any:
        kept, mask = turn.memory.kept, turn.mask
        result = agent.predict(
            map_parts(itemgetter(None), self.layout.present(turn.obs)),
            state=kept["state"],
            episode_start=np.array([turn.memory.steps == 0]),
            deterministic=deterministic,
            **({"action_masks": mask[None]} if self.uses_masks and mask is not None else {}),
        )
        if not isinstance(result, tuple) or len(result) != 2 or np.shape(result[0])[:1] != (1,):
            raise BotyardError(
                f"the policy {self.name}: predict() must return (actions, state), with an action "
                f"for each observation, not {brief(result)}"
            )
        actions, kept["state"] = result
        return actions[0]


class BatchedAgent(Policy):
    """An object with `predict` and `initial_state`, which plays all seats in one call."""

    def __init__(self, name: str, agent: Any) -> None:
        self.name, self.agent = name, agent
        self.forms, self.uses_masks = getattr(agent, "forms", {}), takes_masks(agent)
        self.can_explain = explainer(agent) is not None

    def explain(self, state: Any, index: int = 0) -> Explanation | Reasoning:
        if not self.can_explain:
            return super().explain(state, index)
        return ask(self.name, self.agent.explain, state, index)

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        return self.agent.initial_state(hashed(seeds))

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
        playing: Array | None = None,
    ) -> tuple[Any, Any]:
        masks = {"action_masks": action_masks} if self.uses_masks else {}
        return self.agent.predict(
            observation,
            state=state,
            episode_start=episode_start,
            deterministic=deterministic,
            **masks,
        )


def takes_masks(agent: Any) -> bool:
    """Whether a user's `predict` asks for `action_masks`, as `MaskablePPO`'s does."""
    return "action_masks" in inspect.signature(agent.predict).parameters


@contextlib.contextmanager
def _generators_restored() -> Iterator[None]:
    pythons, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)  # noqa: NPY002
