"""Writing a world for the real Erebus. It opens from that simulator's `game/worlds` folder."""

import math
from collections.abc import Iterable
from itertools import product
from textwrap import indent

from ...errors import BotyardError
from .drawing import ALONG
from .maze import (
    FLOOR_Y_M,
    SIDES,
    TILE_M,
    VICTIMS,
    Fake,
    Floor,
    FreeWall,
    Maze,
    Obstacle,
    Point,
    Shape,
    Side,
    Tile,
    Token,
)
from .seasons import HAZARDS, SEASONS
from .wbt import FLOOR_FIELDS, SCALE, VICTIM_TYPES, WALL_FIELDS

PROTOS = ("TexturedBackground", "TexturedBackgroundLight", "worldTile", "halfTile", "Victim")
#: The supervisor finds special tiles by these names.
BOUNDS = {**FLOOR_FIELDS, Floor.START: "start"}
VICTIM_NAMES = {letter: name for name, letter in VICTIM_TYPES.items()}
WALL_COLOUR = "0.2 0.47 0.52"


def dump_wbt(maze: Maze) -> str:
    """Write a maze as the text of a Webots world for Erebus.

    Args:
        maze: The maze to write.
    """
    _require_writable(maze)
    given = {(tile.row, tile.column): tile for tile in maze.tiles}
    # The supervisor finds a tile by its index, so all are written, column by column.
    tiles = [
        given.get((row, column)) or Tile(row, column, floor=Floor.VOID)
        for column, row in product(range(maze.columns), range(maze.rows))
    ]
    floor = [_tile(maze, tile, index) for index, tile in enumerate(tiles)]
    if maze.free_walls:
        walls = (_free_wall(wall, index) for index, wall in enumerate(maze.free_walls))
        floor.append(_node("Solid", _children(walls), 'name "Area4"'))
    protos = ["CognitiveTarget"] if SEASONS[maze.season].has_targets else []
    if not protos or any(fake.sign in tuple(HAZARDS) for fake in maze.fakes):
        protos.append("HazardMap")
    if any(fake.sign in tuple(VICTIMS) for fake in maze.fakes):
        protos.append("Fake")
    parts = [
        "#VRML_SIM R2023b utf8\n",
        *(f'EXTERNPROTO "../protos/{name}.proto"' for name in (*PROTOS, *protos)),
        'IMPORTABLE EXTERNPROTO "../protos/custom_robot.proto"\n',
        *_scenery(maze),
        _group("WALLTILES", floor),
        *(
            _bounds(maze, name, [t for t in tiles if _has_floor(t, kind)])
            for kind, name in _floor_names(maze).items()
        ),
        _group("OBSTACLES", (_obstacle(each, i) for i, each in enumerate(maze.obstacles))),
        *_signs(maze),
        _node(
            "DEF MAINSUPERVISOR Robot",
            _children(_node(radio, "channel 1") for radio in ("Receiver", "Emitter")),
            "supervisor TRUE",
            'controller "MainSupervisor"',
            f'customData "{maze.duration_s}"',
            'window "MainSupervisorWindow"',
        ),
    ]
    return "\n".join(parts) + "\n"


def _require_writable(maze: Maze) -> None:
    """A world's nodes decide its season, so it cannot hold what only a later season has."""
    maze.require_whole()
    season = SEASONS[maze.season]
    if not season.has_battery and any(tile.floor == Floor.CONTACT for tile in maze.tiles):
        raise BotyardError(f"a world of Erebus {season.year} cannot hold a contact tile")
    if not season.has_targets and any(fake.sign not in tuple(VICTIMS) for fake in maze.fakes):
        raise BotyardError(f"a world of Erebus {season.year} cannot hold a fake hazard")


def _has_floor(tile: Tile, floor: Floor) -> bool:
    is_both = tile.floor == Floor.HOLED_CHECKPOINT
    return floor in ((Floor.HOLE, Floor.CHECKPOINT) if is_both else (tile.floor,))


def _floor_names(maze: Maze) -> dict[Floor, str]:
    has_contacts = SEASONS[maze.season].has_battery
    return {floor: name for floor, name in BOUNDS.items() if has_contacts or floor != Floor.CONTACT}


def _block(opening: str, lines: Iterable[str], closing: str) -> str:
    return "\n".join([opening, *(indent(line, "  ") for line in lines), closing])


def _node(head: str, *fields: str) -> str:
    return _block(f"{head} {{", fields, "}")


def _children(nodes: Iterable[str]) -> str:
    return _block("children [", nodes, "]")


def _group(label: str, nodes: Iterable[str]) -> str:
    return _node(f"DEF {label} Group", _children(nodes))


def _truth(value: object) -> str:
    return "TRUE" if value else "FALSE"


