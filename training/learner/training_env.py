"""The env that PPO trains on: features in, decoded actions out, and a teacher's labels."""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ...envs.core.engine.actions import ActionValidator
from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player
from ...envs.core.records import Array
from ...policies.features import make_extractor
from ...policies.network import ActionDecoder, PolicyConfig
from ..vec_env import BatchedVecEnv
from .recipes import Recipe

CURVE_WINDOW = 1000  # seats' episodes behind each point of the learning curve
NO_INFO: dict[str, Any] = {}


class Columns(NamedTuple):
    """The parts of a row of the learner's observation."""

    inputs: slice
    #: The mask, as what it adds to the actor's outputs.
    mask_logits: slice
    #: The running metrics, for the critic.
    critic_inputs: slice
    #: The teacher's picks, for imitation. NaN where it was not asked, as in self-play's rows.
    labels: slice


class TrainingEnv(BatchedVecEnv):
    """A row for each seat of some batches. The first batch is the task; others are self-play's."""

    def __init__(
        self,
        batches: Sequence[Batch],
        recipe: Recipe,
        policy_config: PolicyConfig,
        teacher: Player | None,
    ) -> None:
        self.batches, self.recipe, self.repeat = batches, recipe, policy_config.repeat
        world = batches[0].world
        self.extractor = make_extractor(policy_config.lens, world)
        self.decoder = decoder = ActionDecoder(batches[0].action_space, policy_config.choices)
        self.teacher = teacher
        self._teachers_form = world.with_forms(teacher.forms if teacher else {}).observation_form()
        self._same_observation = self._teachers_form.layout.space() == batches[0].observation_space
        #: The share of the task's rows in which the teacher's actions are played.
        self.teacher_share = 0.0
        self.env_seconds = 0.0
        self.episodes: deque[Array] = deque(maxlen=CURVE_WINDOW)
        self._idle = np.ravel(world.action_form_in_use().idle)
        self._teacher_actions = np.zeros((batches[0].reward.size, len(self._idle)))
        self._teacher_validator = ActionValidator(
            decoder.space, self._teacher_actions, (len(self._teacher_actions),)
        )
        picks = len(decoder.sizes) if decoder.is_discrete else decoder.outputs
        ends = np.cumsum(
            [0, self.extractor.size, decoder.outputs, len(batches[0].metric_names), picks]
        )
        self.columns = Columns(*map(slice, ends[:-1].tolist(), ends[1:].tolist()))
        self._batch_ends = np.cumsum([batch.num_envs * batch.num_seats for batch in batches])
        super().__init__(
            int(self._batch_ends[-1]),
            spaces.Box(-np.inf, np.inf, (int(ends[-1]),), np.float32),
            spaces.MultiDiscrete(decoder.sizes)
            if decoder.is_discrete
            else spaces.Box(decoder.low.astype(np.float32), decoder.high.astype(np.float32)),
        )

    def start(self, seed: int) -> None:
        """Begin at scattered points of the step limit, or every row would be at the same stage."""
        scatter = np.random.default_rng(seed)
        for batch in self.batches:
            batch.reset(seed)
            seed += batch.num_envs
            if limit := batch.max_episode_steps:
                batch.episodes["steps"] = scatter.integers(0, limit, batch.num_envs)
            batch.step(_shaped(np.tile(self._idle, (batch.reward.size, 1)), batch))  # compiles

    def reset(self) -> Array:
        return np.concatenate([self._observe(batch) for batch in self.batches])

    def step_async(self, actions: Array) -> None:
        self._actions = self.decoder.actions(actions)
        if self.teacher:
            task = self.batches[0]
            led = round(self.teacher_share * task.num_envs) * task.num_seats
            self._actions[:led] = self._teacher_actions[:led]

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        parts = map(self._play, self.batches, np.split(self._actions, self._batch_ends[:-1]))
        rewards, dones, infos = zip(*parts)
        reward = np.concatenate(rewards) * self.recipe.reward_scale
        if self.recipe.effort:
            reward -= self.recipe.effort * (self._actions != self._idle).any(axis=1)
        every_info = [info for part in infos for info in part]
        return self.reset(), reward.astype(np.float32), np.concatenate(dones), every_info

    def _play(self, batch: Batch, actions: Array) -> tuple[Array, Array, list[dict[str, Any]]]:
        """Hold the actions for some steps. A seat is done as soon as it is out of the game."""
        actions = _shaped(actions, batch)
        reward, done = np.zeros(batch.reward.shape), np.zeros(batch.reward.shape, bool)
        infos = [NO_INFO] * done.size
        for held in range(self.repeat):
            if held and self.teacher and batch is self.batches[0]:
                self._ask_teacher(self.teacher)  # it may count the steps
            started = time.process_time()
            batch.step(actions)
            self.env_seconds += time.process_time() - started
            reward += batch.reward * ~done
            cut_short = np.flatnonzero(batch.truncated & ~batch.terminated & ~done)
            if len(cut_short):
                lasts = self._rows(
                    _by_seat(batch.layout.flatten(batch.final_obs))[cut_short],
                    _critic_inputs(batch)[cut_short],
                )
                for row, last in zip(cut_short.tolist(), lasts):
                    infos[row] = {"terminal_observation": last, "TimeLimit.truncated": True}
            done |= batch.terminated | batch.truncated
            if batch is self.batches[0]:
                self._record_episodes(batch)
        return reward.ravel(), done.ravel(), infos

    def _record_episodes(self, batch: Batch) -> None:
        """Keep ended episodes for the curve, but not a row's partial first one or the teacher's."""
        is_over = batch.episodes["steps"] == 0
        if batch.max_episode_steps:
            is_over &= batch.episodes["count"] > 2
        if self.teacher:
            is_over[: round(self.teacher_share * batch.num_envs)] = False
        self.episodes.extend(_by_seat(batch.metric_table[is_over]))

    def _observe(self, batch: Batch) -> Array:
        # The metrics of a row that has just restarted are still those of its last episode.
        is_under_way = (batch.episodes["steps"] > 0).repeat(batch.num_seats)
        rows = self._rows(_by_seat(batch.flat_obs), _critic_inputs(batch) * is_under_way[:, None])
        if self.teacher and batch is self.batches[0]:
            self._ask_teacher(self.teacher)
            rows[:, self.columns.labels] = self.decoder.picks(self._teacher_actions)
        return rows

    def _rows(self, obs: Array, critic_inputs: Array) -> Array:
        rows = np.empty((len(obs), self.columns.labels.stop), np.float32)
        rows[:, self.columns.inputs] = self.extractor.inputs(obs)
        rows[:, self.columns.mask_logits] = self.decoder.mask_logits(self.extractor.mask(obs))
        rows[:, self.columns.critic_inputs] = critic_inputs
        rows[:, self.columns.labels] = np.nan
        return rows

    def _ask_teacher(self, teacher: Player) -> None:
        batch = self.batches[0]
        obs = batch.obs if self._same_observation else batch.look(self._teachers_form)
        actions = teacher.decide(obs, batch.episodes, simulation=batch.simulation)
        teacher.write(self._teacher_validator, actions)


def _shaped(actions: Array, batch: Batch) -> Array:
    return actions.reshape(batch.num_envs, batch.num_seats, *(batch.action_space.shape or ()))


def _by_seat(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])


def _critic_inputs(batch: Batch) -> Array:
    metrics = _by_seat(batch.metric_table).astype(np.float32)
    return 0.5 * np.arcsinh(metrics)
