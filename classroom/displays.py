"""Envs, stages, reports, grades and NanoBot's reasoning, as pictures and tables in HTML."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from PIL import Image

from ..envs.core.engine.batch import Batch, batch_in
from ..envs.core.records import Array
from ..envs.core.render.window import Viewer
from ..errors import BotyardError
from ..make import make_batch
from ..registry import find_task, short_id
from ..scripted.wumpus.field_belief import FieldBelief
from ..scripted.wumpus.reasoning import CaveReasoning
from ..stages import Arena, Cave, Maze
from ..stages.catalog import kind_of
from ..wording import own_changes, title_of, with_interval
from .gradebook import brought, first_replays, table_of

LEFT = "text-align: left"
FIELD_STYLE = "width: 5.5em; height: 4.5em; text-align: center; color: #111; border: 2px solid #fff"
VISITED, SAFE, DOUBTFUL, DEADLY = "#d8dbe2", "#b5ecc9", "#fbe7b2", "#f5b1ac"


def html_of(value: Any) -> str:
    if isinstance(value, list):
        return _reports(value)
    if isinstance(value, dict):
        return _grades(value) if "grades" in value else _reports([value])
    if isinstance(value, CaveReasoning):
        return _reasoning(value)
    return _stage(value) if isinstance(value, Cave | Arena | Maze) else _env(value)


def _env(env: Any) -> str:
    batch = batch_in(env)
    task, is_started = find_task(batch.world.task_id), batch.simulation.is_started
    facts: list[tuple[str, object]] = [("agents", ", ".join(batch.agents))]
    if batch.num_envs > 1:
        facts.append(("envs", f"{batch.num_envs:,}, of which this is the first"))
    if is_started:
        facts += [("level", int(batch.episodes["level"][0]))]
        facts += [("step", int(batch.episodes["steps"][0]))]
    facts += [("actions", batch.action_space), ("observation", ", ".join(batch.layout))]
    picture = _picture(batch) if is_started else _paragraph("Call reset() to see a level.")
    return picture + _table(f"{short_id(task.id)}: {task.summary}", (), facts)


def _stage(stage: Cave | Arena | Maze) -> str:
    """Show it as an episode on it begins, or as text if no task of ours can play it as it is."""
    kind = kind_of(stage)
    try:
        if isinstance(stage, Cave):
            batch = make_batch("Wumpus-v0", stage=stage, hunters=max(len(stage.hunters), 1))
        elif isinstance(stage, Arena):
            batch = make_batch("SwarmWander-v0", stage=stage, robots=1)
        else:
            batch = make_batch("MazeTiles-v0", stage=stage)
        batch.reset(0)
        shown = _picture(batch)
    except BotyardError:
        shown = _lines([kind.show(stage)])
    return shown + _paragraph(kind.describe(stage))


def _reports(reports: list[Any]) -> str:
    columns = [(report["policy"], report["metrics"], "") for report in reports]
    columns += [
        (f"{report['policy']}, difference", report["differences"], "+")
        for report in reports
        if "differences" in report
    ]
    rows = [
        (name, *(with_interval(estimates[name], sign) for _, estimates, sign in columns))
        for name in reports[0]["metrics"]
    ]
    header = ("mean [95%]", *(heading for heading, _, _ in columns))
    return _table(title_of(*reports), header, rows) + _lines(own_changes(reports))


def _grades(book: Any) -> str:
    header, *rows = table_of(book)
    return _table(title_of(book), header, rows) + _lines(brought(book) + first_replays(book))


def _reasoning(reasoning: CaveReasoning) -> str:
    beliefs = reasoning.beliefs
    if not beliefs:
        return _paragraph(str(reasoning))
    rows, columns = (range(last + 1) for last in max(beliefs))
    grid = [
        "".join(_field(beliefs[row, col], (row, col) in reasoning.route) for col in columns)
        for row in rows
    ]
    reasons = [
        (place, thing, reason)
        for place, belief in beliefs.items()
        for thing, reason in belief.ruled_out.items()
        if reason.startswith("deduction") and not belief.visited
    ]
    return (
        _paragraph(f"Goal: {reasoning.headline()}. The route is underlined.")
        + f"<table>{''.join(f'<tr>{cells}</tr>' for cells in grid)}</table>"
        + "<details><summary>What is ruled out, and why</summary>"
        + _table("", ("field", "has no", "because of"), reasons)
        + "</details>"
    )


def _field(belief: FieldBelief, is_on_route: bool) -> str:
    words = [thing + "?" * (thing not in belief.certain) for thing in sorted(belief.possible)]
    colour = DEADLY if belief.certain - {"gold"} else DOUBTFUL
    if belief.visited:
        words, colour = ["visited"], VISITED
    elif belief.safe:
        words, colour = ["safe", *words], SAFE
    elif belief.risk is not None:
        words.append(f"{belief.risk:.0%} risk")
    style = f"{FIELD_STYLE}; background: {colour}" + "; text-decoration: underline" * is_on_route
    return f'<td style="{style}">{"<br>".join(words)}</td>'


def _picture(batch: Batch) -> str:
    pixels: Array = Viewer(batch, None).draw().pixels
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f'<img alt="The level" style="max-height: 400px; max-width: 100%" src="{source}">'


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "".join(f'<{tag} style="{LEFT}">{escape(str(cell))}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    head = f"<thead><tr>{line('th', header)}</tr></thead>" if header else ""
    # Jupyter would typeset whatever lies between two dollar signs.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{_paragraph(title)}{opening}{head}<tbody>{body}</tbody></table>"


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _lines(lines: list[str]) -> str:
    return "<pre>{}</pre>".format(escape("\n".join(lines))) if lines else ""
