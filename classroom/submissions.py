"""The submissions in a class's folder, and a working folder for each."""

import contextlib
import errno
import os
import re
import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from ..errors import BotyardError, brief
from ..policies.run_folder import RUN_FILE
from ..policies.users.source_file import is_source_file

AGENT_FILES = ("agent.py", "agent.ipynb")
AGENT_MARK = rb"\bdef +act\b|\bAgent\b"
OUR_OUTPUTS = (".csv", ".html")
#: Nothing imports these, and a class's may be large, so a lone file gets no copy of the others'.
NOT_BESIDE = (".ipynb", ".html", ".pdf")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Submission(NamedTuple):
    #: The class's folder.
    root: Path
    #: What is played: a source file in `root` or below it, a run folder or a `.zip`.
    path: Path

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).parts[0]

    def copy_to(self, work: Path) -> None:
        """Make the working folder: a copy of a student's folder, or of a lone file's neighbours."""
        work.mkdir()
        if not is_source_file(self.path):
            return
        if self.path.parent != self.root:
            _copy_tree(self.path.parent, work)
            return
        for entry in self.root.iterdir():
            if entry == self.path or entry.suffix.lower() not in NOT_BESIDE:
                _copy_file(entry, work)


def submissions_in(folder: str | os.PathLike[str]) -> list[Submission]:
    """Nothing is passed over but hidden files and our own output."""
    if not isinstance(folder, str | os.PathLike):
        raise BotyardError(f"folder must be a path, not {brief(folder)}")
    root = Path(os.path.expanduser(folder))  # noqa: PTH111  # Path's own fails on an unknown user
    try:
        entries = sorted(root.iterdir(), key=lambda entry: (entry.name.casefold(), entry.name))
    except OSError as error:
        raise BotyardError(f"{root}: {error.strerror}") from None
    found = [
        Submission(root, _policy_in(entry))
        for entry in entries
        if not entry.name.startswith((".", "__")) and entry.suffix.lower() not in OUR_OUTPUTS
    ]
    if not found:
        raise BotyardError(f"{root}: holds no submissions")
    return found


def _policy_in(entry: Path) -> Path:
    """In a folder, it is the agent's file by name, or else the one that no other imports.

    Where that leaves several, it is the one that has an agent. With no source, look deeper.
    """
    if not os.path.isdir(entry) or os.path.exists(entry / RUN_FILE):  # noqa: PTH110, PTH112
        return entry
    inside = sorted(path for path in entry.glob("[!.]*") if not path.name.startswith("__"))
    sources = [path for path in inside if is_source_file(path)]
    for name in AGENT_FILES:
        for source in sources:
            if source.name.lower() == name:
                return source
    folders = [path for path in inside if os.path.isdir(path) and not path.is_symlink()]  # noqa: PTH112
    if not sources and len(folders) == 1:
        return _policy_in(folders[0])
    mains = [path for path in sources if not any(_imports(other, path) for other in sources)]
    if len(mains) > 1:
        mains = [path for path in mains if _holds(path, AGENT_MARK)]
    return mains[0] if len(mains) == 1 else entry / AGENT_FILES[0]


def _imports(source: Path, module: Path) -> bool:
    statement = rb"\b(from|import) +%b\b" % re.escape(os.fsencode(module.stem))
    return module.suffix == ".py" and source != module and _holds(source, statement)


def _holds(source: Path, pattern: bytes) -> bool:
    with contextlib.suppress(OSError):
        return source.is_file() and bool(re.search(pattern, source.read_bytes()))
    return False


def _copy_tree(source: Path, target: Path) -> None:
    """Caches, version control and virtual environments are left behind."""
    for folder, inner, files in os.walk(source):
        here, there = Path(folder), target / Path(folder).relative_to(source)
        inner[:] = [name for name in inner if name not in ("__pycache__", ".git")]
        inner[:] = [name for name in inner if not os.path.exists(here / name / "pyvenv.cfg")]  # noqa: PTH110
        for name in inner:
            if (here / name).is_symlink():
                (there / name).symlink_to((here / name).resolve(), target_is_directory=True)
            else:
                (there / name).mkdir()
        for name in files:
            _copy_file(here / name, there)


def _copy_file(source: Path, folder: Path) -> None:
    """A file that cannot be read is left out, and only a student who opens it is told."""
    try:
        if source.is_file():
            copy = Path(shutil.copy(source, folder))
            copy.chmod(copy.stat().st_mode | stat.S_IWUSR)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
