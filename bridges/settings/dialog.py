"""The Settings dialog: the size, the traps, the wumpuses and the arrow."""

import html
from collections.abc import Callable
from functools import partial

import pygame
from pygame_gui import UIManager
from pygame_gui.elements import UIButton, UICheckBox, UILabel, UITextBox, UITextEntryLine, UIWindow

from ...errors import BotyardError
from .choices import CaveHost, Settings

SIZE_PX = (400, 370)
MARGIN_PX, ROW_PX, HIGH_PX = 14, 38, 32
MOST_DIGITS = 5
COUNTS = {"size": "Fields a side", "traps": "Traps", "wumpuses": "Wumpuses"}


class SettingsDialog(UIWindow):
    """It opens with the present cave's values. A cave that is refused leaves it open, with why."""

    def __init__(self, place: pygame.Rect, manager: UIManager, host: CaveHost) -> None:
        super().__init__(place, manager, "Settings")
        self._host = host
        self.entries: dict[str, UITextEntryLine] = {}
        self.buttons: dict[str, UIButton] = {}
        for row, (name, title) in enumerate(COUNTS.items()):
            UILabel(_cell(row, 0, 150), title, manager, self)
            entry = self.entries[name] = UITextEntryLine(_cell(row, 200, 90), manager, self)
            entry.set_allowed_characters("numbers")
            entry.set_text_length_limit(MOST_DIGITS)
            self._add_button(f"{name} -", "-", _cell(row, 160, 36), partial(self._add, name, -1))
            self._add_button(f"{name} +", "+", _cell(row, 294, 36), partial(self._add, name, 1))
        UILabel(_cell(3, 0, 150), "Arrow", manager, self)
        self.arrow = UICheckBox(_cell(3, 229, HIGH_PX), "", manager, self)
        room = _cell(4, 0, 364).union(_cell(6, 0, 364))
        self.refusal = UITextBox("", room, manager, container=self, visible=False)
        actions = {"Random": self._draw, "Cancel": self.kill, "OK": self.apply}
        for column, (title, action) in enumerate(actions.items()):
            self._add_button(title, title, _cell(7, 124 * column, 116), action)
        self._fill(Settings.of(host.start))

    def apply(self) -> None:
        """Begin the new cave, and close."""
        try:
            counts = {name: self._count(name) for name in COUNTS}
            self._host.change_cave(counts | {"arrow": self.arrow.is_checked})
        except BotyardError as error:
            self.refusal.set_text(html.escape(str(error), quote=False))
            self.refusal.show()
        else:
            self.kill()

    def _add_button(
        self, name: str, title: str, place: pygame.Rect, action: Callable[[], None]
    ) -> None:
        self.buttons[name] = UIButton(place, title, self.ui_manager, self, command=action)

    def _count(self, name: str) -> int:
        if not (text := self.entries[name].get_text()):
            raise BotyardError(f"{name} needs a number")
        return int(text)

    def _add(self, name: str, step: int) -> None:
        count = int(self.entries[name].get_text() or 0) + step
        self.entries[name].set_text(str(min(max(count, 0), 10**MOST_DIGITS - 1)))

    def _draw(self) -> None:
        self._fill(Settings.random(self._host.largest))

    def _fill(self, settings: Settings) -> None:
        for name, entry in self.entries.items():
            entry.set_text(str(getattr(settings, name)))
        self.arrow.set_state(settings.arrow)
        self.refusal.hide()


def _cell(row: int, x: int, width: int) -> pygame.Rect:
    return pygame.Rect(MARGIN_PX + x, MARGIN_PX + row * ROW_PX, width, HIGH_PX)
