"""The gallery, and a page for each id."""

import dataclasses
import inspect
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from botyard.envs.wumpus.language.dialogue import METRICS as TEXT_METRICS
from botyard.registry import TEXT_TASKS, find_task, load_entry_point, short_id
from botyard.training.evaluation.suite import SUITE

from .writing import DOCS, WORLD_TITLES, choices, code, fields_table, meaning, page, table

#: A task that replaces one of these in the suite takes its place in `SUITE`.
FIRST_SUITE = """WumpusDeduce-v0 NanoBotDrive-v0 MazeRaw-v0 MazeCamera-v0 SwarmDecide-v0
    SwarmStreet-v1 Rollerslam3v3-v1 Rollerslam-v1""".split()  # noqa: SIM905
#: The worlds whose rules have a page beside their folder's.
OWN_RULES = {"DriveWorld": "nanobot.md", "TextCave": "wumpus-text.md"}
SCORE_PAGES = {
    "learning.md": "These are from [the learning results](../learning.md), which give the method. "
    "The seeds' scores, and those in brackets, are normalised so that `scripted` has 1.",
    "suite.md": "These are from [the suite](../suite.md), and show how far a policy gets without "
    "what the task needs. They are measured on other episodes, and `scripted` has 1.",
}
GALLERY_COLUMNS = 3
GALLERY = """# Gallery

Each picture leads to a task's page, with its spaces, reward, options and scores. A star marks the
tasks of [the suite](../suite.md), which are the ones to compare learning methods on."""


def pages(worlds: dict[str, list[Any]]) -> dict[str, str]:
    written = {"envs/index.md": page(GALLERY, *gallery(worlds))}
    for folder, its_worlds in worlds.items():
        for world in its_worlds:
            written[f"envs/{short_id(world.task_id)}.md"] = page(*id_page(folder, world))
    return written


def gallery(worlds: dict[str, list[Any]]) -> Iterator[str]:
    for folder, its_worlds in worlds.items():
        cards = [card(short_id(world.task_id)) for world in its_worlds]
        cards += [""] * (-len(cards) % GALLERY_COLUMNS)
        rows = [cards[at : at + GALLERY_COLUMNS] for at in range(0, len(cards), GALLERY_COLUMNS)]
        yield f"## {WORLD_TITLES[folder]}"
        yield f"[The rulebook](../{folder}.md) has this world's rules."
        yield '<div class="gallery" markdown>'
        yield table([""] * GALLERY_COLUMNS, rows)
        yield "</div>"


def card(name: str) -> str:
    picture = f'<img src="../images/envs/{name}.png" width="240" alt=""><br>'
    star = " ★" * (name in SUITE)
    return f"[{picture}**{name}**]({name}.md){star}<br>{find_task(name).summary}"


def described(world: Any, heading: str) -> str:
    """Return what a world's docstring says under a heading, with this id's options filled in."""
    entry = rf"^{heading}(?: if (\w+)(?:=([^:]+))?)?: (.*(?:\n +.*)*)"
    found = (re.findall(entry, inspect.getdoc(kind) or "", re.M) for kind in type(world).__mro__)
    options = vars(world.config)
    lines = [
        " ".join(text.split())
        for name, value, text in next(filter(None, found), [])
        if not name or (str(options[name]) == value.strip('"') if value else options[name])
    ]
    if not lines:
        raise SystemExit(f"{world.task_id}: its world's docstring has no {heading}: that applies")

    def with_value(name: re.Match[str]) -> str:
        value = options.get(name[1])
        return f"{value:g}" if type(value) in (int, float) else name[0]

    return re.sub(r"`(\w+)`", with_value, " ".join(lines))


def id_page(folder: str, world: Any) -> Iterator[str]:
    task, name = find_task(world.task_id), short_id(world.task_id)
    is_text = task.id in TEXT_TASKS
    yield f"# {name}"
    yield f"{task.summary}."
    yield f'<img src="../images/envs/{name}.gif" class="episode" alt="An episode of {name}">'
    yield described(world, "Goal")
    yield place_in_suite(name)
    yield f'```python\nimport gymnasium as gym\n\nenv = gym.make("botyard:{task.id}")\n```'
    yield facts(folder, world)
    yield "## Actions"
    yield described(world, "Actions")
    if not is_text:
        yield action_names(world)
    yield "## Observation"
    yield described(world, "Observation")
    if not is_text:
        yield fields_table(world.observation_layout())
        yield other_forms(folder, world)
    yield "## Reward"
    yield described(world, "Reward")
    metrics = ["return", "length", *world.metrics.dtype.names, *(TEXT_METRICS if is_text else ())]
    yield f"`info` holds the episode's metrics so far: {code(*metrics)}."
    yield "## Ending"
    limit = task.max_episode_steps
    truncated = f"It is truncated after {limit:,} steps." if limit else "There is no step limit."
    yield f"{described(world, 'Ending')} {truncated}"
    yield "## Options"
    yield (
        "Pass an option to `gym.make` as a keyword, or to a command as `--set key=value`. There "
        "are also [options that every task takes](../api.md#making-an-env)."
    )
    yield table(["Option", "Default", "Meaning"], option_rows(world.config))
    yield "## Baselines"
    yield f"To watch one, run `botyard record {name} --policy {task.scripted} --out game.html`."
    yield table(["Policy", "How it plays"], baseline_rows(task))
    if scores := [*score_tables(name)]:
        yield from ["## Scores", *scores]


