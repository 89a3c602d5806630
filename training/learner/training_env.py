"""What a learner trains on: batches of its task, with a row for each of its seats.

A step uses tensors alone, and never asks for a value of one. So on a GPU it can be captured.
"""

import dataclasses
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...envs.core.actions import mask_size
from ...envs.core.controls import metric_names
from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player, Policy
from ...envs.core.options import GENERAL_FORMS
from ...envs.core.world import World
from ...errors import BotyardError, brief
from ...make import Seating, batch_on, make_world
from ...policies import loading
from ...policies.compiled import CompiledPolicy
from ...policies.decoding import MASKED_LOGIT, ActionDecoder, OwnMask
from ...policies.network import Network
from ...policies.run_folder import Run, played_options
from ...policies.trained import Interface, PolicyConfig, bounds_of, scale_by
from .episodes import RecentEpisodes
from .hyperparameters import PPORecipe, Recipe
from .league import League

OTHER_CURRICULUM = "give a curriculum of your own, or none with --hp 'curriculum=[]'"


class Lesson(NamedTuple):
    """The task, as one part of the curriculum sets it."""

    world: World[Any]
    seating: Seating
    #: How many seats the learner has in each game.
    seats: int


class Outcome(NamedTuple):
    """What a step did to each seat."""

    reward: Tensor
    terminated: Tensor
    truncated: Tensor
    #: It was in the game when the step began.
    has_played: Tensor


