"""The public surface, a line for each promise. Run this file to add new lines to the snapshot."""

import dataclasses
import enum
import importlib
import inspect
import sys

import gymnasium
import typer
from driving import ROOT

import botyard
from botyard.cli import app
from botyard.make import make_world
from botyard.registry import TASKS, TEXT_TASKS

SNAPSHOT = ROOT / "tests" / "frozen" / "surface.txt"
MODULES = ["", ".authoring", ".stages", ".training", ".scripted.swarm.sdk"]
MODULES += [".scripted.swarm.wander", ".envs.swarm.handling", ".envs.rollerslam.calls"]
MODULES += [".wumpus", ".swarm", ".maze", ".rollerslam", ".erebus"]
ENV_MEMBERS = ["layout", "get_state", "set_state", "action_masks"]
BATCH_MEMBERS = """action_mask action_space agents alive close final_obs layout metrics num_envs
    num_seats observation_space reset step""".split()  # noqa: SIM905


def parameters(name, function):
    """A line each, so that adding a parameter breaks no old line."""
    found = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(found):
        is_positional = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
        default = parameter.default
        shown = getattr(default, "__name__", None) or repr(default)
        text = {parameter.VAR_KEYWORD: "**", parameter.VAR_POSITIONAL: "*"}.get(parameter.kind)
        text = text or parameter.name + f"={shown}" * (default is not parameter.empty)
        yield f"{name}({f'{place}: ' * is_positional}{text})"


def members(name, value):
    yield name
    if isinstance(value, enum.EnumType):
        yield from (f"{name}.{key} = {item.value}" for key, item in value.__members__.items())
    elif isinstance(value, type) and not issubclass(value, BaseException):
        if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
            yield from parameters(name, value)
        elif hasattr(value, "dtype"):
            yield from (f"{name}.{field}" for field in value.dtype.names)
        for key, item in vars(value).items():
            if inspect.isfunction(item) and not key.startswith("_"):
                yield from members(f"{name}.{key}", item)
    elif inspect.isfunction(value):
        yield from parameters(name, value)
    elif isinstance(value, int):
        yield f"{name} = {value}"


def python_names():
    for module in (importlib.import_module(f"botyard{suffix}") for suffix in MODULES):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    env = gymnasium.make("botyard/NanoBot-v0").unwrapped
    policy = botyard.load_policy("random", env)
    for label, owner, names in (
        ("env", env, ENV_MEMBERS),
        ("batch", env.batch, BATCH_MEMBERS),
        ("policy", policy, ["predict", "initial_state", "explain"]),
    ):
        for name in names:
            member = getattr(owner, name)
            yield from members(f"{label}.{name}", getattr(member, "__func__", None))


def tasks():
    for task in (task for task in (TASKS | TEXT_TASKS).values() if task.id.startswith("botyard/")):
        world = make_world(task.id)
        layout = {} if task.id in TEXT_TASKS else world.observation_form().layout
        space = "text" if task.id in TEXT_TASKS else world.action_form().space
        promises = [
            f"max_episode_steps={task.max_episode_steps}",
            f"action {space}",
            f"main metric {task.main_metric}",
            *(f"baseline {name}" for name in task.baselines),
            *(f"metric {name}" for name in world.metrics.dtype.names),
            *(f"{name}={value!r}" for name, value in vars(world.config).items()),
            *(f"observes {name} at {layout[name].start}" for name in layout),
        ]
        yield from (f"{task.id}: {promise}" for promise in promises)


def commands(command=None, name="botyard"):
    command = command or typer.main.get_command(app)
    for place, parameter in enumerate(command.params):
        flags = parameter.opts if parameter.opts[0].startswith("-") else [f"argument {place}"]
        default = "" if parameter.default is None else f" = {parameter.default!r}"
        yield from (f"$ {name} {flag}{default}" for flag in flags)
    for word, inner in getattr(command, "commands", {}).items():
        yield f"$ {name} {word}"
        yield from commands(inner, f"{name} {word}")


def lines():
    return {*python_names(), *tasks(), *commands()}


def stored_lines():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines()) if SNAPSHOT.exists() else set()


if __name__ == "__main__":
    if broken := stored_lines() - lines():
        sys.exit("\n".join(["These were promised, and are gone:", *sorted(broken)]))
    SNAPSHOT.write_text("\n".join([*sorted(lines()), ""]), encoding="utf-8", newline="\n")
