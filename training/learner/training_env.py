"""What a learner trains on: batches of its task, with a row for each of its seats."""

import dataclasses
import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.actions import mask_size
from ...envs.core.controls import metric_names
from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player, Policy
from ...envs.core.options import GENERAL_FORMS
from ...envs.core.records import Array
from ...envs.core.world import World
from ...errors import BotyardError, brief
from ...make import Seating, make_world
from ...policies import loading
from ...policies.compiled import CompiledPolicy
from ...policies.decoding import MASKED_LOGIT, ActionDecoder, OwnMask
from ...policies.network import Network
from ...policies.run_folder import Run, played_options
from ...policies.trained import Interface, PolicyConfig, bounds_of, scale_by
from .hyperparameters import PPORecipe, Recipe
from .league import League

CURVE_WINDOW = 1000  # seats' episodes behind each point of the learning curve
OTHER_CURRICULUM = "give a curriculum of your own, or none with --hp 'curriculum=[]'"


class Lesson(NamedTuple):
    """The task, as one part of the curriculum sets it."""

    world: World[Any]
    seating: Seating
    #: How many seats the learner has in each game.
    seats: int


class Outcome(NamedTuple):
    """What a step did to each seat."""

    reward: Array
    terminated: Array
    truncated: Array
    #: It was in the game when the step began.
    has_played: Array


class TrainingEnv:
    """Its first batch is the task. Self-play adds one for each side, against the league.

    It steps on one thread. More would compete with torch's, which spin while they wait.
    """

    def __init__(self, run: Run, recipe: Recipe) -> None:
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
        self._seats_each = max(1, recipe.seats // batches // multiple) * multiple
        self.num_seats = batches * self._seats_each
        self._lowest = self.decoder.low.astype(np.int64) * self.decoder.is_discrete
        self.batches: list[Batch] = []
        self.env_seconds = 0.0
        self._episodes: deque[Array] = deque(maxlen=CURVE_WINDOW)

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
        self._actions = world.action_set()
        self._own_mask = OwnMask(self.run.get("own_mask", []), self.interface.layout, self._actions)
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
            self._step(batch, np.tile(self._actions.idle, (self._seats_each, 1)))  # compiles
            if limit := batch.max_world_steps:  # or every game would be at the same stage
                ages = np.random.default_rng(seed).integers(0, limit, batch.num_envs)
                batch.episodes["steps"] += ages * (batch.episodes["steps"] > 0)
            seed += batch.num_envs
        if self._shows_state:
            layout = self.batches[0].state_layout
            self._state_scale = scale_by(layout, bounds_of(layout))
        self._led = 0
        self._episodes.clear()

    def _batch(
        self,
        world: World[Any],
        seating: Seating,
        seats: list[int],
        players: list[Player],
        teacher: str | None = None,
    ) -> Batch:
        batch = Batch(
            world,
            self._seats_each // len(seats),
            seats=seats,
            players=players,
            load_expert=lambda world, seats: _load_teacher(teacher, world, seats),
        )
        # A policy holds its own actions in play, so its repeats give it no more time.
        batch.max_world_steps = seating.step_limit(world.task_id)
        return batch

    def _by_batch(self, rows: Array) -> Iterator[tuple[Batch, Array]]:
        return zip(self.batches, rows.reshape(len(self.batches), self._seats_each, -1))

    def observe_into(self, inputs: Array) -> None:
        """Have the next step write its observations there, if they are the inputs as they come."""
        for batch, rows in self._by_batch(inputs):
            if self.interface.scale is None and batch.flat_obs.dtype == inputs.dtype:
                batch.renew_obs(rows.reshape(batch.flat_obs.shape))

    def write_inputs(self, inputs: Array) -> None:
        for batch, rows in self._by_batch(inputs):
            if not np.may_share_memory(batch.flat_obs, rows):
                self.interface.inputs(_by_seat(batch.flat_obs), rows)

    def write_mask_logits(self, mask_logits: Array) -> None:
        for batch, rows in self._by_batch(mask_logits) if self.has_mask else ():
            mask = _by_seat(batch.action_mask) > 0
            if "own_mask" in self.run:
                self._own_mask(mask, self.interface.inputs(_by_seat(batch.flat_obs)))
            np.multiply(~mask, np.float32(MASKED_LOGIT), rows)

    def write_critic_inputs(self, inputs: Array) -> None:
        metrics = len(self.metric_names)
        for batch, rows in self._by_batch(inputs):
            by_game = rows.reshape(batch.num_envs, batch.num_seats, -1)
            by_game[..., :metrics] = 0.5 * np.arcsinh(batch.metric_table.astype(np.float32))
            by_game[batch.episodes["steps"] == 0] = 0  # these still have the last episode's
            if self._shows_state:
                by_game[..., metrics:] = (batch.state() * self._state_scale)[:, None]

    def starts(self) -> Array:
        """Which seats are at the start of an episode."""
        return np.concatenate(
            [(b.episodes["steps"] == 0).repeat(b.num_seats) for b in self.batches]
        )

    def final_inputs(self, seats: Array) -> Array:
        """The inputs at the end of some seats' episodes, which the last step ended."""
        batch = self.batches[0]
        return self.interface.inputs(_by_seat(batch.layout.flatten(batch.final_obs))[seats])

    def teachers_picks(self) -> Array:
        """What the teacher would pick in the task's own games, which come first."""
        return self.batches[0].expert_action().reshape(self._seats_each, -1) - self._lowest

    def step(self, picks: Array, teacher_share: float = 0.0) -> Outcome:
        """Play the picks, or in a share of the task's games the teacher's."""
        actions, task = picks + self._lowest, self.batches[0]
        self._led = round(teacher_share * task.num_envs)
        if led := self._led * task.num_seats:
            actions[:led] = self.teachers_picks()[:led] + self._lowest
        has_played = self._joined("alive")
        started = time.process_time()
        for batch, rows in self._by_batch(actions):
            self._step(batch, rows)
        self.env_seconds += time.process_time() - started
        self._keep_episodes(task)
        reward = self._joined("reward") * self.recipe.reward_scale
        if self.recipe.effort:
            is_busy = actions != np.ravel(self._actions.idle)
            reward -= self.recipe.effort * is_busy.any(axis=1) * has_played
        terminated = self._joined("terminated")
        truncated = self._joined("truncated") & ~terminated
        return Outcome(reward.astype(np.float32), terminated, truncated, has_played)

    @staticmethod
    def _step(batch: Batch, actions: Array) -> None:
        batch.step(actions.reshape(*batch.reward.shape, *(batch.action_space.shape or ())))

    def _joined(self, name: str) -> Array:
        return np.concatenate([getattr(batch, name).ravel() for batch in self.batches])

    def _keep_episodes(self, batch: Batch) -> None:
        """Keep ended episodes for the curve, but not a partial first one or the teacher's."""
        ended = np.flatnonzero(batch.episodes["steps"] == 0)
        if len(ended):
            is_whole = batch.episodes["count"][ended] > (2 if batch.max_episode_steps else 0)
            kept = ended[is_whole & (ended >= self._led)]
            self._episodes.extend(_by_seat(batch.metric_table[kept]))

    def recent_metrics(self) -> dict[str, float]:
        """The means over the last episodes of the task's own games, if any have ended."""
        if not self._episodes:
            return {}
        return dict(zip(self.metric_names, np.array(self._episodes).mean(axis=0).tolist()))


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


def _by_seat(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])
