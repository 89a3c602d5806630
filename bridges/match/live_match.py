"""A match whose seats change hands in mid-play. It knows nothing of networks or clocks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.core.engine.actions import ActionValidator
from ...envs.core.engine.players import Player, PolicySeats
from ...envs.core.engine.seats.group import SeatGroup
from ...envs.core.engine.simulation import Simulation
from ...envs.core.options import GENERAL_FORMS
from ...envs.core.render.explanation import Explanation
from ...envs.rollerslam.rules.control import player_of
from ...envs.rollerslam.rules.judge import call
from ...envs.rollerslam.state import NOBODY, TEAMS, Verdict
from ...envs.rollerslam.world import RollerslamWorld
from ...errors import BotyardError, brief, unknown
from ...make import Seating, make_world
from ...policies import loading
from ...registry import TASKS, find_task, short_id
from .explanations import to_fields
from .protocol import Intent, intent_of, numbers
from .talk import END, JUDGE, START, Talk, Text

# Between them, these use every kernel that a form can ask for.
SAMPLE_FORMS: tuple[dict[str, Any], ...] = ({}, {"nearest": 1, "actions": "continuous"})


def rollerslam_world(env_id: str, options: Mapping[str, Any]) -> RollerslamWorld:
    """Make the world of a match, and refuse an id or an option that a match cannot have."""
    entry_point = find_task("Rollerslam-v0").entry_point
    if find_task(env_id).entry_point != entry_point:
        ids = [short_id(task.id) for task in TASKS.values() if task.entry_point == entry_point]
        raise BotyardError(f"a match is one of {', '.join(ids)}, not {brief(env_id)}")
    for name in options.keys() & {*RollerslamWorld.config_type.FORMS, *GENERAL_FORMS}:
        raise BotyardError(f"{name} is not an option of the match: each client chooses its own")
    for name in options.keys() & {"others", "opponents"}:
        raise BotyardError(f"{name} is not an option of the match: --policy plays the free seats")
    world = make_world(env_id, **options)
    assert isinstance(world, RollerslamWorld)
    controls = world.controls
    if controls.ranges:
        raise BotyardError("ranges is not an option of the match: clients are told fixed options")
    if controls.action_repeat > 1:
        raise BotyardError("action_repeat is not an option of the match: clients act in each cycle")
    if controls.weights:
        raise BotyardError("reward cannot be weights in a match, which pays only its score")
    return world


class ClientSeats:
    """The seats of one client, observed and played in the forms that it chose."""

    def __init__(
        self, simulation: Simulation, seats: list[int], name: str | None, forms: Mapping[str, Any]
    ) -> None:
        self.seats, self.name = seats, name
        names = simulation.world.agent_names()
        self.agents = [names[seat] for seat in seats]
        self._group = group = SeatGroup(simulation, seats, forms)
        self.layout, self.space = group.layout, group.action_set.space
        self.obs, self._actions = group.obs[0], group.actions[0]
        self._checked = np.zeros(self._actions.shape[1])
        self._validator = ActionValidator(self.space, self._checked, ())
        self.intents = [Intent()] * len(seats)
        self._clear()

    def title(self) -> str:
        more = f" and {len(self.seats) - 1} more" if len(self.seats) > 1 else ""
        return f"{self.name} ({self.agents[0]}{more})"

    def observe(self) -> None:
        """Fill `obs`, a row for each seat."""
        self._group.observe()

    def set_action(self, agent: Any, action: Any, intent: Intent, counts: bool = True) -> None:
        """Check an action, and let it replace the seat's last one. A bad one changes nothing.

        With `counts=False`, for an action that came too late, it is only checked.
        """
        place = self._place_of(agent)
        self._validator.write(numbers("action", action, len(self._checked)))
        if counts:
            self._actions[place], self.intents[place] = self._checked, intent
            self.texts.pop(agent, None)
            self.silent.discard(agent)

    def set_text(self, text: Text, counts: bool = True) -> None:
        """Let a text replace its speaker's last action, since a cycle has room for only one."""
        place = self._place_of(text.speaker)
        if counts:
            self._actions[place], self.texts[text.speaker] = self._group.action_set.idle, text
            self.silent.discard(text.speaker)

    def _place_of(self, agent: Any) -> int:
        if agent not in self.agents:
            raise BotyardError(f"{brief(agent)} is not a seat of this connection")
        return self.agents.index(agent)

    def submit(self) -> None:
        """Hand the actions to the next step, and start afresh for the cycle after it."""
        self._group.submit()
        self._clear()

    def _clear(self) -> None:
        self._actions[:] = self._group.action_set.idle
        self.texts: dict[str, Text] = {}
        #: The seats that have not acted in this cycle.
        self.silent = set(self.agents)


