"""PettingZoo's `ParallelEnv` and `AECEnv`: the seats of a batch of one, by name."""

import copy
import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from ....errors import BotyardError, brief, unknown
from ..engine.batch import Batch
from ..engine.snapshot import Snapshot
from ..records import Array
from ..world import no_turn
from .base import Adapter

TURN_TAKING = (
    *("agents", "agent_selection", "_skip_agent_selection", "_given"),
    *("rewards", "_cumulative_rewards", "terminations", "truncations", "infos"),
)


def _own_copy(space: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return spaces.Dict({name: _own_copy(part) for name, part in space.items()})
    return copy.copy(space)


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise BotyardError(f"{name} must be True or False, not {brief(value)}")
    return value


def _with_mask(batch: Batch) -> spaces.Dict:
    """Return the space of PettingZoo's own convention for masked observations."""
    if not isinstance(batch.action_space, spaces.Discrete):
        raise BotyardError(
            f"mask_in_observation needs Discrete actions, not {batch.action_space}; "
            "set actions='flat' too"
        )
    mask = spaces.Box(0, 1, (int(batch.action_space.n),), np.int8)
    return spaces.Dict(observation=batch.observation_space, action_mask=mask)


class NamedSeats(Adapter):
    """What the two APIs share. `botyard.parallel_env` describes the options."""

    def __init__(
        self,
        batch: Batch,
        render_mode: str | None = None,
        keep_agents: bool = False,
        mask_in_observation: bool = False,
    ) -> None:
        super().__init__(batch, render_mode)
        self._keeps_agents = _flag("keep_agents", keep_agents)
        self._shows_mask = _flag("mask_in_observation", mask_in_observation)
        seen = _with_mask(batch) if mask_in_observation else batch.observation_space
        self.metadata |= {"name": batch.world.task_id, "is_parallelizable": not self._has_turns}
        self.possible_agents = list(batch.agents)
        self.agents: list[str] = []
        self._places = {agent: place for place, agent in enumerate(batch.agents)}
        # A space holds a random generator, so each agent has its own. The bounds are shared.
        self.observation_spaces = {agent: _own_copy(seen) for agent in batch.agents}
        self.action_spaces = {agent: copy.copy(batch.action_space) for agent in batch.agents}

    @property
    def _has_turns(self) -> bool:
        return self.batch.world.kernels.turn is not no_turn

    @property
    def max_cycles(self) -> int | None:
        return self.batch.max_episode_steps

    @max_cycles.setter
    def max_cycles(self, steps: int | None) -> None:
        self.batch.max_episode_steps = steps

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def action_masks(self) -> dict[str, Array]:
        return self._by_agent(self.batch.action_mask[0].astype(bool))

    def expert_action(self) -> dict[str, Any]:
        """Return what the scripted baseline would do now. Call it first right after a reset."""
        return self._by_agent(self.batch.expert_action()[0])

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy finishes its episode as the original does, and then plays levels of its own.

        SuperSuit makes a vector env by copying one env, which has usually been seeded.
        """
        vars(self).update(state)
        self.batch.simulation.reseed()

    def _observations(self) -> dict[str, Any]:
        flat, present = self.batch.flat_obs[0].copy(), self.layout.present
        seen = {agent: present(flat[self._places[agent]]) for agent in self.agents}
        return {a: self._masked(a, obs) for a, obs in seen.items()} if self._shows_mask else seen

    def _masked(self, agent: str, obs: Any) -> dict[str, Any]:
        mask = self.batch.action_mask[0, self._places[agent]]
        return {"observation": obs, "action_mask": mask.copy()}

    def _present(self) -> Array:
        """Flag the seats whose agents are asked for actions, until the episode is over."""
        alive = self.batch.alive[0]
        return np.full_like(alive, alive.any()) if self._keeps_agents else alive

    def _playing(self) -> list[str]:
        if self.batch.episodes["is_over"][0]:
            return []
        return [a for a, is_in in zip(self.possible_agents, self._present().tolist()) if is_in]

    def _terminations(self) -> dict[str, bool]:
        """A kept agent that has left the game is told so only when the episode is over."""
        flags = self.batch.terminated[0]
        if self._keeps_agents:
            flags = flags & self.batch.episodes["is_over"][0]
        return self._by_agent(flags.tolist())

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return {agent: values[self._places[agent]] for agent in self.agents}

    def _infos(self) -> dict[str, dict[str, Any]]:
        seats = self._seats
        infos = {agent: seats[self._places[agent]].info() for agent in self.agents}
        if self._keeps_agents:
            for agent, is_alive in self._by_agent(self.batch.alive[0].tolist()).items():
                infos[agent]["alive"] = is_alive
        return infos

    def _write_action(self, agent: str, action: Any) -> None:
        try:
            self._seats[self._places[agent]].actions.write(action)
        except BotyardError as error:
            raise BotyardError(f"{agent}: {error}") from None


class ParallelEnv(NamedSeats, pettingzoo.ParallelEnv):
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        self._reset_batch(seed, options)
        self.agents = self._playing()
        self._show_if_watched()
        return self._observations(), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        batch = self.batch
        batch.require_reset()
        with batch.lock:
            self._write_actions(actions)
            batch.advance()
        result = (
            self._observations(),
            self._by_agent(batch.reward[0].tolist()),
            self._terminations(),
            self._by_agent(batch.truncated[0].tolist()),
            self._infos(),
        )
        self.agents = self._playing()
        self._show_if_watched()
        return result

    def set_state(self, state: Snapshot) -> None:
        super().set_state(state)
        self.agents = self._playing()

    def _write_actions(self, actions: Mapping[str, Any]) -> None:
        """Actions for agents that are out of the game are ignored."""
        if not isinstance(actions, Mapping):
            raise BotyardError(f"actions must map each agent to its action, not {brief(actions)}")
        for agent in actions.keys() - self._places.keys():
            raise unknown("agent", agent, self.possible_agents)
        acting = self.agents
        if self._keeps_agents:
            acting = [agent for agent in acting if self.batch.alive[0, self._places[agent]]]
        if missing := [agent for agent in acting if agent not in actions]:
            raise BotyardError(f"{missing[0]} is in the game, but has no action")
        if len(acting) == self.batch.num_seats:
            try:
                return self.batch.validator(len(acting)).write([actions[a] for a in acting])
            except BotyardError:
                pass  # one by one, the error will name the agent
        for agent in acting:
            self._write_action(agent, actions[agent])


class TurnState(NamedTuple):
    world: Snapshot
    #: Whose turn it is, and what each agent has yet to be told.
    turn_taking: bytes


class AECEnv(NamedSeats, pettingzoo.AECEnv):
    """In a turn-based world each action takes effect at once; in others, after the last agent's."""

    terminations: dict[str, bool]
    truncations: dict[str, bool]
    _cumulative_rewards: dict[str, float]
    _given: dict[str, Array]  # this round's actions so far

    def __init__(self, batch: Batch, render_mode: str | None = None, **options: bool) -> None:
        super().__init__(batch, render_mode, **options)
        if self._has_turns and batch.world.controls.action_repeat > 1:
            raise BotyardError("agents that act in turns cannot repeat actions; use parallel_env")

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._reset_batch(seed, options)
        self._begin()
        self._show_if_watched()

    def observe(self, agent: str) -> Any:
        self.batch.require_reset()
        obs = self.layout.present(self._seats[self._places[agent]].obs.copy())
        return self._masked(agent, obs) if self._shows_mask else obs

    def step(self, action: Any) -> None:
        with self.batch.lock:
            self._take(action)

    def _take(self, action: Any) -> None:
        self._require_agents()
        agent, batch = self.agent_selection, self.batch
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        place = self._places[agent]
        # Where all move at once, most turns change nothing, and need no pass over all agents.
        is_after_a_move = self._has_turns or not self._given
        if is_alive := batch.alive[0, place]:  # a kept agent that has left only passes the turn on
            self._write_action(agent, action)
            self._given[agent] = np.array(action)
        self._cumulative_rewards[agent] = 0.0
        if is_after_a_move:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        if self._has_turns and is_alive:
            batch.advance_turn(place)
            self._collect()
        if not self._present()[place + 1 :].any():
            batch.advance()
            self._collect()
            place, self._given = -1, {}
        self._select(place + 1)
        if self._has_turns or place == -1:
            self._accumulate_rewards()
            self._deads_step_first()  # agents that have just left collect their last reward
            self._show_if_watched()

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_agents()
        return super().last(observe)

    def get_state(self) -> "TurnState":  # type: ignore[override]
        state = self.batch.get_state()
        return TurnState(state, pickle.dumps({name: getattr(self, name) for name in TURN_TAKING}))

    def set_state(self, state: "TurnState") -> None:  # type: ignore[override]
        if not isinstance(state, TurnState):
            raise BotyardError(
                f"set_state takes what an AEC env's get_state gave, not {brief(state)}"
            )
        self.batch.set_state(state.world)
        for name, value in pickle.loads(state.turn_taking).items():
            setattr(self, name, value)
        for agent, action in self._given.items():
            self._write_action(agent, action)

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("call reset() first: no agent is in the game")

    def _begin(self) -> None:
        self.agents = self._playing()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = self._infos()
        self._skip_agent_selection = None
        self._given = {}
        self._select(0)

    def _collect(self) -> None:
        paid = self._by_agent(self.batch.reward[0].tolist())
        self.rewards = {agent: self.rewards[agent] + reward for agent, reward in paid.items()}
        self.terminations = self._terminations()
        self.truncations = self._by_agent(self.batch.truncated[0].tolist())
        self.infos = self._infos()

    def _select(self, first: int) -> None:
        """Hand the turn to the first agent in the game, from this place on."""
        self.agent_selection = self.possible_agents[first + int(self._present()[first:].argmax())]
