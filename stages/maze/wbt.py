"""Reading the worlds that Erebus's editor and Webots save."""

import dataclasses
import math
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import BotyardError, brief
from ..kind import StageWarning
from .maze import DURATION_S, HAZARDS, PLAIN_COLOUR, SIDES, TILE_M, Floor, Maze, Side, Tile, Token
from .scene import TILES, Context, Scene
from .solids import Array, yaw_of
from .vrml import Node, parse_nodes

WALL_FIELDS = dict(zip(SIDES, ("top", "right", "bottom", "left")))
VICTIM_TYPES = {"harmed": "H", "stable": "S", "unharmed": "U"}
#: If a tile has several, the first wins, as in the answer matrix.
FLOOR_FIELDS = {Floor.CHECKPOINT: "checkpoint", Floor.SWAMP: "swamp", Floor.HOLE: "trap"}
SCALE = 0.4


def parse_wbt(text: str, source: str = "world.wbt") -> Maze:
    """Read a maze from a Webots world.

    Args:
        text: The contents of a `.wbt` file.
        source: Its path. Error messages give it, and protos are looked for in `../protos` from it.
    """
    header = re.match(r"\s*#VRML_SIM\b[ \t]*(\S*)", text)
    if not header:
        raise BotyardError(f"{source}, line 1: not a Webots world, which starts with #VRML_SIM")
    if not any(kind in text for kind in TILES):  # spares parsing a large world of another kind
        raise _no_tiles(source)
    scene = Scene(Path(source).absolute().parent.parent / "protos", header[1])
    for node in parse_nodes(text, source):
        scene.add(node, Context(np.eye(4)))
    maze = _maze(scene, source)
    if not scene.supervisors:  # it follows the tokens, so a file cut between two nodes lacks it
        scene.lose(node, "the world ends with this node, and has no supervisor; was it cut short?")
    for message, nodes in scene.losses.items():
        more = f" (and {len(nodes) - 1} more)" if len(nodes) > 1 else ""
        warnings.warn(f"{nodes[0].where}{more}: {message}", StageWarning, stacklevel=2)
    return maze


def _no_tiles(source: str) -> BotyardError:
    return BotyardError(f"{source}, line 1: not an Erebus world: it has no {' or '.join(TILES)}")


def _maze(scene: Scene, source: str) -> Maze:
    if not scene.tiles:
        raise _no_tiles(source)
    tiles = _tiles(scene)
    rows, columns = max(t.row for t in tiles) + 1, max(t.column for t in tiles) + 1
    maze = Maze(rows, columns, tiles)
    for node in scene.supervisors[:1]:
        with node.blamed():
            maze = dataclasses.replace(maze, duration_s=_duration(node))
    first = scene.tiles[0]
    east = (first.number("width") - columns) * TILE_M / 2
    south = (first.number("height") - rows) * TILE_M / 2
    if east or south:
        cause = f"width and height do not fit the {columns} × {rows} tiles"
        scene.lose(first, f"{cause}, so all is moved by x={east:g}, z={south:g}")
    tokens = [_token(scene, maze, node, frame, east, south) for node, frame in scene.tokens]
    try:
        return dataclasses.replace(
            maze,
            tokens=tuple(filter(None, tokens)),
            obstacles=tuple(
                dataclasses.replace(each, x=each.x + east, z=each.z + south)
                for each in scene.obstacles
            ),
            free_walls=tuple(
                dataclasses.replace(
                    wall, outline=tuple((x + east, z + south) for x, z in wall.outline)
                )
                for wall in scene.free_walls
            ),
        )
    except BotyardError as error:
        raise BotyardError(f"{source}: {error}") from None


def _tiles(scene: Scene) -> tuple[Tile, ...]:
    # Erebus clears `start` while a game runs, so a world saved then has only the label.
    starts = [node for node in scene.tiles if node.label == "START_TILE"]
    starts += [node for node in scene.tiles if node.flag("start")]
    if not starts:
        raise BotyardError(f"{scene.tiles[0].where}: no tile is DEF START_TILE or has start TRUE")
    # The oldest worlds have no colours. In the others, a tile without one is black.
    coloured = any("tileColor" in node.fields for node in scene.tiles)
    tiles: dict[tuple[int, int], Tile] = {}
    for node in scene.tiles:
        with node.blamed():
            _note_losses(scene, node, starts[0])
            tile = _tile(node, node is starts[0], (0, 0, 0) if coloured else PLAIN_COLOUR)
        if tiles.setdefault((tile.row, tile.column), tile) is not tile:
            raise node.fault(f"a second tile at xPos {tile.column}, zPos {tile.row}")
    return tuple(tiles.values())


