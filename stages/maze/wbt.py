"""Reading the worlds that Erebus's editor and Webots save."""

import dataclasses
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import BotyardError, brief
from ..kind import StageWarning
from .maze import (
    DURATION_S,
    PLAIN_COLOUR,
    SIDES,
    TILE_M,
    VICTIMS,
    WALL_THICKNESS_M,
    Fake,
    Floor,
    Maze,
    Side,
    Tile,
    Token,
)
from .scene import TILES, Context, Scene
from .seasons import HAZARDS, SEASONS, are_rings, hazard_of
from .solids import Array, yaw_of
from .vrml import Node, parse_nodes

WALL_FIELDS = dict(zip(SIDES, ("top", "right", "bottom", "left")))
VICTIM_TYPES = {"harmed": "H", "stable": "S", "unharmed": "U"}
#: If a tile has several, the first wins, as in the answer matrix.
FLOOR_FIELDS = {
    Floor.CHECKPOINT: "checkpoint",
    Floor.SWAMP: "swamp",
    Floor.HOLE: "trap",
    Floor.CONTACT: "contact",
}
SCALE = 0.4
TOKEN_GROUPS = {
    "Victim": ("HUMANGROUP",),
    "HazardMap": ("HAZARDGROUP", "TARGETGROUP"),
    "CognitiveTarget": ("TARGETGROUP",),
}


def parse_wbt(text: str, source: str = "world.wbt") -> Maze:
    """Read a maze from a Webots world.

    Args:
        text: The contents of a `.wbt` file.
        source: Its path. Error messages give it, and protos and textures are
            looked for in `../protos` from it.
    """
    header = re.match(r"\s*#VRML_SIM\b[ \t]*(\S*)", text)
    if not header:
        raise BotyardError(f"{source}, line 1: not a Webots world, which starts with #VRML_SIM")
    if not any(kind in text for kind in TILES):  # spares parsing a large world of another kind
        raise _no_tiles(source)
    scene = Scene(Path(source).absolute().parent.parent / "protos", header[1])
    for node in (nodes := parse_nodes(text, source)):
        scene.add(node, Context(np.eye(4)))
    if not scene.tiles:
        raise _no_tiles(source)
    maze = _maze(scene, source)
    if not scene.supervisors and (lack := _lost_tokens(scene, nodes, text)):
        raise node.fault(f"the world ends here, with no {lack} or supervisor; was it cut short?")
    for note in _with_places(scene.notes):
        warnings.warn(note, StageWarning, stacklevel=2)
    textures = scene.folder / "textures"
    return dataclasses.replace(
        maze, textures=textures if textures.is_dir() else None, missing=_with_places(scene.losses)
    )


def _lost_tokens(scene: Scene, nodes: list[Node], text: str) -> str:
    """Name a group of tokens that the start of a file promises and the file lacks, or return "".

    Editors write the tokens last, but for the supervisor, which the oldest worlds do not have.
    """
    promised = set(re.findall(r'EXTERNPROTO\s++"(?:[^"/\n]*+/)*+(\w++)\.proto"', text))
    promised |= {"Victim" for node in nodes if node.kind == "Viewpoint"}
    present = scene.labels | {node.kind for node, _ in scene.tokens}
    for kind, groups in TOKEN_GROUPS.items():
        if kind in promised and present.isdisjoint((kind, *groups)):
            return groups[0]
    return ""


def _with_places(messages: dict[str, list[Node]]) -> tuple[str, ...]:
    return tuple(
        f"{first.where}{f' (and {len(rest)} more)' if rest else ''}: {message}"
        for message, (first, *rest) in messages.items()
    )


def _season(scene: Scene) -> int:
    """The header and the list of protos are the same in every season, so the nodes decide."""
    if "CONTACTBOUNDS" in scene.labels or any("contact" in node.fields for node in scene.tiles):
        return 27
    has_targets = any(node.kind == "CognitiveTarget" for node, _ in scene.tokens)
    return 26 if has_targets or "TARGETGROUP" in scene.labels else 25


def _no_tiles(source: str) -> BotyardError:
    return BotyardError(f"{source}, line 1: not an Erebus world: it has no {' or '.join(TILES)}")


