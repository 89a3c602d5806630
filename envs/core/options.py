"""Options: flat keyword arguments, checked against a world's frozen dataclass."""

import dataclasses
import difflib
import functools
import math
import numbers
import types
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin, get_type_hints

import numpy as np

from ...errors import BotyardError, brief, unknown

# Read by the adapters and not by a world; listed so that a misspelling gets the right hint.
GENERAL_OPTIONS = {
    **dict.fromkeys(("max_episode_steps", "others", "opponents"), "an env"),
    **dict.fromkeys(("num_levels", "start_level", "ranges", "action_repeat"), "an env"),
    "render_mode": "gym.make and its kin",
    "autoreset_mode": "gym.make_vec",
    "autoreset": "make_batch",
    "threads": "make_batch",
}
#: The forms that every world has beside its own, each with the form that it is laid over.
GENERAL_FORMS = {"features": "observation", "choices": "actions"}
LARGEST = 2**63 - 1  # kernels hold numbers in 64 bits
KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def option(default: Any, meaning: str, low: float = -math.inf, high: float = math.inf) -> Any:
    """Declare a field of a config.

    Args:
        default: Its value unless a task or a user sets it.
        meaning: What it does, for the docs.
        low: The lowest number allowed.
        high: The highest number allowed.
    """
    return dataclasses.field(default=default, metadata={"meaning": meaning, "span": (low, high)})