def place_in_suite(name: str) -> str:
    if name in SUITE:
        return "This task is part of [the suite](../suite.md)."
    if name in FIRST_SUITE:
        new = SUITE[FIRST_SUITE.index(name)]
        return f"In [the suite](../suite.md), [`{new}`]({new}.md) has replaced this task."
    return ""


def facts(folder: str, world: Any) -> str:
    task = find_task(world.task_id)
    if task.id in TEXT_TASKS:
        observation = action = "Text"
    else:
        observation, action = world.observation_layout().space(), world.action_set().space
        observation, action = code(brief_space(observation)), code(brief_space(action))
    groups = Counter(seat.group for seat in world.seats())
    agents = ", ".join(
        f"`{group}_0`" + f" to `{group}_{count - 1}`" * (count > 1)
        for group, count in groups.items()
    )
    if groups.total() > 1:
        agents += (
            f". With `gym.make` you play `{world.agent_names()[world.learner]}`, and "
            "[baselines play the rest](../api.md#seats)."
        )
    rules = [f"{folder}.md", OWN_RULES.get(type(world).__name__)]
    if short_id(task.id) in (*SUITE, *FIRST_SUITE) and (DOCS / f"{folder}-suite.md").exists():
        rules.append(f"{folder}-suite.md")
    titles = ["The rulebook", "this task's own rules", "the suite's tasks"]
    rows = [
        ["Action space", action],
        ["Observation space", observation],
        ["Agents", agents],
        ["Policies are ranked by", code(task.main_metric)],
        ["Rules", ", ".join(f"[{t}](../{file})" for t, file in zip(titles, rules) if file)],
    ]
    return table(["At a glance", ""], rows)


def brief_space(space: Any) -> str:
    """Write a space on one line. A box shows its widest bounds."""
    if isinstance(space, spaces.Dict):
        return f"Dict({', '.join(space)})"
    if isinstance(space, spaces.Box):
        low, high = np.min(space.low), np.max(space.high)
        return f"Box({low:g}, {high:g}, {space.shape}, {space.dtype})"
    if isinstance(space, spaces.MultiDiscrete):
        return f"MultiDiscrete({space.nvec.tolist()})"
    return str(space)


def shown_names(names: Any) -> str:
    """A long run of numbered names is cut short."""
    return code(*names) if len(names) < 40 else f"{code(*names[:12])} … {code(names[-1])}"


def action_names(world: Any) -> str:
    form = world.action_form()
    if isinstance(form.space, spaces.Discrete) and form.names:
        return table(["Action", "Name"], ([str(n), code(a)] for n, a in enumerate(form.names[0])))
    rows = [[str(at), shown_names(names)] for at, names in enumerate(form.names) if names]
    return table(["Part", "Its values, from 0"], rows) if rows else ""


def other_forms(folder: str, world: Any) -> str:
    others = [f for f in choices(world.config, "observation") if f != world.config.observation]
    anchor = WORLD_TITLES[folder].lower().replace(" ", "-")
    text = f"`observation=` can also be {code(*others)}. " if others else ""
    if features := world.feature_forms():
        text += f"[`features=`](../controls.md#features) can be {code(*features)}. "
    return text and f"{text}[The reference](../reference.md#{anchor}) lists their fields."


def option_rows(config: Any) -> Iterator[list[str]]:
    for field in dataclasses.fields(config):
        low, high = field.metadata["span"]
        span = f" From {low:,.10g} to {high:,.10g}." if math.isfinite(high - low) else ""
        default = getattr(config, field.name)
        shown = json.dumps(default) if isinstance(default, str) else repr(default)
        yield [code(field.name), code(shown), meaning(config, field) + span]


def baseline_rows(task: Any) -> Iterator[list[str]]:
    for name, entry_point in task.baselines.items():
        summary = (inspect.getdoc(load_entry_point(entry_point)) or "").partition("\n\n")[0]
        yield [code(name) + ", or `scripted`" * (name == task.scripted), " ".join(summary.split())]
    if task.id not in TEXT_TASKS:
        yield [code("pretrained"), "The trained network that ships with the task."]


def score_tables(name: str) -> Iterator[str]:
    """Turn the id's row in each page's table of scores on its side."""
    for file, introduction in SCORE_PAGES.items():
        text = (DOCS / file).read_text(encoding="utf-8")
        lines = re.search(r"^\| Id \|.*`scripted`.*\n(\|.*\n)*", text, re.M)[0].splitlines()
        header, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
        for row in (row for row in rows if row[0] == code(name)):
            yield introduction
            cells = [pair for pair in zip(header[1:], row[1:], strict=True) if pair[1]]
            yield table(["Column", "This task"], cells)
