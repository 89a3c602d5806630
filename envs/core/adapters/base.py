"""What the Gymnasium and PettingZoo adapters have in common."""

from typing import Any

from ..engine.batch import Batch
from ..engine.snapshot import Snapshot
from ..layout import Layout
from ..render.window import Viewer, render_metadata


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
        return self.batch.get_state()

    def set_state(self, state: Snapshot) -> None:
        self.batch.set_state(state)

    def render(self) -> Any:
        return self._viewer.render()

    def close(self) -> None:
        self._viewer.close()
        self.batch.close()

    def _show_if_watched(self) -> None:
        if self.render_mode == "human":
            self._viewer.render()
