"""OpenCV's windows, made harmless: none opens, and no call waits for a key."""

from __future__ import annotations

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .link import ORDER, READ
from .wire import ROBOT

IGNORED = (
    "namedWindow destroyWindow destroyAllWindows moveWindow resizeWindow setWindowTitle "
    "setWindowProperty setMouseCallback setTrackbarMin setTrackbarMax startWindowThread "
    "createButton displayOverlay displayStatusBar"
)
#: What each window's trackbars stand at.
TRACKBARS: dict[tuple[str, str], int] = {}


def imshow(winname: str, mat: Any) -> None:
    """Hand the picture to the game, if anything there wants to show it."""
    if READ[ROBOT, "shows_windows"]():
        picture = mat if hasattr(mat, "shape") else mat.get()  # a UMat has no shape
        layout = picture.dtype.str, picture.shape
        ORDER[ROBOT, "show_window"](str(winname), *layout, picture.tobytes())


def create_trackbar(trackbarName: str, windowName: str, value: int, *_: object) -> None:
    TRACKBARS[trackbarName, windowName] = value


def patch(cv2: ModuleType) -> None:
    vars(cv2).update(
        dict.fromkeys(IGNORED.split(), lambda *_, **__: None),
        **dict.fromkeys(("waitKey", "waitKeyEx", "pollKey"), lambda delay=0: -1),
        imshow=imshow,
        getWindowProperty=lambda winname, prop_id: 1.0,
        createTrackbar=create_trackbar,
        setTrackbarPos=create_trackbar,
        getTrackbarPos=lambda trackbarname, winname: TRACKBARS.get((trackbarname, winname), -1),
    )


class Finder:
    """Patches `cv2` when it is imported, so that a controller without it pays nothing."""

    def __init__(self) -> None:
        self._is_searching = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "cv2" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                patch(module)

            spec.loader.exec_module = execute_and_patch
        return spec


def install() -> None:
    sys.meta_path.insert(0, Finder())
