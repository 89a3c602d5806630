"""What the Gymnasium and PettingZoo adapters have in common."""

import difflib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from ....errors import BotyardError, brief, unknown
from ..engine import settings
from ..engine.actions import ActionValidator
from ..engine.batch import Batch
from ..engine.snapshot import Snapshot
from ..layout import Layout
from ..render.window import Viewer, render_metadata
from ..world import World


class SeatView:
    """One seat of a batch's first row. Slicing anew would cost a single env more than its step."""

    def __init__(self, batch: Batch, place: int) -> None:
        self.obs, self._level = batch.flat_obs[0, place], batch.levels
        self._names, self._metrics = batch.metric_names, batch.metric_table[0, place]
        self._mask = batch.action_mask[0, place] if batch.has_mask_info else None
        self._batch, self._place = batch, place
        self._has_success = "success" in self._names

    @cached_property
    def actions(self) -> ActionValidator:
        return self._batch.validator(place=self._place)

    def info(self) -> dict[str, Any]:
        info = dict(zip(self._names, self._metrics.tolist()))
        info["level"] = self._level.item(0)
        if self._has_success:
            info["is_success"] = info["success"] >= 1  # the name that Stable-Baselines3 looks for
        if self._mask is not None:
            info["action_mask"] = self._mask.copy()
        return info


class Adapter:
    """A view of a batch that can be rendered, saved and restored."""

    metadata: dict[str, Any]

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch = batch
        self.metadata = render_metadata(batch.world)
        self.render_mode = render_mode
        self._viewer = Viewer(batch, render_mode)
        self._np_random: np.random.Generator | None = None

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers. Drawing from it changes no level; setting it seeds the env."""
        if self._np_random is None:
            self._np_random = seeding.np_random(self.np_random_seed)[0]
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.batch.simulation.reseed(int(generator.integers(2**64, dtype=np.uint64)))
        self._np_random = generator

    @property
    def np_random_seed(self) -> int:
        """The seed in use, also where none was given. `reset` with it plays the same episodes."""
        return int(self.batch.episodes["seed"][0])

    @property
    def state_space(self) -> Any:
        return self.batch.state_space

    @property
    def state_layout(self) -> Layout:
        """Maps the name of each field of `state()` to its slice."""
        return self.batch.state_layout

    def state(self) -> Any:
        """Return the global view, for central critics."""
        return self.batch.state()[0].copy()

    def set_options(self, **options: Any) -> None:
        """Change options or ranges, from the next episode on.

        Args:
            **options: The world's options, `ranges`, `num_levels`, `start_level`, or weights as
                `reward`. Whatever would change the seats or outgrow the spaces is refused.
        """
        self.batch.set_options(**options)

    def _reset_batch(self, seed: Any, options: Mapping[str, Any] | None, mask: Any = None) -> None:
        """A reset that is refused changes nothing."""
        batch, level = self.batch, None
        if options:
            changes, level = _meant_for(batch.world, options), options.get("level")
            batch.simulation.plan_reset(seed, mask, level)
            if changes:
                batch.set_options(mask, **changes)
        batch.reset(seed, mask, level)
        if seed is not None or self._np_random is None:
            self._np_random = seeding.np_random(self.np_random_seed)[0]

    @property
    def layout(self) -> Layout:
        """Maps the name of each field of an observation to its slice."""
        return self.batch.layout

    def get_state(self) -> Snapshot:
        """Return a snapshot of all that decides how the env goes on."""
        return self.batch.get_state()

    def set_state(self, state: Snapshot) -> None:
        """Go back to a snapshot.

        Args:
            state: What `get_state` returned, for an env with the same id and options.
        """
        self.batch.set_state(state)

    def render(self) -> Any:
        return self._viewer.render()

    def close(self) -> None:
        self._viewer.close()
        self.batch.close()

    @cached_property
    def _seats(self) -> list[SeatView]:
        return [SeatView(self.batch, place) for place in range(self.batch.num_seats)]

    def __getstate__(self) -> dict[str, Any]:
        """Views are made again, since copying parts them from their arrays."""
        return {name: value for name, value in vars(self).items() if name != "_seats"}

    def _show_if_watched(self) -> None:
        if self.render_mode == "human":
            self._viewer.render()


def _meant_for(world: World[Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Pick ours from a reset's options, and refuse what looks like a misspelling of one.

    Wrappers put other keys there, which are not ours to judge. PettingZoo's tests put "options".
    """
    if not isinstance(options, Mapping):
        raise BotyardError(f"the options of reset must be a dict, not {brief(options)}")
    ours = [*settings.option_names(world), *settings.FIXED, "level"]
    for name in options.keys() - {*ours, "options"}:
        if difflib.get_close_matches(str(name).lower(), ours, cutoff=0.7):
            raise unknown("option of reset", name, [*settings.option_names(world), "level"])
    return {name: value for name, value in options.items() if name in ours and name != "level"}
