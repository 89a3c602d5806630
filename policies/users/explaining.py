"""Asking a user's agent what it is thinking."""

import inspect
from collections.abc import Callable
from typing import Any

from ...envs.core.render.explanation import Explanation, Reasoning, as_explanation
from ...errors import BotyardError, PolicyError, function_place, users_frames


def explainer(agent: Any) -> Callable[..., Any] | None:
    """Return the `explain` of an agent, a class, a function, or the owner of a method."""
    explain = getattr(agent.__self__ if inspect.ismethod(agent) else agent, "explain", None)
    return explain if callable(explain) else None


def ask(name: str, explain: Any, *arguments: Any) -> Explanation | Reasoning:
    """Call a user's `explain`, and check its answer. A failure names its file and line."""
    who, where = f"the policy {name}", function_place(explain)
    try:
        return as_explanation(explain(*arguments))
    except BotyardError as error:
        if users_frames(error):  # it made an `Explanation` of wrong parts
            raise PolicyError.caused_by(error, who) from error
        raise PolicyError(f"{who}: {error}{where}") from error
    except Exception as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise PolicyError.caused_by(error, who) from error
        # It was never entered, so the call itself does not fit.
        given = f"{len(arguments) or 'no'} argument{'s' * (len(arguments) != 1)}"
        raise PolicyError(f"{who}: explain() is called with {given}: {error}{where}") from error
