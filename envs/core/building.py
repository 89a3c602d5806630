"""From options to a world, with the variants that its ranges and stages call for."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import BotyardError, brief, class_place
from .controls import Controls, metric_names
from .layout import Layout
from .options import Config
from .records import Record, size_in_bytes
from .world import Kernels, World

AnyWorld = World[Any]


def build_world(
    kind: type[AnyWorld], task_id: str, defaults: Mapping[str, Any], given: Mapping[str, Any]
) -> AnyWorld:
    """Make a world from a user's options, laid over a task's.

    With ranges or several stages, it is a world whose spaces hold those of all its `variants`.
    """
    _require_parts(kind)
    metrics, config = metric_names(kind.metrics), kind.config_type
    controls, _ = Controls.split({**defaults, **given}, config, metrics)
    own_defaults, own = (Controls.split(part, config, metrics)[1] for part in (defaults, given))

    def make(changes: Mapping[str, Any]) -> AnyWorld:
        options = {**own, **changes}
        if options.get("stage", "") is None and "stage" not in own_defaults:
            del options["stage"]
        return kind(task_id, config.parse(own_defaults, options))

    variants = []
    for changes in controls.variant_options(config):
        with _naming(changes):
            variants.append(make(changes))
    world = variants[0]
    if controls.ranges or controls.stages:
        world = _widest(_roomy_options(controls, own, own_defaults, variants), make, variants)
        world.variants = tuple(variants)
    world.controls, world.task_options = controls, dict(defaults)
    world.given_options = _own_copy(given)
    return world


def _require_parts(kind: type[AnyWorld]) -> None:
    """Refuse a world's class that lacks something, or has it as the wrong kind of thing."""
    missing = [f"{name}()" for name in sorted(kind.__abstractmethods__)]
    if not isinstance(getattr(kind, "kernels", None), Kernels):
        missing.append("kernels = Kernels(...)")
    for name, base in (("config_type", Config), ("metrics", Record)):
        if base not in getattr(getattr(kind, name, None), "__mro__", ()):
            missing.append(f"{name} = a subclass of {base.__name__}")
    if missing:
        raise BotyardError(f"{class_place(kind)} needs {', and '.join(missing)}")


def _own_copy(value: Any) -> Any:
    """Copy lists and mappings, which a curriculum may go on to change in place."""
    if isinstance(value, Mapping):
        return {name: _own_copy(part) for name, part in value.items()}
    return list(map(_own_copy, value)) if isinstance(value, list) else value


def rebuilt(world: AnyWorld, changes: Mapping[str, Any]) -> AnyWorld:
    """Make a world again with some options changed. A new value takes the place of a range."""
    given = dict(world.given_options)
    ranges = changes.get("ranges") or {}
    kept = {name: span for name, span in world.controls.ranges.items() if name not in changes}
    for winner, losers in world.config.OVERRIDES.items():
        if changes.get(winner) not in (None, False):
            given = {name: value for name, value in given.items() if name not in losers}
            kept = {name: span for name, span in kept.items() if name not in losers}
    if isinstance(ranges, Mapping):
        given = {name: value for name, value in given.items() if name not in ranges}
    forms = {name: value for name, value in world.config.forms().items() if value is not None}
    given = {**given, **forms, "ranges": kept, **changes}
    return build_world(type(world), world.task_id, world.task_options, given)


def require_fit(variant: AnyWorld, world: AnyWorld, what: str) -> None:
    """Refuse a variant that an env made for `world` could not play."""
    if variant.seats() != world.seats():
        raise BotyardError(f"{what} would change the seats, which are fixed when an env is made")
    theirs, ours = variant.observation_layout(), world.observation_layout()
    if variant.action_set().space != world.action_set().space:
        raise BotyardError(f"{what} would change the action space, which is fixed")
    sources = (each.source().observation_form().layout for each in (variant, world))
    is_alike = theirs.has_shape_of(ours) and Layout.has_shape_of(*sources)
    if _kernels(variant) != _kernels(world) or not is_alike:
        raise BotyardError(
            f"{what} would change the form of observations or actions, which is fixed"
        )
    if name := theirs.field_beyond(ours):
        raise BotyardError(
            f"{what} outgrows the observation space, in its field {name!r}; "
            "make the env with the largest options that it will play"
        )


def _kernels(world: AnyWorld) -> tuple[Any, ...]:
    actions, observe = world.action_set(), world.source().observation_form().observe
    types = [(item.dtype, len(item.shape)) for item in world.blueprint()]
    forms = world.features_name(), world.config.is_flat, actions.values
    return world.kernels, observe, actions.form.submit, actions.mask, types, forms


def _roomy_options(
    controls: Controls,
    own: Mapping[str, Any],
    defaults: Mapping[str, Any],
    variants: Sequence[AnyWorld],
) -> Iterator[Mapping[str, Any]]:
    """Yield options that may make a world with room for every variant, the likeliest first.

    An option that was given beside its range fixes the spaces. Otherwise they hold the task's own
    value too, so that its pretrained policy fits.
    """
    config = type(variants[0].config)
    spans = {n: span for n, span in controls.ranges.items() if config.number_type(n)}
    spans = {name: span for name, span in spans.items() if own.get(name) is None}
    usual = config(**defaults)
    yield {name: max(high, getattr(usual, name) or high) for name, (_, high) in spans.items()}
    for end in (1, 0):
        yield {name: span[end] for name, span in spans.items()}
    for stage in controls.stages[1:]:
        yield {name: span[1] for name, span in spans.items()} | {"stage": stage}
    if controls.stages and (options := variants[0].options_enclosing(variants)):
        yield {"stage": None, **options}


def _widest(options: Iterator[Mapping[str, Any]], make: Any, variants: Sequence[AnyWorld]) -> Any:
    """Return a world that every variant fits, with the most state: baselines size theirs by it."""
    worlds, refusal = [], None
    for changes in options:
        with contextlib.suppress(BotyardError):  # only a guess, which no user asked for
            worlds.append(make(changes))
    for world in sorted(worlds, key=lambda world: -_room(world)) or variants[:1]:
        try:
            for variant in variants:
                require_fit(variant, world, _describe(variant, variants))
            return world
        except BotyardError as error:
            refusal = refusal or error
    assert refusal is not None
    raise refusal


def _room(world: AnyWorld) -> int:
    return size_in_bytes(tuple(item for item in world.blueprint() if not item.is_shared), 1)


def _describe(variant: AnyWorld, variants: Sequence[AnyWorld]) -> str:
    """Name a variant by the options in which it differs from the first few."""
    options = vars(variant.config)
    names = [n for n in options if any(vars(v.config)[n] != options[n] for v in variants[:4])]
    return ", ".join(f"{name}={brief(options[name])}" for name in names) or "the range"


@contextlib.contextmanager
def _naming(changes: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except BotyardError as error:
        drawn = ", ".join(f"{k}={brief(v)}" for k, v in changes.items() if k != "stage")
        if not drawn:
            raise
        raise BotyardError(f"ranges can draw {drawn}, and then: {error}") from None
