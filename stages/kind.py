"""The formats of one world's stages, and how a `stage=` option is resolved."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..errors import BotyardError, brief, unknown
from .files import read_text

Stage = TypeVar("Stage")
TEXT = ".txt"


class StageWarning(UserWarning):
    """A file holds something that affects play, and that the stage leaves out or changes."""


class Format(NamedTuple, Generic[Stage]):
    #: (text, the source's name for error messages) -> stage
    parse: Callable[[str, str], Stage]
    dump: Callable[[Stage], str]


@dataclass(frozen=True)
class StageKind(Generic[Stage]):
    """One world's stages: their type, their file formats and the bundled ones."""

    world: str
    stage_type: type[Stage]
    #: By suffix. `.txt` is our own text format, which also reads files with any other suffix.
    formats: Mapping[str, Format[Stage]]
    #: Whether a text looks like this world's, even if it has mistakes in it.
    recognises: Callable[[str], bool]
    #: One line that sums a stage up.
    describe: Callable[[Stage], str]
    #: The stage as a terminal shows it.
    show: Callable[[Stage], str]

    def bundled(self) -> dict[str, Path]:
        folder = Path(__file__).with_name(self.world)
        return {path.stem: path for path in sorted(folder.glob(f"*{TEXT}"))}

    def read(self, path: Path) -> Stage:
        chosen = self.formats.get(path.suffix.lower(), self.formats[TEXT])
        return chosen.parse(read_text(path), str(path))

    def resolve(self, stage: object) -> Stage:
        """Take a stage object, a bundled name or a path."""
        if isinstance(stage, self.stage_type):
            return stage
        if not isinstance(stage, str | os.PathLike):
            kind = self.stage_type.__name__
            raise BotyardError(f"stage must be a name, a path or a {kind}, not {brief(stage)}")
        return self.read(locate(stage, self.bundled()))


def locate(stage: str | os.PathLike[str], bundled: Mapping[str, Path]) -> Path:
    """Find the file for a name or a path. A bundled name wins, and `./name` reaches a file."""
    if stage in bundled:
        return bundled[str(stage)]
    if isinstance(stage, str) and not stage.isprintable():
        raise BotyardError(f"stage must be a name or a path, not the text {brief(stage)}")
    path = Path(os.path.expanduser(stage))  # noqa: PTH111  # Path's own fails on an unknown user
    if str(stage) == path.stem and not os.path.lexists(path):
        raise unknown("stage", stage, bundled)
    return path