def _scenery(maze: Maze) -> list[str]:
    # Without this, the robot's body would drag on the floor.
    sliding = ('material1 "TILE"', 'material2 "NO_FRIC"', "coulombFriction [ 0 ]", "bounce 0")
    silent = (f'{name}Sound ""' for name in ("bump", "roll", "slide"))
    contacts = _block("contactProperties [", [_node("ContactProperties", *sliding, *silent)], "]")
    far = 0.2 * max(maze.rows, maze.columns)
    view = (
        "orientation -0.683263 0.683263 0.257493 2.63756",
        f"position -0.06 {far:g} {0.85 * far:g}",
    )
    return [
        _node("WorldInfo", "basicTimeStep 16", 'coordinateSystem "NUE"', contacts),
        _node("DEF Viewpoint Viewpoint", *view),
        _node("TexturedBackground"),
        _node("TexturedBackgroundLight"),
    ]


def _tile(maze: Maze, tile: Tile, index: int) -> str:
    edges = (
        tile.row == 0,
        tile.column == maze.columns - 1,
        tile.row == maze.rows - 1,
        not tile.column,
    )
    outer = Side(sum(side for side, on_edge in zip(SIDES, edges) if on_edge))
    fields = [
        f"xPos {tile.column}",
        f"zPos {tile.row}",
        f"floor {_truth(tile.floor != Floor.VOID and not _has_floor(tile, Floor.HOLE))}",
        *(f"{name}Wall {int(side in tile.walls)}" for side, name in WALL_FIELDS.items()),
        *(
            f"{name} {_truth(_has_floor(tile, floor))}"
            for floor, name in _floor_names(maze).items()
        ),
        f"width {maze.columns}",
        f"height {maze.rows}",
        f'id "{index}"',
        *(f"{axis}Scale {SCALE}" for axis in "xyz"),
        f"tileColor {' '.join(map(repr, tile.colour))}",
        f"room {tile.area}",
    ]
    label = "START_TILE" if tile.floor == Floor.START else "TILE"
    if not any(tile.quarter_walls) and not any(tile.curves):
        fields += [f"{WALL_FIELDS[side]}External TRUE" for side in outer & tile.walls]
        return _node(f"DEF {label} worldTile", *fields)
    for quarter, walls in enumerate(tile.quarter_walls):
        external = (
            side in outer & (tile.walls | walls) and quarter in ALONG[side] for side in SIDES
        )
        fields.append(f"tile{quarter + 1}Walls {[int(side in walls) for side in SIDES]}")
        fields.append(f"tile{quarter + 1}External [{', '.join(map(_truth, external))}]")
    return _node(f"DEF {label} halfTile", *fields, f"curve {list(map(int, tile.curves))}")


def _bounds(maze: Maze, name: str, tiles: list[Tile]) -> str:
    def corner(label: str, tile: Tile, reach: float) -> str:
        x, z = (round(middle + reach, 9) for middle in maze.centre(tile.row, tile.column))
        return _node(f"DEF {label} Transform", f"translation {x} {FLOOR_Y_M} {z}")

    ends = (("min", -TILE_M / 2), ("max", TILE_M / 2))
    boxes = (
        _group("boundary", (corner(f"{name}{i}{end}", tile, reach) for end, reach in ends))
        for i, tile in enumerate(tiles)
    )
    return _group(f"{name.upper()}BOUNDS", boxes)


def _turn(token: Token | Fake) -> str:
    """Express a token's yaw and then its roll as one axis and angle."""
    if not token.roll:
        return f"0 1 0 {token.yaw!r}"
    yaw, roll = token.yaw / 2, -token.roll / 2
    axis = (
        math.sin(yaw) * math.sin(roll),
        math.sin(yaw) * math.cos(roll),
        math.cos(yaw) * math.sin(roll),
    )
    length = math.hypot(*axis)
    angle = 2 * math.atan2(length, math.cos(yaw) * math.cos(roll))
    return " ".join(map(repr, [*(part / (length or 1) for part in axis), angle]))


def _signs(maze: Maze) -> list[str]:
    """The groups of victims, hazards and fakes. The supervisor needs the first two, even empty."""
    season = SEASONS[maze.season]
    hazards = "TARGETGROUP" if season.has_targets else "HAZARDGROUP"
    groups: dict[str, list[str]] = {"HUMANGROUP": [], hazards: []}

    def add(group: str, node: str, sign: Token | Fake, name: str, worth: int = 0) -> None:
        members = groups.setdefault(group, [])
        place = f"translation {sign.x!r} 0 {sign.z!r}", f"rotation {_turn(sign)}"
        label = f'name "{node.removesuffix("Map")}{len(members)}"'
        members.append(_node(node, *place, label, f'type "{name}"', f"scoreWorth {worth}"))

    for token in maze.tokens:
        if token.kind in VICTIMS:
            add("HUMANGROUP", "Victim", token, VICTIM_NAMES[token.kind], token.worth)
        else:
            node = "CognitiveTarget" if token.rings else "HazardMap"
            add(hazards, node, token, token.rings or token.kind, token.worth)
    for fake in maze.fakes:
        if fake.sign in tuple(VICTIMS):
            add("FAKES", "Fake", fake, season.fake_types[VICTIMS.index(fake.sign)])
        elif fake.sign in tuple(HAZARDS):
            add("FAKES", "HazardMap", fake, fake.sign)
        else:
            add(hazards, "CognitiveTarget", fake, fake.sign)
    return [_group(label, members) for label, members in groups.items()]


