"""A match whose seats change hands in mid-play. It knows nothing of networks or clocks.

A batch fixes its seats and their forms when it is made, so this steps the world's kernels itself.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.core.engine.actions import ActionValidator, bounds
from ...envs.core.engine.players import Player, PolicySeats
from ...envs.core.engine.simulation import Simulation, visit_seats
from ...envs.core.jit import bind, row_of
from ...envs.rollerslam.state import TEAMS
from ...envs.rollerslam.world import RollerslamWorld
from ...errors import BotyardError, brief, unknown
from ...make import make_world, step_limit
from ...policies import loading
from ...registry import TASKS, find_task, short_id
from .protocol import Intent, intent_of, numbers

# Between them, these use every kernel that a form can ask for.
SAMPLE_FORMS: tuple[dict[str, Any], ...] = ({}, {"nearest": 1, "actions": "continuous"})


def rollerslam_world(env_id: str, options: Mapping[str, Any]) -> RollerslamWorld:
    entry_point = find_task("Rollerslam-v0").entry_point
    if find_task(env_id).entry_point != entry_point:
        ids = [short_id(task.id) for task in TASKS.values() if task.entry_point == entry_point]
        raise BotyardError(f"a match is one of {', '.join(ids)}, not {brief(env_id)}")
    for name in options.keys() & RollerslamWorld.config_type.FORMS:
        raise BotyardError(f"{name} is not an option of the match: each client chooses its own")
    for name in options.keys() & {"others", "opponents"}:
        raise BotyardError(f"{name} is not an option of the match: --policy plays the free seats")
    world = make_world(env_id, **options)
    assert isinstance(world, RollerslamWorld)
    return world


class Squad:
    """The seats of one client, observed and played in the forms that it chose."""

    def __init__(self, world: RollerslamWorld, state: Any, seats: list[int], name: str | None):
        self.seats, self.name = seats, name
        names = world.agent_names()
        self.agents = [names[seat] for seat in seats]
        observation, self._form = world.observation_form(), world.action_form()
        self.layout, self.space = observation.layout, self._form.space
        self.obs = np.zeros((len(seats), self.layout.size), self.layout.dtype)
        self._actions = np.zeros((len(seats), bounds(self.space).shape[1]))
        self._checked = np.zeros(self._actions.shape[1])
        self._gate = ActionValidator(self.space, self._checked, ())
        places = np.array(seats, np.int64)
        self.observe = bind(visit_seats, observation.observe, state, places, self.obs[None])
        self._submit = bind(visit_seats, self._form.submit, state, places, self._actions[None])
        self.intents = [Intent()] * len(seats)
        self._clear()

    def propose(self, agent: Any, action: Any, intent: Intent, counts: bool = True) -> None:
        """A good action replaces the seat's last one. A bad one leaves that as it is."""
        if agent not in self.agents:
            raise BotyardError(f"{brief(agent)} is not a seat of this connection")
        self._gate.write(numbers("action", action, len(self._checked)))
        if counts:
            place = self.agents.index(agent)
            self._actions[place], self.intents[place] = self._checked, intent
            self.silent.discard(agent)

    def submit(self) -> None:
        self._submit()
        self._clear()

    def _clear(self) -> None:
        self._actions[:] = self._form.idle
        #: The seats that have not acted in this cycle.
        self.silent = set(self.agents)


class Match:
    """The substitute thinks for every seat all along, so it can take any over at once."""

    def __init__(self, env_id: str, options: Mapping[str, Any], seed: int, substitute: Any) -> None:
        self.world, self.options, self.seed = rollerslam_world(env_id, options), dict(options), seed
        self.agents = self.world.agent_names()
        self.squads: list[Squad] = []
        limit = step_limit(env_id, None)
        self.cycles = min(int(self.world.rules["cycles"]), limit or np.iinfo(np.int64).max)
        seats = range(len(self.agents))
        self.substitute = Player(loading.load(substitute, self.world, seats), seats)
        self._simulation = Simulation(self.world)
        self._state = self._simulation.state
        self.game: Any = row_of(self._state, 0)
        self._episodes = self._simulation.episodes
        self._simulation.reset(seed)
        self._guest = PolicySeats(self._simulation, self.substitute)
        self._guest.move()
        for forms in SAMPLE_FORMS:  # compile now, or the first to join would stop the match
            Squad(self.world.with_forms(forms), self._state, [0], None)

    @property
    def cycle(self) -> int:
        """How many have been played."""
        return int(self._episodes["steps"][0])

    @property
    def is_over(self) -> bool:
        return bool(self.game.match.is_over) or self.cycle >= self.cycles

    def free_seats(self) -> list[str]:
        taken = {agent for squad in self.squads for agent in squad.agents}
        return [agent for agent in self.agents if agent not in taken]

    def take(self, wanted: Any, name: str | None, forms: Any) -> Squad:
        """Hand over all of the seats, or none."""
        if not isinstance(forms, dict):
            raise BotyardError(f"forms must be an object, not {brief(forms)}")
        seats = self._choose(wanted)
        self.squads.append(Squad(self.world.with_forms(forms), self._state, seats, name))
        return self.squads[-1]

    def release(self, squad: Squad) -> None:
        self.squads.remove(squad)

    def step(self) -> None:
        """The substitute has given every seat an order, and the squads' take their place."""
        for squad in self.squads:
            squad.submit()
        self._simulation.step()
        if not self.is_over:
            self._guest.move()

    def cast(self) -> list[tuple[str | None, Intent]]:
        """For each seat, the name of whoever plays it, and what that one is up to."""
        held = {
            seat: (squad.name, intent)
            for squad in self.squads
            for seat, intent in zip(squad.seats, squad.intents)
        }
        policy, memory = self.substitute.policy, self.substitute.memory
        return [
            held.get(seat) or (None, intent_of(policy, memory, seat))
            for seat in range(len(self.agents))
        ]

    def _choose(self, wanted: Any) -> list[int]:
        """A team's name stands for all of its seats, and nothing for the first free seat."""
        free = self.free_seats()
        if wanted is None:
            if not free:
                raise BotyardError("every seat is taken")
            wanted = free[:1]
        if not isinstance(wanted, list) or not 0 < len(wanted) <= len(self.agents):
            raise BotyardError(
                f"seats must list 1 to {len(self.agents)} names, not {brief(wanted)}"
            )
        chosen: set[str] = set()
        for word in wanted:
            named = [agent for agent in self.agents if word in (agent, agent.partition("_")[0])]
            if not named:
                raise unknown("seat", word, [*TEAMS, *self.agents])
            chosen.update(named)
        for agent in sorted(chosen - set(free), key=self.agents.index):
            raise BotyardError(f"the seat {agent} is taken; free: {', '.join(free) or 'none'}")
        return sorted(map(self.agents.index, chosen))
