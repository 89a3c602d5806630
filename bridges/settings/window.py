"""A cave's window, under a bar with Settings, Load and Save. pygame_gui supplies the widgets."""

import html
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pygame
import pygame_gui
from pygame_gui.elements import UIButton, UIWindow
from pygame_gui.windows import UIConfirmationDialog, UIFileDialog, UIMessageWindow

from ...errors import BotyardError
from ...stages import write_stage
from ...stages.kind import TEXT
from ...stages.wumpus import CAVES
from ..window import Window
from .choices import CaveHost, cave_to_save
from .dialog import SIZE_PX, SettingsDialog

BAR_PX = 40
SMALLEST_PX, FILES_PX, MESSAGE_PX = (480, 440), (460, 380), (420, 240)
FRAME_MS = 30
WWF = ".wwf"
ANSWERS = (pygame_gui.UI_FILE_DIALOG_PATH_PICKED, pygame_gui.UI_CONFIRMATION_DIALOG_CONFIRMED)
ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)


class SettingsWindow(Window):
    """While a dialog is open, the keys are the dialog's, and Esc closes only that."""

    top_px = BAR_PX

    def __init__(self, title: str, host: CaveHost, log: Callable[[str], None]) -> None:
        os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")  # a first click presses, too
        super().__init__(title)
        self._host, self._log = host, log
        self._manager: Any = None  # it needs an open window
        self.buttons: dict[str, UIButton] = {}
        self.dialog: UIWindow | None = None
        self._on_answer: Callable[[], None] = lambda: None
        self._file = Path("cave.wwf").absolute()  # the last that was loaded or saved
        self._drawn_ms, self._is_stale = 0, False

    @property
    def is_busy(self) -> bool:
        return self.dialog is not None and self.dialog.alive()

    def events(self) -> list[pygame.Event]:
        events = super().events()
        now_ms = int(1000 * time.monotonic())
        is_animated = self.is_busy and now_ms - self._drawn_ms >= FRAME_MS
        if self._manager is not None and (self._is_stale or is_animated):
            self._manager.update(min(now_ms - self._drawn_ms, 1000) / 1000)
            self._drawn_ms, self._is_stale = now_ms, False
            self.repaint()
        return events

    def takes(self, event: pygame.Event) -> bool:
        if self._manager is None:
            return False
        is_for_dialog = self.is_busy and event.type == pygame.KEYDOWN
        self._is_stale = True
        if event.type == pygame.MOUSEBUTTONDOWN:
            self._manager.update(0)  # a click may come with no frame since the pointer moved
        try:
            self._manager.process_events(event)
            if event.type in ANSWERS:
                self._on_answer()
        except (BotyardError, OSError) as error:  # the file dialog looks up each name as typed
            self._open(UIMessageWindow(self._centred(MESSAGE_PX), _text(error), self._manager))
        if is_for_dialog and self.dialog is not None:
            if event.key == pygame.K_ESCAPE:
                self.dialog.kill()
            elif event.key in ENTER and isinstance(self.dialog, SettingsDialog):
                self.dialog.apply()
        return is_for_dialog

    def decorate(self, window: pygame.Window) -> None:
        if self._manager is None:
            window.minimum_size = SMALLEST_PX
            self._manager = pygame_gui.UIManager(window.size, enable_live_theme_updates=False)
            actions = {
                "Settings": self._ask_settings,
                "Load": self._ask_load,
                "Save": self._ask_save,
            }
            for column, (title, action) in enumerate(actions.items()):
                place = pygame.Rect(6 + 104 * column, 5, 100, BAR_PX - 8)
                self.buttons[title] = UIButton(place, title, self._manager, command=action)
            self._manager.update(0)
        if self._manager.window_resolution != window.size:
            self._manager.set_window_resolution(window.size)
        self._manager.draw_ui(window.get_surface())

    def _ask_settings(self) -> None:
        self._open(SettingsDialog(self._centred(SIZE_PX), self._manager, self._host))

    def _ask_load(self) -> None:
        self._ask_file("Load a cave", self._load, must_exist=True)

    def _ask_save(self) -> None:
        self._ask_file("Save the cave", self._save, must_exist=False)

    def _ask_file(self, title: str, use: Callable[[Path], None], must_exist: bool) -> None:
        first = self._file.parent if must_exist else self._file
        dialog = UIFileDialog(
            self._centred(FILES_PX),
            self._manager,
            title,
            allowed_suffixes={WWF, TEXT},
            initial_file_path=str(first),
            allow_existing_files_only=must_exist,
        )
        dialog.delete_button.hide()
        self._open(dialog)
        # A bare name means a file in the folder on show, which need not be the working one.
        typed = dialog.file_path_text_line.get_text
        self._on_answer = lambda: use(Path(dialog.last_valid_directory_path, typed()))

    def _load(self, path: Path) -> None:
        self._host.change_cave({"stage": CAVES.read(path)})
        self._file = path

    def _save(self, path: Path) -> None:
        """A name with no known suffix gets `.wwf`. A file is replaced only after a question."""
        path = path if path.suffix.lower() in CAVES.formats else path.with_name(path.name + WWF)
        cave = cave_to_save(self._host)

        def write(overwrite: bool) -> None:
            write_stage(cave, path, overwrite=overwrite)
            self._file = path
            self._log(f"saved {path}")

        if os.path.lexists(path):
            question = _text(f"Replace {path}?")
            self._open(UIConfirmationDialog(self._centred(MESSAGE_PX), question, self._manager))
            self._on_answer = partial(write, overwrite=True)
        else:
            write(overwrite=False)

    def _open(self, dialog: UIWindow) -> None:
        if self.dialog is not None:
            self.dialog.kill()
        self.dialog = dialog

    def _centred(self, size: tuple[int, int]) -> pygame.Rect:
        place = pygame.Rect((0, 0), size)
        width, height = self._manager.window_resolution
        place.center = width // 2, (height + BAR_PX) // 2
        return place


def _text(message: object) -> str:
    """The library's text boxes read HTML."""
    return html.escape(str(message), quote=False)