def _shape(colour: str, geometry: str) -> str:
    material = _node("material Material", f"diffuseColor {colour}")
    return _node("Shape", _node("appearance Appearance", material), f"geometry {geometry}")


def _obstacle(obstacle: Obstacle, index: int) -> str:
    geometry, bound, turn, y = _primitive(obstacle) if not obstacle.outlines else _meshed(obstacle)
    colour = " ".join(map(repr, obstacle.colour))
    return _node(
        f"DEF OBSTACLE{index} Solid",
        f"translation {obstacle.x!r} {y!r} {obstacle.z!r}",
        f"rotation {turn}",
        _children([_shape(colour, geometry)]),
        f'name "obstacle{index}"',
        f"boundingObject {bound}",
        f"recognitionColors [ {colour} ]",
    )


def _meshed(obstacle: Obstacle) -> tuple[str, str, str, float]:
    mesh = _mesh(obstacle.outlines, 0, obstacle.height, obstacle.shape == Shape.PYRAMID)
    return mesh, mesh, f"0 1 0 {obstacle.yaw!r}", FLOOR_Y_M


def _primitive(obstacle: Obstacle) -> tuple[str, str, str, float]:
    """An obstacle's geometry, what collides in its place, its rotation, and its origin's y."""
    radius, height = obstacle.width / 2, obstacle.height
    sizes = {
        Shape.BOX: [f"size {obstacle.width!r} {height!r} {obstacle.depth!r}"],
        Shape.CYLINDER: [f"radius {radius!r}", f"height {height!r}"],
        Shape.CONE: [f"bottomRadius {radius!r}", f"height {height!r}"],
        Shape.SPHERE: [f"radius {radius!r}", "subdivision 3"],
    }
    geometry = _node(obstacle.shape.name.title(), *sizes[obstacle.shape])
    # Webots cannot collide with a cone, and stands round shapes on z.
    bound = _node("Cylinder", *sizes[Shape.CYLINDER]) if obstacle.shape == Shape.CONE else geometry
    turn = f"0 1 0 {obstacle.yaw!r}" if obstacle.shape == Shape.BOX else f"1 0 0 {-math.pi / 2}"
    middle = FLOOR_Y_M + (height - radius if obstacle.shape == Shape.SPHERE else height / 2)
    return geometry, bound, turn, middle


def _mesh(loops: Iterable[tuple[Point, ...]], base: float, top: float, is_pointed: bool) -> str:
    """Outlines raised to a height, either straight up or to an apex over the origin."""
    points: list[str] = []
    rows: list[str] = []
    for corners in loops:
        first, count = 2 * len(points), len(corners)
        for x, z in corners:
            above = f"0 {top!r} 0" if is_pointed else f"{x!r} {top!r} {z!r}"
            points.append(f"{x!r} {base} {z!r}, {above},")
        after = [(i, (i + 1) % count) for i in range(count)]
        faces = [[2 * i, 2 * j, 2 * j + 1, 2 * i + 1][: 4 - is_pointed] for i, j in after]
        area = sum(corners[i][1] * corners[j][0] - corners[i][0] * corners[j][1] for i, j in after)
        if abs(area) > 2e-9 and not is_pointed:
            faces.append(list(range(1, 2 * count, 2)))
        # Webots shows a face from one side only: the one from which its corners run anticlockwise.
        for face in faces:
            rows.append(" ".join(str(first + i) for i in face[:: 1 if area >= 0 else -1]) + " -1")
    return _node(
        "IndexedFaceSet",
        _node("coord Coordinate", _block("point [", points, "]")),
        _block("coordIndex [", rows, "]"),
        "convex FALSE",
    )


def _free_wall(wall: FreeWall, index: int) -> str:
    mesh = _mesh([wall.outline], FLOOR_Y_M, FLOOR_Y_M + wall.height, is_pointed=False)
    shape = f"DEF WALL{index} {_shape(WALL_COLOUR, mesh)}"
    return _node(
        "Solid", _children([shape]), f'name "wall{index}"', f"boundingObject USE WALL{index}"
    )