def _maze(scene: Scene, source: str) -> Maze:
    tiles = _tiles(scene)
    rows, columns = max(t.row for t in tiles) + 1, max(t.column for t in tiles) + 1
    maze = Maze(rows, columns, tiles, season=_season(scene))
    for node in scene.supervisors[:1]:
        with node.blamed():
            maze = dataclasses.replace(maze, duration_s=_duration(node))
    first = scene.tiles[0]
    east = (first.number("width") - columns) * TILE_M / 2
    south = (first.number("height") - rows) * TILE_M / 2
    if east or south:
        cause = f"width and height do not fit the {columns} × {rows} tiles"
        scene.note(first, f"{cause}, so all is moved by x={east:g}, z={south:g}")
    signs = [_sign(scene, maze, node, frame, east, south) for node, frame in scene.tokens]
    try:
        return dataclasses.replace(
            maze,
            tokens=tuple(sign for sign in signs if isinstance(sign, Token)),
            fakes=tuple(sign for sign in signs if isinstance(sign, Fake)),
            wall_boxes=tuple(
                box
                for node, tile in zip(scene.tiles, tiles)
                for box in _wall_boxes(node, *maze.centre(tile.row, tile.column))
            ),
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
            scene.note(node, f"a tile without xScale and zScale is read as {TILE_M} m wide")
    for name in ("curveDir", "obstacle"):
        if node.flag(name):
            scene.lose(node, f"we cannot model a whole tile's {name}")
    if node.flag("start") and node is not start:
        scene.note(node, "a second start tile is an ordinary one, as it is to the referee")
    floors = (node is start) + sum(map(node.flag, FLOOR_FIELDS.values()))
    if floors > 1 + _is_holed_checkpoint(node):
        scene.lose(node, "we cannot model a tile with several kinds of floor")


def _is_holed_checkpoint(node: Node) -> bool:
    return node.flag("checkpoint") and node.flag("trap") and not node.flag("floor")


def _tile(node: Node, is_start: bool, colour: tuple[float, ...]) -> Tile:
    bare = Floor.PLAIN if node.flag("floor") else Floor.VOID
    floor = next((floor for floor, name in FLOOR_FIELDS.items() if node.flag(name)), bare)
    floor = Floor.HOLED_CHECKPOINT if _is_holed_checkpoint(node) else floor
    edges, *quarters = _wall_numbers(node)
    curves: Any = tuple(int(n) if n % 1 == 0 else n for n in node.numbers("curve", (0,) * 4))
    levels: Any = node.numbers("tileColor", colour)
    return Tile(
        row=node.whole("zPos"),
        column=node.whole("xPos"),
        walls=_sides(edges),
        quarter_walls=tuple(map(_sides, quarters)),
        curves=curves,
        floor=Floor.START if is_start else floor,
        area=node.whole("room") or 1,
        colour=levels,
    )


def _wall_numbers(node: Node) -> list[tuple[float, ...]]:
    """The numbers of a tile's four walls, and then of each quarter's. 0 is no wall.

    The editor multiplies factors into a wall's number to shape its ends, without bound.
    """
    quarters = (node.numbers(f"tile{quarter}Walls", (0,) * 4, math.inf) for quarter in "1234")
    edges = (node.numbers(f"{name}Wall", (0,), math.inf)[0] for name in WALL_FIELDS.values())
    return [tuple(edges), *quarters]


def _wall_boxes(node: Node, x: float, z: float) -> Iterator[tuple[float, ...]]:
    edges, *quarters = _wall_numbers(node)
    yield from _boxes_round(x, z, TILE_M / 2, edges)
    half = TILE_M / 4
    for index, numbers in enumerate(quarters):
        south, east = divmod(index, 2)
        yield from _boxes_round(
            x + (2 * east - 1) * half, z + (2 * south - 1) * half, half, numbers
        )


def _boxes_round(
    x: float, z: float, half: float, numbers: Sequence[float]
) -> Iterator[tuple[float, ...]]:
    """A wall is as long as the side, but factors 2, 3 and 5 in its number move its ends."""
    (top, right, bottom, left), bit = numbers, WALL_THICKNESS_M / 2
    west, east, north, south = x - half, x + half, z - half, z + half
    if top > 0:
        start = west + bit * ((top % 2 == 0) - (left in (1, 3)))
        yield start, east + bit * (top % 3 == 0), north - bit, north + bit
    if bottom > 0:
        start = west + bit * ((bottom % 2 == 0) - (bottom % 5 == 0))
        yield start, east + bit * (bottom % 3 == 0), south - bit, south + bit
    if right > 0:
        yield east - bit, east + bit, north + bit * (right % 2 == 0), south - bit * (right % 3 == 0)
    if left > 0:
        start = north + bit * ((left % 2 == 0) + (top in (1, 3)))
        yield west - bit, west + bit, start, south + bit * (left % 3 == 0)


def _sides(walls: tuple[float, ...]) -> Side:
    return Side(sum(side for side, wall in zip(SIDES, walls) if wall > 0))


def _duration(supervisor: Node) -> int:
    limit = supervisor.text("customData").partition(",")[0].strip()
    if limit and not re.fullmatch("[0-9]{1,9}", limit):
        raise supervisor.fault(f"customData must start with the time limit, not {brief(limit)}")
    return int(limit or DURATION_S)


def _sign(
    scene: Scene, maze: Maze, node: Node, frame: Array, east: float, south: float
) -> Token | Fake | None:
    season = SEASONS[maze.season]
    default, types = {
        "Victim": ("harmed", VICTIM_TYPES),
        "HazardMap": ("F", dict(zip(HAZARDS, HAZARDS))),
        "Fake": ("omega", dict(zip(season.fake_types, VICTIMS))),
        "CognitiveTarget": ("KRYGB", {}),
    }[node.kind]
    name, rings = node.text("type", default), ""
    if node.kind == "CognitiveTarget":
        if not are_rings(name):  # Erebus neither shows nor scores it
            return None
        kind, rings = hazard_of(name), name
    elif not (kind := types.get(name, "")):
        scene.lose(node, f"we cannot model a {node.kind} of the unknown type {brief(name)}")
        return None
    x, z = float(frame[0, 3]) + east, float(frame[2, 3]) + south
    if not maze.holds(x, z) or abs(frame[1, 3]) > TILE_M:
        scene.note(node, f"{node.kind} is left out: it is outside the maze")
        return None
    if abs(frame[1, 2]) > 0.1 * np.linalg.norm(frame[:3, 2]):
        scene.lose(node, f"we cannot model a {node.kind} that leans")
    yaw, roll = (round(a, 12) + 0.0 for a in (yaw_of(frame), math.atan2(-frame[1, 0], frame[1, 1])))
    # The seasons of targets still show a placard, but their referee does not know it.
    if not kind or node.kind == "Fake" or (node.kind == "HazardMap" and season.has_targets):
        return Fake(kind or rings, x, z, yaw, roll)
    if (worth := node.number("scoreWorth", 10)) % 1:
        scene.note(node, "scoreWorth is not a whole number, and is rounded down")
    with node.blamed():
        return Token(kind, x, z, yaw, int(worth), roll, rings)