class Match:
    """One match, in which a substitute policy plays every seat that no client holds.

    The substitute decides for every seat in every cycle, so it can take any over at once.

    Args:
        env_id: A Rollerslam task.
        options: The task's options, without forms, `others` or `opponents`.
        seed: Fixes the line-up and every chance in the match.
        substitute: Any policy that `load_policy` takes.
    """

    def __init__(self, env_id: str, options: Mapping[str, Any], seed: int, substitute: Any) -> None:
        self.world, self.options, self.seed = rollerslam_world(env_id, options), dict(options), seed
        self.agents = self.world.agent_names()
        self.groups: list[ClientSeats] = []
        #: By seat: the last word that it heard, the speaker's seat, and the cycle.
        self.last_heard: dict[int, tuple[int, int, int]] = {}
        self.talk = Talk()
        self.cycles = int(self.world.rules["cycles"])
        if limit := Seating().step_limit(env_id):
            self.cycles = min(self.cycles, limit)
        seats = range(len(self.agents))
        self.substitute = Player(loading.load(substitute, self.world, seats), seats)
        self._simulation = Simulation(self.world)
        self.game: Any = self._simulation.game()
        self._substitute_seats = PolicySeats(self._simulation, self.substitute)
        # Compile every loop now, or the first cycle and the first client would hold up the match.
        for forms in SAMPLE_FORMS:
            SeatGroup(self._simulation, [0], forms)
        self._simulation.reset(seed)
        self._simulation.step()
        self._simulation.reset(seed)
        self._substitute_seats.move()

    @property
    def cycle(self) -> int:
        """How many cycles have been played."""
        return int(self._simulation.episodes["steps"][0])

    @property
    def is_over(self) -> bool:
        return bool(self.game.match.is_over) or self.cycle >= self.cycles

    def free_seats(self) -> list[str]:
        taken = {agent for group in self.groups for agent in group.agents}
        return [agent for agent in self.agents if agent not in taken]

    def take(self, wanted: Any, name: str | None, forms: Any) -> ClientSeats:
        """Hand a client all of the seats that it wants, or refuse and hand it none."""
        if not isinstance(forms, dict):
            raise BotyardError(f"forms must be an object, not {brief(forms)}")
        seats = self._choose(wanted)
        self.groups.append(ClientSeats(self._simulation, seats, name, forms))
        return self.groups[-1]

    def release(self, group: ClientSeats) -> None:
        self.groups.remove(group)

    def start(self) -> None:
        self.talk.deliver(0, [Text(JUDGE, None, START)])

    def stop(self) -> None:
        """End the match before its time, with the score as it stands."""
        self.game.match.is_over = True
        call(self.game, Verdict.END, 0)
        self.talk.deliver(self.cycle, [Text(JUDGE, None, END)])

    def step(self, announcement: str | None = None) -> None:
        """Play a cycle. The clients' actions replace the substitute's for their seats.

        Args:
            announcement: What the judge has said in it.
        """
        said = {agent: text for group in self.groups for agent, text in group.texts.items()}
        texts = [Text(JUDGE, None, announcement)] if announcement else []
        texts += [said[agent] for agent in self.agents if agent in said]
        for group in self.groups:
            group.submit()
        self._simulation.step()
        words, speakers = self.game.players["word"].tolist(), self.game.players["speaker"].tolist()
        cycle = self.cycle
        for seat, speaker in enumerate(speakers):
            if speaker != NOBODY:
                self.last_heard[seat] = words[seat], speaker, cycle
        self.talk.deliver(cycle, [*texts, Text(JUDGE, None, END)] if self.is_over else texts)
        if not self.is_over:
            self._substitute_seats.move()

    def names_and_intents(self) -> list[tuple[str | None, Intent]]:
        """For each player, its client's name (None for the substitute), and its goal and target."""
        held = {
            seat: (group.name, intent)
            for group in self.groups
            for seat, intent in zip(group.seats, group.intents)
        }
        seats = [int(player_of(self.game, player)) for player in range(len(self.agents))]
        return [held.get(seat) or (None, self._substitutes_intent(seat)) for seat in seats]

    def _substitutes_intent(self, seat: int) -> Intent:
        """Only a viewer asks, and watching must not end a match, so a failure is shown to it."""
        try:
            return intent_of(self.substitute.policy, self.substitute.memory, seat)
        except BotyardError as error:
            return Intent("explain() failed", None, to_fields(Explanation(str(error))))

    def _choose(self, wanted: Any) -> list[int]:
        """Turn names into seats. A team means all its seats, and None the first free seat."""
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
            if word == JUDGE:
                raise BotyardError(
                    "the judge needs a connection of its own, as `botyard match judge` makes"
                )
            if not named:
                raise unknown("seat", word, [*TEAMS, *self.agents, JUDGE])
            chosen.update(named)
        for agent in sorted(chosen - set(free), key=self.agents.index):
            raise BotyardError(f"the seat {agent} is taken; free: {', '.join(free) or 'none'}")
        return sorted(map(self.agents.index, chosen))
