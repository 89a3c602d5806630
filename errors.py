"""The error that bad input raises, and the checks and phrases that every layer shares."""

import difflib
import importlib
import numbers
from collections.abc import Iterable
from types import ModuleType


class BotyardError(ValueError):
    """Raised for a bad option, action, id, policy or file. Its one-line message names the cause."""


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
