"""What the Gymnasium and PettingZoo adapters have in common."""

from functools import cached_property
from typing import Any

from ..engine.actions import ActionValidator
from ..engine.batch import Batch
from ..engine.snapshot import Snapshot
from ..layout import Layout
from ..render.window import Viewer, render_metadata


class SeatView:
    """One seat of a batch's first row. Slicing anew would cost a single env more than its step."""

    def __init__(self, batch: Batch, place: int) -> None:
        self.obs = batch.obs[0, place]
        self._names, self._metrics = batch.metric_names, batch.metric_table[0, place]
        self._mask = batch.action_mask[0, place] if batch.has_mask_info else None
        self._batch, self._place = batch, place

    @cached_property
    def actions(self) -> ActionValidator:
        return self._batch.validator(place=self._place)

    def info(self) -> dict[str, Any]:
        info = dict(zip(self._names, self._metrics.tolist()))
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
