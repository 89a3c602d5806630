"""Trained policies: a network that plays through its world's features and choices."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..envs.core.actions import mask_size
from ..envs.core.engine.players import PortablePolicy
from ..envs.core.features import FeatureForm
from ..envs.core.layout import ImageLayout, Layout
from ..envs.core.options import Config, checked_choices, option
from ..envs.core.records import Array
from ..envs.core.rng import GOLDEN_RATIO, checked_seeds, fresh_seeds, scramble
from ..envs.core.world import World
from ..errors import BotyardError
from .base import BatchedPolicy, Seen
from .decoding import ActionDecoder, OwnMask
from .extractor import FeatureExtractor
from .network import Network

#: The env options through which a network plays. A policy applies them itself, in any other env.
NETWORK_OPTIONS = ("features", "actions", "choices", "action_repeat")


@dataclass(frozen=True)
class PolicyConfig(Config):
    """How a network plays. `run.json` stores it as `policy`."""

    features: str | None = option(None, "What it reads; `null` is the observation itself.")
    actions: Literal["flat"] | None = option(None, "`flat` has it pick one of the flat actions.")
    choices: tuple[tuple[int | str, ...], ...] | None = option(
        None, "For each part of a discrete action, the values that it picks from; `null` is all."
    )
    action_repeat: int = option(1, "Steps for which it holds each action.", 1, 10_000)
    temperature: float | None = option(
        0.0, "In play, 0 takes the likeliest action and 1 samples. `null` cannot sample.", 0, 10
    )
    masks: bool = option(True, "It never picks what the world's action mask rules out.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "choices", checked_choices(self.choices))
        super().__post_init__()

    def forms(self) -> dict[str, Any]:
        """The forms of the env that it is trained in, as far as they are its own."""
        forms = {"features": self.features, "choices": self.choices}
        return forms | ({"actions": self.actions} if self.actions else {})


class Interface:
    """What a network reads and picks from, in some world.

    Args:
        world: In the forms of a run, or with the network's own laid over those.
        config: How the network plays.
        bounds: For a network without features: what each field of the observation is divided by.
    """

    def __init__(self, world: World[Any], config: PolicyConfig, bounds: Mapping[str, Any]) -> None:
        self.world = world.with_forms(config.forms())
        self.features, self.layout = self.world.feature_form(), self.world.observation_layout()
        self.scale = scale_by(self.layout, bounds) if bounds else None
        self.image_shape = self.features.image_shape if self.features else ()
        if isinstance(self.layout, ImageLayout):
            self.image_shape = (1, *self.layout.shape)
        forms = [self.features] if self.features else self.world.feature_forms().values()
        #: The features whose mask it plays by, since `predict` is not told the env's.
        self.masker = next((form for form in forms if form.has_mask and config.masks), None)

    def inputs(self, obs: Array, out: Array | None = None) -> Array:
        """Scale rows of what `world` gives."""
        return np.multiply(obs, 1 if self.scale is None else self.scale, out, dtype=np.float32)


def bounds_of(layout: Layout) -> dict[str, Any]:
    """Return the largest size of each field, or of each of its values, where that is not 1."""
    largest = {n: np.maximum(np.abs(f.low), np.abs(f.high)) for n, f in layout.fields.items()}
    finite = {n: np.where(np.isfinite(v) & (v > 0), v, 1) for n, v in largest.items()}
    return {name: values.tolist() for name, values in finite.items() if np.any(values != 1)}


def scale_by(layout: Layout, bounds: Mapping[str, Any]) -> Array:
    scale = np.ones(layout.size, np.float32)
    try:
        for name in bounds.keys() & layout.keys():
            part = np.broadcast_to(np.float32(bounds[name]), layout.fields[name].shape)
            scale[layout[name]] = 1 / np.resize(part, len(scale[layout[name]]))
    except (ValueError, TypeError):
        raise BotyardError(f"its bounds of {name} do not fit the observation") from None
    return scale


def _steps_to_hold(own: int, envs: int) -> int:
    """An env that repeats an action for as long as the network did, or longer, needs no help."""
    if envs < own and own % envs:
        raise BotyardError(
            f"it holds an action for {own} steps, no multiple of action_repeat={envs}"
        )
    return max(own // envs, 1)


class NetworkPolicy(BatchedPolicy, PortablePolicy):
    """A trained network as a policy.

    It takes observations and gives actions in its run's forms, and itself applies the features,
    choices and repeats that it was trained with. Those that the env applies already, it leaves out.

    Its state is a random generator, the picks that it holds, for how much longer, the memory of its
    recurrent layer, and that of its features. Like a baseline, one with a temperature draws from
    that generator even if `deterministic`.

    Args:
        name: For messages.
        network: Its weights.
        run: The `forms`, `policy`, `bounds` and `own_mask` of a run's record.
        world: Where it is to play.
    """

    def __init__(
        self, name: str, network: Network, run: Mapping[str, Any], world: World[Any]
    ) -> None:
        self.config = config = PolicyConfig(**run["policy"])
        try:
            plain = world.with_forms({"features": None, "choices": None} | run["forms"])
            self.interface = Interface(plain, config, run.get("bounds", {}))
            super().__init__(name, world, self._forms_in(world, plain))
            self._connect(world.with_forms(self.forms), run.get("own_mask", []))
            self.network = self._fitted(network)
            self._hold = _steps_to_hold(config.action_repeat, world.controls.action_repeat)
        except BotyardError as error:
            raise BotyardError(f"the policy {name} does not fit {world.task_id}: {error}") from None
        self.has_memory = self._remembers or self._hold > 1 or network.memory_size > 0
        self._parts = [(part.dtype, part.shape[1:]) for part in self.initial_state(0)]

    def _forms_in(self, world: World[Any], plain: World[Any]) -> dict[str, Any]:
        """Its run's forms, and those of its network that `world` has too."""
        own, features = self.interface.world, self.interface.features
        forms = dict.fromkeys(world.config.general_forms) | plain.config.forms()
        if world.config.is_flat:
            forms.setdefault("actions", None)
        has_same_source = (
            world.source().observation_layout().has_shape_of(own.source().observation_layout())
        )
        has_features = has_same_source and world.features_name() == own.features_name()
        misses_ticks = features and features.remembers and not features.may_skip_ticks
        if features and (has_features or (misses_ticks and world.controls.action_repeat > 1)):
            given = world if has_features else own
            forms |= {
                k: v for k, v in given.config.forms().items() if k in ("observation", "features")
            }
        ours, theirs = ((w.action_set().whole_space, w.action_set().values) for w in (own, world))
        if ours == theirs:
            forms |= {k: v for k, v in world.config.forms().items() if k in ("actions", "choices")}
        return forms

    def _connect(self, given: World[Any], own_mask: list[Any]) -> None:
        """Set up the way from the `given` world's observations to the network, and back."""
        interface, actions = self.interface, given.action_set()
        self._own_actions, self._given_actions = interface.world.action_set(), actions
        self.decoder = ActionDecoder(self._own_actions, actions)
        self.is_masked = interface.masker is not None
        self._extracts = (
            interface.features is not None
            and given.features_name() != interface.world.features_name()
        )
        self._own_mask, masker = OwnMask(own_mask, interface.layout, actions), interface.masker
        if own_mask and masker and masker.remembers:
            masker = None  # all that it would decide by its memory, the run's own mask does
        if given.features_name() and masker and not masker.masks_features:
            self.uses_masks, masker = True, None
        self._form: FeatureForm | None = interface.features if self._extracts else masker
        self._flags = mask_size(actions.form.space)
        self._extractor = self._form and FeatureExtractor(
            self._form, self._extracts, self._flags if masker else 0
        )
        form = self._form
        self._remembers = bool(form and form.remembers and (masker or not form.may_skip_ticks))

    def _fitted(self, network: Network) -> Network:
        """A network that was trained without some optional features ignores them."""
        size, features = self.interface.layout.size, self.interface.features
        more = features.optional if features else 0
        for each in (network, network.widened(more, size)):
            inputs, memory = (np.ones((1, n), np.float32) for n in (size, each.memory_size))
            try:
                found = each.forward(inputs, memory, self.interface.image_shape)[0].shape[1]
            except (ValueError, IndexError):
                continue
            needed = self.decoder.outputs
            if found != needed or each.log_std.shape != (found * (not self.decoder.is_discrete),):
                raise BotyardError(f"it has {found} outputs, and the task needs {needed}")
            return each
        raise BotyardError(f"its layers cannot take the task's {size} inputs")

    def initial_state(self, seeds: Any) -> tuple[Array, ...]:
        rng_states: Any = scramble(checked_seeds(seeds))  # type: ignore[arg-type]
        rows, idle = len(rng_states), self._own_actions.idle.astype(float).ravel()
        memory = np.zeros((rows, self.network.memory_size), np.float32)
        features = self._extractor.initial_state(rows) if self._extractor else ()
        return rng_states, np.tile(idle, (rows, 1)), np.zeros(rows, np.int64), memory, *features

    def reseed(self, state: Any, starts: Array, seeds: Any) -> None:
        state[0][starts] = scramble(seeds[starts])

    def tell_options(self, state: Any, chosen: Array, world: World[Any]) -> None:
        if self._form:
            forms = world.with_forms(self.interface.world.config.forms()).source().feature_forms()
            own = next(form for form in forms.values() if form.extract is self._form.extract)
            state[4][chosen] = own.settings

    def onnx_inputs(
        self, observation: Any, state: Any = None, action: Any = None
    ) -> dict[str, Array]:
        """Return what its exported model takes, with a row for each observation.

        Args:
            observation: As for `predict`. If the model has a memory, this gives a blank one.
            state: For features or a mask that remember: what `initial_state` returned as the
                episode began. Pass it at every step, and it is updated in place.
            action: For those too: the actions of the step before.
        """
        obs, _ = self._rows_of(observation)
        if state is None and self._remembers:
            raise BotyardError(
                f"the features of the policy {self.name} remember the episode: pass onnx_inputs() "
                "the state that initial_state() gave at its start"
            )
        state = self.initial_state(np.zeros(len(obs), np.uint64)) if state is None else state
        self._checked(state, len(obs))
        last = (
            None
            if action is None
            else self._given_actions.expanded(np.reshape(action, (len(obs), -1)))
        )
        features, mask = self._look(obs, state, np.arange(len(obs)), last)
        inputs = {"features": features} | ({} if mask is None else {"mask": mask})
        if size := self.network.memory_size:
            inputs["memory"] = np.zeros((len(obs), size), np.float32)
        return inputs

    def _act(self, seen: Seen, state: Any, deterministic: bool) -> tuple[Array, Any]:
        state = self.initial_state(fresh_seeds(len(seen.obs))) if state is None else state
        _, held, wait, memory = self._checked(state, len(seen.obs))
        if seen.starts is not None and seen.starts.any():
            held[seen.starts] = self._own_actions.idle.ravel()
            for part in (wait, memory, *state[5:6]):
                part[seen.starts] = 0
        return self.choose(seen.obs, state, seen.masks, seen.playing, deterministic), state

    def choose(
        self,
        obs: Array,
        state: Any,
        masks: Array | None,
        playing: Array | None,
        deterministic: bool,
    ) -> Array:
        rng_states, held, wait, memory = state[:4]
        due = np.flatnonzero(wait <= 0 if playing is None else (wait <= 0) & playing)
        if len(due) or self._remembers:
            inputs, mask = self._look(obs, state, due)
        if self.uses_masks and masks is None:
            raise BotyardError(
                f"the policy {self.name} cannot tell the action mask from features: "
                "pass predict() action_masks=env.unwrapped.action_masks()"
            )
        if len(due):
            if self.uses_masks and masks is not None:
                mask = self._own_mask(masks.reshape(len(obs), -1)[due], inputs)
            outputs, memory[due] = self._forward(inputs, state, due)
            if temperature := self._temperature(deterministic):
                outputs = outputs + temperature * self._noise(rng_states, due, outputs.shape[1])
            if mask is not None:
                outputs = outputs + self.decoder.mask_logits(mask)
            held[due], wait[due] = self.decoder.best(outputs), self._hold
        wait -= 1 if playing is None else playing
        return self.decoder.actions(held)

    def _look(self, obs: Array, state: Any, due: Array, last: Any = None) -> tuple[Array, Any]:
        """Return the inputs of the seats that are due, and any masks that it works out for them."""
        flags = np.zeros((len(due), 0))
        if self._extractor:
            if last is None:
                last = self._own_actions.expanded(state[1]) if self._remembers else state[1]
            obs, last = self._native(obs), last.astype(float, order="C", copy=False)
            inputs, flags = self._extractor(state[4:6], obs, last, due)
        if not self._extracts:
            inputs = self.interface.inputs(obs[due])
        if self.uses_masks or not self.is_masked:
            return inputs, None
        flags = flags if flags.size else np.ones((len(due), self._flags), like=obs)
        return inputs, self._own_mask(self.decoder.given_mask(flags), inputs)

    def _forward(self, inputs: Array, state: Any, due: Array) -> tuple[Array, Array]:
        return self.network.forward(inputs, state[3][due], self.interface.image_shape)

    def _temperature(self, deterministic: bool) -> float | None:
        if not deterministic and self.config.temperature is None:
            raise BotyardError(
                f"the policy {self.name} keeps only its best action, so cannot sample"
            )
        return self.config.temperature if deterministic else 1.0

    def _checked(self, state: Any, rows: int) -> Any:
        fits = isinstance(state, tuple) and len(state) == len(self._parts)
        if not fits or not all(
            isinstance(part, np.ndarray)
            and (part.dtype, part.shape, part.flags.carray) == (dtype, (rows, *shape), True)
            for part, (dtype, shape) in zip(state, self._parts)
        ):
            raise BotyardError(
                f"state must be what the policy {self.name} returned for {rows} observations"
            )
        return state[:4]

    def _noise(self, rng_states: Array, due: Any, count: int) -> Array:
        """Gaussian noise for continuous actions. Gumbel noise makes argmax sample a softmax."""
        draws = count if self.decoder.is_discrete else 2 * count
        drawn: Any = rng_states[due, None] + np.arange(draws + 1, dtype=np.uint64) * GOLDEN_RATIO
        rng_states[due] = drawn[:, -1]
        uniform = ((scramble(drawn[:, 1:]) >> np.uint64(12)) + 0.5) * 2.0**-52
        if self.decoder.is_discrete:
            return -np.log(-np.log(uniform))
        first, second = np.split(uniform, 2, axis=1)
        normal = np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second)
        return normal * np.exp(self.network.log_std)
