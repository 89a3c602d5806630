"""The Python reference is made from the docstrings, so every public name needs a whole one."""

import dataclasses
import enum
import importlib
import inspect
import re

import griffe
import pytest
from driving import ROOT
from surface import MODULES

import botyard

REFERENCE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
PUBLIC_MODULES = [f"botyard{suffix}" for suffix in MODULES]


def exported():
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            yield f"{module.__name__}.{name}", value
            if inspect.isclass(value):
                for key in (key for key in vars(value) if not key.startswith("_")):
                    if inspect.isfunction(vars(value)[key]) and key not in fields_of(value):
                        yield f"{module.__name__}.{name}.{key}", getattr(value, key)


def listed_methods():
    """The members of envs, batches and policies, which the reference names one by one."""
    entries = r"^::: (\S+)\.([A-Z]\w+)\n(?: .*\n)*? +members: \[(.*)\]"
    for module, name, members in re.findall(entries, REFERENCE, re.M):
        owner = getattr(importlib.import_module(module), name)
        for member in members.split(", "):
            yield f"{name}.{member}", getattr(owner, member, None)


def fields_of(value):
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value)]
    return getattr(value, "_fields", ())


def arguments_of(value):
    if inspect.isclass(value) and not fields_of(value):
        if issubclass(value, enum.Enum) or not inspect.isfunction(vars(value).get("__init__")):
            return set()
        value = value.__init__
    return set(inspect.signature(value).parameters) - {"self", "cls"}


def described(value):
    """The names under `Args:`. A class may also use `Attributes:`, or `#:` above a field."""
    texts, kinds, names = [inspect.getdoc(value)], {"parameters", "other parameters"}, set()
    if inspect.isclass(value):
        texts.append(value.__init__.__doc__)
        kinds.add("attributes")
        names.update(re.findall(r"^ *#: .+\n *(\w+):", inspect.getsource(value), re.M))
    for text in filter(None, texts):
        for section in griffe.Docstring(text).parse("google", warnings=False):
            if section.kind.value in kinds:
                names.update(item.name.lstrip("*") for item in section.value if item.description)
    return names


CALLABLES = {
    name: value
    for name, value in (*exported(), *listed_methods())
    if (inspect.isfunction(value) or inspect.isclass(value))
    and value.__module__.startswith("botyard")
}


@pytest.mark.parametrize("name", CALLABLES)
def test_it_has_a_docstring_that_describes_every_argument(name):
    value = CALLABLES[name]
    assert value.__doc__ if inspect.isclass(value) else inspect.getdoc(value)  # or its base's
    # Python makes up a docstring for a dataclass or a named tuple, from its signature.
    assert not inspect.getdoc(value).startswith(f"{value.__name__}(")
    assert arguments_of(value) - described(value) == set()


def test_no_docstring_describes_an_argument_that_is_not_there():
    for name, value in CALLABLES.items():
        if inspect.isfunction(value) and not inspect.getfullargspec(value).varkw:
            assert described(value) <= arguments_of(value), name


def test_functions_kernels_classes_and_methods_are_all_checked():
    kinds = {"evaluate", "authoring.uniform", "stages.Cave", "authoring.Layout.unpack"}
    assert {"Batch.step", *(f"botyard.{name}" for name in kinds)} <= set(CALLABLES)


def test_the_reference_has_every_public_module_and_name():
    assert set(PUBLIC_MODULES) <= set(re.findall(r"^::: (\S+)$", REFERENCE, re.M))
    listed = re.search(r"^::: botyard\n.*\n +members: \[(.*)\]", REFERENCE, re.M)[1].split(", ")
    submodules = [module.removeprefix("botyard.") for module in PUBLIC_MODULES]
    assert set(botyard.__all__) <= {*listed, *submodules}