@dataclasses.dataclass(frozen=True)
class Config:
    """The base of each world's options. Types and ranges are checked from the declarations."""

    #: The options that choose how a seat observes and acts. A policy carries its own values.
    FORMS: ClassVar[tuple[str, ...]] = ("observation", "actions")
    #: Options that decide others, so that giving both is a mistake.
    OVERRIDES: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    #: With `actions="flat"` this is set, and `actions` itself has its default.
    is_flat: ClassVar[bool] = False
    #: Those of `GENERAL_FORMS` that are set.
    general_forms: ClassVar[Mapping[str, Any]] = {}

    def __post_init__(self) -> None:
        for name in self.names():
            object.__setattr__(self, name, self.checked(name, getattr(self, name)))

    @classmethod
    def names(cls) -> list[str]:
        """List the options."""
        return list(_declarations(cls))

    @classmethod
    def checked(cls, name: str, value: Any) -> Any:
        """Return a value as an option holds it, or refuse it.

        Args:
            name: The option.
            value: What it is to be set to.
        """
        return _checked(*_declarations(cls)[name], value)

    @classmethod
    def number_type(cls, name: str) -> type | None:
        """Return `int` or `float` for an option that is such a number, and otherwise None.

        Args:
            name: The option.
        """
        kinds = set(_alternatives(_declarations(cls)[name][1])) - {types.NoneType}
        return kinds.pop() if kinds in ({int}, {float}) else None

    def changed(self, **changes: Any) -> Self:
        """Return a copy with some options changed.

        Args:
            **changes: The new values. `actions` may always be "flat", or None for its default.
                A new `observation` drops the `features`, and new `actions` drop the `choices`.
        """
        general = {k: v for k, v in self.general_forms.items() if GENERAL_FORMS[k] not in changes}
        general |= self._take_general_forms(changes)
        is_flat = changes.get("actions", "flat" if self.is_flat else None) == "flat"
        if changes.get("actions", "") in ("flat", None):
            del changes["actions"]
            if hasattr(self, "actions"):
                changes["actions"] = _declarations(type(self))["actions"][0].default
        return dataclasses.replace(self, **changes)._with_forms(is_flat, general)

    @classmethod
    def _take_general_forms(cls, options: dict[str, Any]) -> dict[str, Any]:
        names = (options.keys() & GENERAL_FORMS.keys()) - {*cls.names()}
        forms = {name: options.pop(name) for name in sorted(names)}
        if not isinstance(forms.get("features"), str | None):
            raise BotyardError(f"features must be a name, not {brief(forms['features'])}")
        return (
            forms | {"choices": checked_choices(forms["choices"])} if "choices" in forms else forms
        )

    def _with_forms(self, is_flat: bool, general: Mapping[str, Any]) -> Self:
        object.__setattr__(self, "is_flat", is_flat)
        if general := {name: value for name, value in general.items() if value is not None}:
            object.__setattr__(self, "general_forms", general)
        return self

    @classmethod
    def parse(cls, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        """Lay a user's options over a task's.

        Args:
            defaults: The task's options.
            given: The user's, which win.
        """
        names, options = [*cls.names(), *GENERAL_FORMS], {**defaults, **given}
        for name in given:
            if name in GENERAL_OPTIONS:
                raise BotyardError(
                    f"{name} is an option of {GENERAL_OPTIONS[name]}, not of this call"
                )
            if name not in names and (name, given[name]) != ("actions", "flat"):
                misspelt = difflib.get_close_matches(name, GENERAL_OPTIONS, cutoff=0.75)
                raise unknown("option", name, [*names, *misspelt])
        is_flat = isinstance(options.get("actions"), str) and options["actions"] == "flat"
        if is_flat:
            del options["actions"]
        general = cls._take_general_forms(options)
        config = cls(**options)._with_forms(is_flat, general)
        for winner, losers in cls.OVERRIDES.items():
            for loser in losers:
                if _is_set(given.get(winner)) and _is_set(given.get(loser)):
                    raise BotyardError(f"{loser} has no effect beside {winner}; leave one out")
        return config

    def forms(self) -> dict[str, Any]:
        """Return the options that choose how a seat observes and acts."""
        forms = {name: getattr(self, name) for name in self.FORMS if hasattr(self, name)}
        return forms | ({"actions": "flat"} if self.is_flat else {}) | {**self.general_forms}


def checked_choices(choices: Any) -> tuple[tuple[int | str, ...], ...] | None:
    """Return the option `choices` as a list for each part of the action. One list is one part."""
    if choices is None:
        return None
    parts = choices.tolist() if isinstance(choices, np.ndarray) else choices
    parts = [parts] if _fits(tuple[int | str, ...], parts, -math.inf, math.inf) else parts
    if not _fits(tuple[tuple[int | str, ...], ...], parts, -math.inf, math.inf):
        raise BotyardError(
            f"choices must list numbers or names for each part of the action, not {brief(choices)}"
        )
    return tuple(tuple(v if isinstance(v, str) else int(v) for v in part) for part in parts)


def _read_declarations(config: Any) -> dict[str, tuple[dataclasses.Field[Any], Any]]:
    hints = get_type_hints(config)
    return {field.name: (field, hints[field.name]) for field in dataclasses.fields(config)}


_declarations: Callable[[Any], dict[str, tuple[Any, Any]]] = functools.cache(_read_declarations)


def _is_set(value: Any) -> bool:
    return value is not None and value is not False


def _alternatives(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, types.UnionType) else (hint,)


def _checked(field: dataclasses.Field[Any], hint: Any, value: Any) -> Any:
    low, high = field.metadata.get("span", (-math.inf, math.inf))
    value = value.item() if isinstance(value, np.generic) else value
    for kind in _alternatives(hint):
        if _fits(kind, value, low, high):
            return float(value) if kind is float else _frozen(value)
    allowed = " or ".join(_describe(kind, low, high) for kind in _alternatives(hint))
    others = {"actions": " or 'flat'", "reward": " or weights on the metrics"}
    allowed += "" if "'flat'" in allowed else others.get(field.name, "")
    if isinstance(value, int | float) and LARGEST < abs(value) < math.inf and low <= value <= high:
        allowed += ", below 2**63 in size"
    raise BotyardError(f"{field.name} must be {allowed}, not {brief(value)}")


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _fits(kind: Any, value: Any, low: float, high: float) -> bool:
    if get_origin(kind) is Literal:
        return isinstance(value, str) and value in get_args(kind)
    if len(kinds := _alternatives(kind)) > 1:
        return any(_fits(each, value, low, high) for each in kinds)
    if get_origin(kind) is tuple:
        is_list = isinstance(value, list | tuple)
        return is_list and all(_fits(get_args(kind)[0], item, low, high) for item in value)
    if kind in (int, float):
        number = numbers.Integral if kind is int else numbers.Real
        is_number = isinstance(value, number) and not isinstance(value, bool)
        return is_number and low <= value <= high and abs(value) <= LARGEST
    return isinstance(value, get_origin(kind) or kind)


def _describe(kind: Any, low: float, high: float) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(map(repr, get_args(kind)))
    if get_origin(kind) is tuple:
        return f"a list, each item {_describe(get_args(kind)[0], low, high)}"
    if kind in (int, float) and math.isfinite(low):
        span = f"from {low:g} to {high:g}" if math.isfinite(high) else f"of at least {low:g}"
        return f"{KIND_NAMES[kind]} {span}"
    return "None" if kind is types.NoneType else KIND_NAMES.get(kind, f"a {kind.__name__}")
