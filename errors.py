"""The error that bad input raises, and the checks and phrases that every layer shares."""

import difflib
import importlib
import numbers
import sysconfig
import traceback
from collections.abc import Iterable
from types import ModuleType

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
        if not isinstance(error, BotyardError):
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [frame for frame in frames if not frame.filename.startswith(LIBRARIES)]
            last = (theirs or frames)[-1]
            text = f"{type(error).__name__}{': ' * bool(text)}{text}"
            text = f"{who} raised {text} ({last.filename}, line {last.lineno})"
        failure = cls(text)
        failure.index = index
        return failure


def brief(value: object) -> str:
    """Quote a user's value on one short line, however large it is."""
    try:
        text = " ".join(repr(value).splitlines())
    except (ValueError, RecursionError):  # too many digits, or nested too deeply, to print
        text = f"a huge {type(value).__name__}"
    return text if len(text) <= 80 else f"{text[:77]}..."


def unknown(kind: str, name: object, allowed: Iterable[str]) -> BotyardError:
    """Build the error for a name that is not on a list, with the nearest one that is."""
    names = {choice.lower(): choice for choice in allowed}
    nearest = difflib.get_close_matches(str(name).lower()[:100], names, n=1)
    hint = f"did you mean {names[nearest[0]]!r}? Choose" if nearest else "choose"
    return BotyardError(f"unknown {kind} {brief(name)}; {hint} from {', '.join(names.values())}")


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
