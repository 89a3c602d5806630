"""Policies on the device: those in other seats, and the expert."""

from typing import Any

import numpy as np

from .....errors import BotyardError, PolicyError
from ...actions import ActionSpace, bounds
from ...jit import Loop
from ...records import Array
from ..actions import ActionValidator, accepting
from ..expert import Expert, converted
from ..players import Player, PortablePolicy, seat_seed
from ..seats.group import SeatLoops
from ..simulation import Simulation
from .program import Program, Stage


def require_portable(player: Player) -> None:
    if not (player.policy.is_compiled or isinstance(player.policy, PortablePolicy)):
        raise BotyardError(
            f"{player} runs as plain Python, and so cannot play on a GPU; "
            "there, use a compiled baseline, a run of botyard train, 'random' or 'idle'"
        )


def checking(program: Program, space: ActionSpace, given: Array, buffer: Array, who: str) -> Loop:
    """Return a loop that lets good actions into a buffer, and names a bad one as the CPU does."""

    def refusal(row: int, cause: str) -> Exception:
        program.memory.download([buffer])
        actions = np.empty_like(buffer)
        actions[:], actions[row] = bounds(space)[0], buffer[row]
        try:
            leading = buffer.shape[:2]
            ActionValidator(space, buffer, leading).write(
                actions.reshape(*leading, *(space.shape or ()))
            )
        except BotyardError as error:
            cause = str(error)
        program.memory.upload([buffer])  # which is now harmless
        return BotyardError(f"{who}{cause}; the batch has not stepped since it was given that")

    loop = accepting(space, given, buffer)
    program.blames[loop] = refusal
    return loop


class DeviceSeats:
    """A player's `deciding` fills `chosen`, as (rows, seats, parts), from what `group` observes."""

    def __init__(
        self, program: Program, simulation: Simulation, player: Player, chosen: Array | None = None
    ) -> None:
        require_portable(player)
        self._program, self._simulation, self._player = program, simulation, player
        player.allocate(simulation)
        seats, policy = player.seats.tolist(), player.policy
        self.group = group = SeatLoops(simulation, seats, player.forms, player.feature_memory)
        chosen = (
            np.zeros(group.actions.shape, group.action_set.space.dtype)
            if chosen is None
            else chosen
        )
        self.chosen = chosen.reshape(group.actions.shape)
        self.deciding: list[Stage] = []
        if isinstance(policy, PortablePolicy):
            self._connect(policy)
            return
        try:
            loops = policy.loops(player.memory, group, self.chosen)
        except BotyardError as error:
            raise PolicyError.caused_by(error, str(player)) from error
        self.deciding += loops
        for loop in loops:
            program.blames[loop] = lambda row, cause: PolicyError(
                f"{player}: {cause}, in env {row}"
            )

    def moving(self) -> list[Stage]:
        """Return all that it does at a tick, if it plays its seats."""
        group, who = self.group, f"{self._player}: "
        check = checking(self._program, group.action_set.space, self.chosen, group.actions, who)
        return [*group.observing, *self.deciding, check, *group.submitting]

    def _connect(self, policy: PortablePolicy) -> None:
        simulation, player = self._simulation, self._player
        if player.memory is None:
            count = simulation.rows * len(player.seats)
            player.memory = policy.initial_state(np.zeros(count, np.uint64))
        fresh = policy.initial_state(np.zeros(len(simulation.variants), np.uint64))
        for index, world in enumerate(simulation.variants if simulation.is_mixed else ()):
            policy.tell_options(fresh, np.array([index]), world)
        self.deciding += self.group.restarting(fresh, player.memory)
        self.deciding += [*(self.group.masking if policy.uses_masks else ()), self._choose]
        self._program.watched.append(policy.weights)

    def _choose(self) -> None:
        view, episodes, group = self._program.view, self._simulation.episodes, self.group
        policy: Any = self._player.policy
        state, seats = tuple(map(view, self._player.memory)), self._player.seats
        playing = self._program.running().repeat(len(seats))
        starts = (view(episodes["steps"]) == 0).repeat(len(seats)) & playing
        seeds = seat_seed(view(episodes["policy_seed"])[:, None], seats.astype(np.uint64))
        policy.reseed(state, starts, seeds.ravel())
        obs, chosen = (view(array).reshape(len(playing), -1) for array in (group.obs, self.chosen))
        masks = view(group.mask) > 0 if policy.uses_masks else None
        chosen[playing] = policy.choose(obs, state, masks, playing, self._player.deterministic)


class DeviceExpert:
    """Which rows it has chosen for is kept on the device, so any graph can ask it, or not ask."""

    def __init__(self, program: Program, simulation: Simulation, expert: Expert) -> None:
        self._program, self._simulation, self._forms = program, simulation, expert.player.forms
        actions, self._is_due = expert.lasting_arrays(simulation.rows)
        self._seats = DeviceSeats(program, simulation, expert.player, actions)
        self._choice: Any = None

    def watch(self) -> None:
        """See the position that is about to be left, in the rows that it was not asked about."""
        self._decide([*self._seats.group.observing, *self._seats.deciding])
        self._program.view(self._is_due)[self._program.running()] = True

    def note_reset(self) -> None:
        program = self._program
        rows = program.view(self._simulation.episodes["is_due"]) & program.running()
        program.view(self._is_due)[rows] = True

    def actions(self) -> Any:
        """Return its choice in the action form of the simulation's own world."""
        self._program.run(self._seats.group.observing)
        self._decide(self._seats.deciding)
        self._program.view(self._is_due)[self._program.running()] = False
        self._program.run([self._convert])
        return self._choice

    def _decide(self, stages: list[Stage]) -> None:
        with self._program.only(self._is_due):
            self._program.run(stages)

    def _convert(self) -> None:
        chosen, obs = map(self._program.view, (self._seats.chosen, self._seats.group.obs))
        world = self._simulation.world
        try:
            actions = chosen.reshape(-1, chosen.shape[2]).copy()
            self._choice = converted(actions, obs, self._forms, world)
        except BotyardError as error:
            raise BotyardError(f"expert_action() of {world.task_id}: {error}") from error
