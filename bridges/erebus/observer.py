"""Following a game as it is played, inside the process that holds it."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...envs.core.records import Array

if TYPE_CHECKING:
    from .devices.robot import Robot


class Observer:
    """A job's observers are pickled into its game's process. Their time is not the controller's.

    That process may be killed at any moment, so an observer writes what it must keep as it goes.
    """

    #: Whether the controller should hand over what it gives to `cv2.imshow`.
    shows_windows = False

    def on_start(self, robot: "Robot", folder: Path) -> None:
        """The game is loaded, and the controller is about to start.

        Args:
            robot: Has the `game`, with its poses and its match, and the sensors' `readings()`.
            folder: The files left here come back with the result.
        """

    def on_step(self) -> None:
        """The game has begun, or has played one of the controller's steps, or has been given up."""

    def on_window(self, title: str, picture: Array) -> None:
        """The controller has shown a picture, as OpenCV holds it."""

    def on_pause(self) -> None:
        """The game waits for a person, as after `robot.pause()`."""

    def on_resume(self) -> None:
        """`robot.resume()` has been called."""

    def on_end(self) -> None:
        """The controller has ended, or is about to be stopped. A hung one gets no such call."""


class Deadline(Observer):
    """Stops a game at the first step that ends at or after a time on its clock."""

    def __init__(self, game_seconds: float) -> None:
        self.game_seconds = game_seconds

    def on_start(self, robot: "Robot", folder: Path) -> None:
        self._robot = robot

    def on_step(self) -> None:
        game = self._robot.game
        if round(game.seconds, 3) >= self.game_seconds and not game.over:
            self._robot.stop()
