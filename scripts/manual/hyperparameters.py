"""The page of hyper-parameters, from their dataclasses."""

import dataclasses
import json
from typing import Any

from botyard.policies.trained import PolicyConfig
from botyard.training.learner.hyperparameters import ALGORITHMS

from .writing import choices, code, page, table

INTRODUCTION = """# Hyper-parameters

These are the names that `--hp` and `--space` take in [training](training.md). A task's recipe
replaces many of the defaults, and a run's `run.json` has the values that it used."""


def hyperparameters_page() -> str:
    """A row for each name, with its default in each algorithm that has it."""
    columns: dict[Any, list[str]] = {}
    for algo, kind in ALGORITHMS.items():
        columns.setdefault(kind, []).append(algo)
    meanings: dict[str, str] = {}
    for field in (field for kind in columns for field in dataclasses.fields(kind)):
        meanings.setdefault(field.name, field.metadata["meaning"])
    rows = []
    for name, meaning in meanings.items():
        defaults = [
            code(json.dumps(getattr(k(), name))) if name in k.names() else "" for k in columns
        ]
        allowed = next(choices(kind(), name) for kind in columns if name in kind.names())
        rows.append([code(name), meaning + f" One of {code(*allowed)}." * bool(allowed), *defaults])
    playing = [
        [code(field.name), code(json.dumps(field.default)), field.metadata["meaning"]]
        for field in dataclasses.fields(PolicyConfig)
    ]
    return page(
        INTRODUCTION,
        "## Learning",
        table(["Name", "Meaning", *(code(*algos) for algos in columns.values())], rows),
        "## How the network plays",
        table(["Name", "Default", "Meaning"], playing),
    )