def _note_losses(scene: Scene, node: Node, start: Node) -> None:
    for name in ("xScale", "zScale"):
        if not math.isclose(scale := node.number(name, SCALE), SCALE, rel_tol=1e-3):
            raise node.fault(f"{name} is {scale:g}; only {SCALE}, a {TILE_M} m tile, is supported")
        if name not in node.fields:
            scene.lose(node, f"a tile without xScale and zScale is read as {TILE_M} m wide")
    for name in ("curveDir", "obstacle"):
        if node.flag(name):
            scene.lose(node, f"a whole tile's {name} is left out")
    if node.flag("start") and node is not start:
        scene.lose(node, "a second start tile is read as an ordinary one")
    if (node is start) + sum(map(node.flag, FLOOR_FIELDS.values())) > 1:
        scene.lose(node, "a tile keeps only the first of start, checkpoint, swamp and trap")


def _tile(node: Node, is_start: bool, colour: tuple[float, ...]) -> Tile:
    bare = Floor.PLAIN if node.flag("floor") else Floor.VOID
    floor = next((floor for floor, name in FLOOR_FIELDS.items() if node.flag(name)), bare)
    # The editor multiplies factors into a wall's number to shape its ends, without bound.
    quarters = (node.numbers(f"tile{quarter}Walls", (0,) * 4, math.inf) for quarter in "1234")
    edges = (node.numbers(f"{name}Wall", (0,), math.inf)[0] for name in WALL_FIELDS.values())
    curves: Any = tuple(int(n) if n % 1 == 0 else n for n in node.numbers("curve", (0,) * 4))
    levels: Any = node.numbers("tileColor", colour)
    return Tile(
        row=node.whole("zPos"),
        column=node.whole("xPos"),
        walls=_sides(tuple(edges)),
        quarter_walls=tuple(map(_sides, quarters)),
        curves=curves,
        floor=Floor.START if is_start else floor,
        area=node.whole("room") or 1,
        colour=levels,
    )


def _sides(walls: tuple[float, ...]) -> Side:
    return Side(sum(side for side, wall in zip(SIDES, walls) if wall > 0))


def _duration(supervisor: Node) -> int:
    limit = supervisor.text("customData").partition(",")[0].strip()
    if limit and not re.fullmatch("[0-9]{1,9}", limit):
        raise supervisor.fault(f"customData must start with the time limit, not {brief(limit)}")
    return int(limit or DURATION_S)


def _token(
    scene: Scene, maze: Maze, node: Node, frame: Array, east: float, south: float
) -> Token | None:
    is_victim = node.kind == "Victim"
    name = node.text("type", "harmed" if is_victim else "F")
    kind = (VICTIM_TYPES if is_victim else dict(zip(HAZARDS, HAZARDS))).get(name)
    x, z = float(frame[0, 3]) + east, float(frame[2, 3]) + south
    if kind is None:
        scene.lose(node, f"{node.kind} is left out: its type {brief(name)} is unknown")
        return None
    if not maze.holds(x, z) or abs(frame[1, 3]) > TILE_M:
        scene.lose(node, f"{node.kind} is left out: it is outside the maze")
        return None
    if abs(frame[1, 2]) > 0.1 * np.linalg.norm(frame[:3, 2]):
        scene.lose(node, f"{node.kind} leans, and is stood upright")
    yaw, roll = yaw_of(frame), math.atan2(-frame[1, 0], frame[1, 1])
    if (worth := node.number("scoreWorth", 10)) % 1:
        scene.lose(node, "scoreWorth is not a whole number, and is rounded down")
    with node.blamed():
        return Token(kind, x, z, round(yaw, 12) + 0.0, int(worth), round(roll, 12) + 0.0)
