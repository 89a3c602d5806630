"""The Wumpus simulator's Settings, for `botyard ros --window` and `botyard play`."""

from collections.abc import Callable

from ...errors import BotyardError, import_extra
from ..window import Window
from .choices import CaveHost


def cave_window(title: str, host: CaveHost, log: Callable[[str], None]) -> Window:
    """A window with Settings, Load and Save. Without their extra, a plain one and a line on why."""
    try:
        import_extra("pygame_gui", "gui")
    except BotyardError as error:
        log(f"the window has no Settings, Load or Save: {error}")
        return Window(title)
    from .window import SettingsWindow

    return SettingsWindow(title, host, log)