class TrainingEnv:
    """Its first batch is the task. Self-play adds one for each side, against the league.

    It steps on one thread. More would compete with torch's, which spin while they wait.
    """

    def __init__(self, run: Run, recipe: Recipe, device: str = "cpu") -> None:
        self.device = device
        self.run, self.recipe, self.config = run, recipe, PolicyConfig(**run["policy"])
        #: The task's options in training, without those that the network plays through.
        self.options = recipe.options | played_options(run["options"])
        task = self._lesson({})
        self.lessons = [*map(self._lesson, recipe.curriculum), task]
        self.world = world = task.world
        self.interface = Interface(world, self.config, run.get("bounds", {}))
        #: How many inputs the network has, and its outputs as this env's picks.
        self.inputs, self.decoder = (
            self.interface.layout.size,
            ActionDecoder(*[world.action_set()] * 2),
        )
        self.metric_names = metric_names(world.metrics)
        self._is_self_play = isinstance(recipe, PPORecipe) and recipe.self_play
        self._shows_state = isinstance(recipe, PPORecipe) and recipe.critic == "state"
        self.critic_size = self._require_same_sizes()
        self.has_mask = self.interface.masker is not None

        counts = [lesson.seats for lesson in self.lessons]
        if self._is_self_play:
            counts += [len(_sides(lesson.world)[1]) for lesson in self.lessons]
        batches, multiple = 3 if self._is_self_play else 1, math.lcm(*counts)
        #: How many seats are in the games of the task itself, which come first.
        self.task_seats = max(1, recipe.seats // batches // multiple) * multiple
        self.num_seats = batches * self.task_seats
        self._lowest = self._tensor(self.decoder.low * self.decoder.is_discrete)
        self._scale = None if self.interface.scale is None else self._tensor(self.interface.scale)
        self.batches: list[Batch] = []
        self.env_seconds = 0.0

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def _lesson(self, part: Mapping[str, Any]) -> Lesson:
        changes = {name: value for name, value in part.items() if name != "until"}
        seating, options = Seating.split(self.options | changes, opponents="scripted")
        options |= {k: v for k, v in self.config.forms().items() if v is not None}
        try:
            world = make_world(self.run["env"], **options, action_repeat=self.config.action_repeat)
            return Lesson(world, seating, len(seating.assign(world)[0]))
        except BotyardError as error:
            if not changes:
                raise
            raise BotyardError(
                f"the curriculum sets {brief(changes)}, and then: {error}; {OTHER_CURRICULUM}"
            ) from None

    def _require_same_sizes(self) -> int:
        """Refuse a curriculum that one network cannot follow. Return the critic's own inputs."""
        sizes = set()
        for world, seating, _ in self.lessons:
            state = seating.batch(world).state_layout.size if self._shows_state else 0
            sizes.add((world.observation_layout().size, mask_size(world.action_set().space), state))
        if len(sizes) > 1:
            raise BotyardError(
                "the curriculum changes the network's inputs, its outputs or the critic's state: "
                f"{' and '.join(map(str, sorted(sizes)))}; {OTHER_CURRICULUM}"
            )
        return len(self.metric_names) + state

    def start(
        self,
        seed: int,
        lesson: int = -1,
        teacher: str | None = None,
        league: list[Network] | None = None,
    ) -> None:
        """Begin new games.

        Args:
            seed: Of the first game's levels. The other games count up from it.
            lesson: Which part of the curriculum to play. The last is the task itself.
            teacher: The policy behind `teachers_picks`.
            league: For self-play, the networks to play against. Changes to the list take effect.
        """
        world, seating, _ = self.lessons[lesson]
        actions = world.action_set()
        self._idle = self._tensor(np.ravel(actions.idle))
        self._own_mask = OwnMask(self.run.get("own_mask", []), self.interface.layout, actions)
        self.batches = [self._batch(world, seating, *seating.assign(world), teacher)]
        if league:
            plain = world.unrepeated().with_forms(dict.fromkeys(GENERAL_FORMS) | self.run["forms"])
            sampling = {**self.run, "policy": self.run["policy"] | {"temperature": 1.0}}
            rival = League(league, sampling, plain)
            at_home = dataclasses.replace(seating, opponents=rival).assign(world)
            ours, theirs = _sides(world)
            self.batches.append(self._batch(world, seating, *at_home))
            self.batches.append(self._batch(world, seating, theirs, [Player(rival, ours)]))
        for batch in self.batches:
            batch.reset(seed)
            if teacher is not None and batch is self.batches[0]:
                batch.expert_action()  # it watches from here on
            self._step(batch, self._idle.repeat(self.task_seats, 1))  # compiles
            if limit := batch.max_world_steps:  # or every game would be at the same stage
                ages = np.random.default_rng(seed).integers(0, limit, batch.num_envs)
                steps = _steps(batch)
                steps += torch.as_tensor(ages, device=self.device) * (steps > 0)
            seed += batch.num_envs
        if self._shows_state:
            layout = self.batches[0].state_layout
            self._state_scale = self._tensor(scale_by(layout, bounds_of(layout)))
        #: The task's games in which the teacher's actions are played.
        self._is_led = torch.zeros(self.batches[0].num_envs, dtype=torch.bool, device=self.device)
        self.episodes = RecentEpisodes(self.batches[0])

    def _batch(
        self,
        world: World[Any],
        seating: Seating,
        seats: list[int],
        players: list[Player],
        teacher: str | None = None,
    ) -> Batch:
        batch = batch_on(
            world,
            self.task_seats // len(seats),
            device=self.device,
            seats=seats,
            players=players,
            load_expert=lambda world, seats: _load_teacher(teacher, world, seats),
        )
        # A policy holds its own actions in play, so its repeats give it no more time.
        batch.max_world_steps = seating.step_limit(world.task_id)
        return batch

    def _by_batch(self, rows: Tensor) -> Iterator[tuple[Batch, Tensor]]:
        return zip(self.batches, rows.view(len(self.batches), self.task_seats, -1))

    def _inputs(self, obs: Any) -> Tensor:
        return _by_seat(obs) if self._scale is None else _by_seat(obs) * self._scale

    def write_inputs(self, inputs: Tensor) -> None:
        for batch, rows in self._by_batch(inputs):
            rows.copy_(self._inputs(batch.flat_obs))

    def write_mask_logits(self, mask_logits: Tensor) -> None:
        for batch, rows in self._by_batch(mask_logits) if self.has_mask else ():
            mask = _by_seat(batch.action_mask) > 0
            if "own_mask" in self.run:
                self._own_mask(mask, self._inputs(batch.flat_obs))
            rows.copy_(~mask).mul_(MASKED_LOGIT)

    def write_critic_inputs(self, inputs: Tensor) -> None:
        metrics = len(self.metric_names)
        for batch, rows in self._by_batch(inputs):
            by_game = rows.view(batch.num_envs, batch.num_seats, -1)
            so_far = torch.as_tensor(batch.metric_table).float()
            # A game that has just begun still has its last episode's metrics.
            weights = 0.5 * (_steps(batch) > 0)[:, None, None]
            by_game[..., :metrics] = _asinh(so_far) * weights
            if self._shows_state:
                state = torch.as_tensor(batch.state()) * self._state_scale
                by_game[..., metrics:] = state[:, None]

    def starts(self) -> Tensor:
        """Which seats are at the start of an episode."""
        return torch.cat(
            [(_steps(b) == 0)[:, None].expand(-1, b.num_seats).flatten() for b in self.batches]
        )

    def final_inputs(self) -> Tensor:
        """For the task's seats whose episodes the last step ended: the inputs at that end."""
        batch = self.batches[0]
        return self._inputs(batch.layout.flatten(batch.final_obs)).float()

    def teachers_picks(self) -> Tensor:
        """What the teacher would pick in the task's own games, which come first."""
        actions = torch.as_tensor(self.batches[0].expert_action())
        return actions.reshape(self.task_seats, -1) - self._lowest

    def lead(self, share: float) -> None:
        """Choose the share of the task's games in which `step` plays the teacher's picks."""
        self._is_led.zero_()[: round(share * len(self._is_led))] = True

    def step(self, picks: Tensor, teachers: Tensor | None = None) -> Outcome:
        """Play the picks, or in the games that the teacher leads, the teacher's."""
        actions, games = picks.to(self.device) + self._lowest, len(self._is_led)
        if teachers is not None:
            is_led = self._is_led[:, None].expand(games, len(teachers) // games).reshape(-1, 1)
            own = actions[: len(teachers)]
            own.copy_(torch.where(is_led, teachers + self._lowest, own))
        has_played = self._joined("alive")
        started = time.process_time()
        for batch, rows in self._by_batch(actions.contiguous()):
            self._step(batch, rows)
        self.env_seconds += time.process_time() - started
        self.episodes.add(~self._is_led)
        reward = self._joined("reward") * self.recipe.reward_scale
        if self.recipe.effort:
            reward -= self.recipe.effort * ((actions != self._idle).any(dim=1) & has_played)
        terminated = self._joined("terminated")
        truncated = self._joined("truncated") & ~terminated
        return Outcome(reward.float(), terminated, truncated, has_played)

    @staticmethod
    def _step(batch: Batch, actions: Tensor) -> None:
        batch.step(actions.view(*batch.reward.shape, *(batch.action_space.shape or ())))

    def _joined(self, name: str) -> Tensor:
        return torch.cat([torch.as_tensor(getattr(b, name)).flatten() for b in self.batches])


def _sides(world: World[Any]) -> tuple[list[int], list[int]]:
    """Return the seats of the learner's side, and the rest."""
    sides = [seat.side for seat in world.seats()]
    ours = [seat for seat, side in enumerate(sides) if side == sides[world.learner]]
    if len(ours) == len(sides):
        raise BotyardError(f"self-play needs two sides, and {world.task_id} has one")
    return ours, [seat for seat in range(len(sides)) if seat not in ours]


def _load_teacher(name: str | None, world: World[Any], seats: Sequence[int]) -> Policy:
    """A world can turn a baseline's actions into another form, but not any other policy's."""
    teacher = loading.load(name, world, seats)
    theirs = world.with_forms(teacher.forms)
    is_same = theirs.action_form().space == world.action_form().space
    if not (is_same or isinstance(teacher, CompiledPolicy)):
        forms = ", ".join(f"{form}={value!r}" for form, value in theirs.config.forms().items())
        raise BotyardError(f"the policy {name} can be imitated only in its own forms: {forms}")
    return teacher


def _by_seat(array: Any) -> Tensor:
    return torch.as_tensor(array).flatten(0, 1)


def _asinh(values: Tensor) -> Tensor:
    """Torch's own is not vectorised on the CPU."""
    return (values.abs() + (values.square() + 1).sqrt_()).log_().copysign_(values)


def _steps(batch: Batch) -> Tensor:
    return torch.as_tensor(batch.episodes["steps"])
