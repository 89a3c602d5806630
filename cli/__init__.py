"""The `botyard` command. Each module is one thin command, and imports the engine only when run."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import typer

from ..errors import BotyardError
from . import (
    bench,
    compile,
    erebus,
    evaluate,
    grade,
    listing,
    match,
    play,
    record,
    ros,
    stage,
    suite,
)
from .learning import collect, export, plot, sweep, train

#: The commands that promise one result for one seed.
REPEATABLE = ("eval", "suite", "record", "collect")

app = typer.Typer(
    help="Fast, faithful robot worlds for Gymnasium and PettingZoo.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(listing.run)
app.command("eval")(evaluate.run)
app.command("suite")(suite.run)
app.command("collect")(collect.run)
app.command("train")(train.run)
app.command("sweep")(sweep.run)
app.command("plot")(plot.run)
app.command("export")(export.run)
app.command("record")(record.run)
app.command("grade")(grade.run)
app.command("play")(play.run)
app.command("bench")(bench.run)
app.command("compile")(compile.run)
app.add_typer(stage.app, name="stage")
app.add_typer(erebus.app, name="erebus")
app.add_typer(ros.app, name="ros")
app.add_typer(match.app, name="match")


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. A user's mistake is one line on stderr, and exit status 2.

    Args:
        arguments: The words after `botyard`. By default, those of the command line.
    """
    if arguments is None:
        _fix_hash_seed(sys.argv[1:])
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    sys.path.append(str(Path.cwd()))  # for --policy module:callable
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has every character
    try:
        with warnings.catch_warnings(), _tidy_on_termination():
            warnings.showwarning = _warn
            status = app(arguments or ["--help"], prog_name="botyard", standalone_mode=False)
    except BotyardError as error:
        _refuse(str(error))
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:
        # Typer's usage errors have no public class that all of its versions share.
        if not hasattr(error, "format_message"):
            raise
        _refuse(error.format_message())
    sys.exit(status or 0)


def _fix_hash_seed(words: Sequence[str]) -> None:
    """Start anew if a user's file is to be played, so that its sets of strings have one order."""
    plays_a_file = any(word.lower().endswith((".py", ".ipynb")) for word in words)
    if not (plays_a_file and words[0] in REPEATABLE) or os.environ.get("PYTHONHASHSEED"):
        return
    os.environ["PYTHONHASHSEED"] = "0"
    command = [sys.executable, *sys.orig_argv[1:]]
    if sys.platform == "win32":  # its `exec` would return to the prompt at once
        signal.signal(signal.SIGINT, lambda *_: None)  # the new process gets Ctrl-C too
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


@contextlib.contextmanager
def _tidy_on_termination() -> Iterator[None]:
    """Make a job scheduler's SIGTERM unwind a command as Ctrl-C does, so that it cleans up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


def _warn(message: Warning | str, *_: object, **__: object) -> None:
    print(f"botyard: warning: {message}", file=sys.stderr)


def _refuse(message: str) -> NoReturn:
    print(f"botyard: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(2)
