"""The error that bad input raises, and the checks and phrases that every layer shares."""

import difflib
import importlib
import inspect
import numbers
import sysconfig
import traceback
from collections.abc import Iterable, Mapping
from enum import EnumType
from pathlib import Path
from types import ModuleType
from typing import Any

#: Where code that is not the user's lives.
LIBRARIES = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))


class BotyardError(ValueError):
    """Raised for a bad option, action, id, policy or file. Its one-line message names the cause."""


class PolicyError(BotyardError):
    """Raised when a policy fails in play. Its message names the episode and the step."""

    #: Which of the observations the policy failed on, if that is known.
    index: int | None = None
    #: The seed that replays the episode, if one does, and the steps that had been played in it.
    seed: int | None = None
    step: int | None = None

    @classmethod
    def caused_by(cls, error: Exception, who: str, index: int | None = None) -> "PolicyError":
        """Put an exception on one line, with the last line of the user's code that it passed.

        Args:
            error: What the policy raised.
            who: The policy, in words.
            index: Which of the observations it failed on.
        """
        text = " ".join(str(error).splitlines())
        theirs = users_frames(error)
        if isinstance(error, BotyardError) and theirs:  # such as a bad argument to `action`
            text += f" ({theirs[-1].filename}, line {theirs[-1].lineno})"
        elif not isinstance(error, BotyardError):
            last = (theirs or traceback.extract_tb(error.__traceback__))[-1]
            text = f"{who} raised {described(error)} ({last.filename}, line {last.lineno})"
        failure = cls(text)
        failure.index = index
        return failure


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """List the calls in a user's code that an exception has passed, the innermost last.

    Our own are known by their module, since a user's files may lie among them in a checkout.
    """
    calls = (
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not str(frame.f_globals.get("__name__")).startswith(f"{__package__}.")
        and not frame.f_code.co_filename.startswith(LIBRARIES)
    )
    return traceback.StackSummary.extract(calls)


def described(error: BaseException) -> str:
    """Put an exception on one line, with a hint for a name that does not exist."""
    text = " ".join(str(error).splitlines())
    if isinstance(error, AttributeError) and error.name and "did you mean" not in text:
        if isinstance(error.obj, EnumType):
            text = no_member(error.obj, error.name)
        else:
            text += did_you_mean(error.name, dir(error.obj))
    return f"{type(error).__name__}{': ' * bool(text)}{text}"


def no_member(kind: Any, name: str) -> str:
    """Say that an enum has no member of some name, and which it has."""
    members = kind.__members__
    hint = did_you_mean(name, members) or ";"
    return f"{kind.__name__} has no {name}{hint} it has {', '.join(members)}"


def did_you_mean(name: str, names: Iterable[str]) -> str:
    """Return "; did you mean ...?" with the nearest public name, or nothing if none is near."""
    return _nearest_hint(name, {each.lower(): each for each in names if not each.startswith("_")})


def _nearest_hint(name: str, by_lower_case: Mapping[str, str]) -> str:
    nearest = difflib.get_close_matches(name.lower()[:100], by_lower_case, n=1)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def brief(value: object) -> str:
    """Quote a user's value on one short line, however large it is."""
    try:
        text = " ".join(repr(value).splitlines())
    except (ValueError, RecursionError):  # too many digits, or nested too deeply, to print
        text = f"a huge {type(value).__name__}"
    return text if len(text) <= 80 else f"{text[:77]}..."


def class_place(kind: type) -> str:
    """Name a class, after its file and line if those are known."""
    try:
        line = inspect.getsourcelines(kind)[1]
    except (OSError, TypeError):
        return kind.__name__
    return f"{Path(inspect.getfile(kind)).name}, line {line}: {kind.__name__}"


def function_place(function: object) -> str:
    """Return " (FILE, line N)" for a function or a method, and nothing for anything else."""
    code = getattr(function, "__code__", None)
    return f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""


def unknown(kind: str, name: object, allowed: Iterable[str]) -> BotyardError:
    """Build the error for a name that is not on a list, with the nearest one that is."""
    names = {choice.lower(): choice for choice in allowed}
    hint = _nearest_hint(str(name), names)
    hint = f"{hint} Choose" if hint else "; choose"
    return BotyardError(f"unknown {kind} {brief(name)}{hint} from {', '.join(names.values())}")


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` as an int, or say why it is not one from `low` to `high`."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise BotyardError(f"{name} must be a whole number {span}, not {brief(value)}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise BotyardError(
            f'this needs {error.name}, which is not installed: pip install "botyard[{extra}]"'
        ) from error
