"""Gathering what affects play from a world's tree of nodes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import BotyardError
from ..files import MAX_DEPTH, read_text
from . import solids
from .maze import FLOOR_Y_M, OBSTACLE_COLOUR, WALL_HEIGHT_M, FreeWall, Obstacle, tile_centre
from .solids import Array
from .vrml import Alias, Node, Proto, parse_proto

TILES = ("worldTile", "halfTile")
TOKENS = ("Victim", "HazardMap", "CognitiveTarget", "Fake")
GROUPS = ("Group", "Transform", "Pose", "Solid")
SCENERY = re.compile(r"WorldInfo|Viewpoint|Fog|\w*Background\w*|(Directional|Point|Spot)Light")
#: USE and protos can make a short file stand for a vast world, so the walk counts its work.
MAX_WORK = 3_000_000
NODE_WORK = 30
#: A robot drives over anything lower than this.
LOWEST_M = 0.002
#: Old editors leave unused obstacles far below this.
PARKED_Y_M = -1.0


class Context(NamedTuple):
    """What a node takes from those above it."""

    frame: Array
    depth: int = 0
    #: Whether a box here is a wall, and not an obstacle.
    walled: bool = False
    #: The (x, z) of the child of OBSTACLES that it is part of.
    obstacle: tuple[float, float] | None = None
    #: The fields of the proto that it is part of.
    arguments: dict[str, list[Any]] | None = None


class Scene:
    def __init__(self, protos: Path, version: str) -> None:
        self.folder = protos
        # Webots R2022a stood its cylinders on z in place of y.
        self.axis = 2 if version >= "R2022a" else 1
        self.protos: dict[str, Proto | str] = {}
        self.work = 0
        self.tiles: list[Node] = []
        self.tokens: list[tuple[Node, Array]] = []
        self.obstacles: list[Obstacle] = []
        self.free_walls: list[FreeWall] = []
        self.supervisors: list[Node] = []
        #: The names that groups are given with DEF.
        self.labels: set[str] = set()
        #: By message, the nodes that it is about. A note changes nothing in play, and a loss would.
        self.notes: dict[str, list[Node]] = {}
        self.losses: dict[str, list[Node]] = {}

    def note(self, node: Node, message: str) -> None:
        self.notes.setdefault(message, []).append(node)

    def lose(self, node: Node, message: str) -> None:
        self.losses.setdefault(message, []).append(node)

    def add(self, node: Node, above: Context) -> None:
        self._spend(node, NODE_WORK)
        if above.depth >= MAX_DEPTH:
            raise node.fault(f"nested deeper than the limit of {MAX_DEPTH}")
        node = self._filled(node, above)
        if node.kind in TILES:
            if not np.array_equal(above.frame, np.eye(4)):
                raise node.fault("a group moves this tile; only xPos and zPos may place it")
            self.tiles.append(node)
        elif node.kind in TOKENS:
            self.tokens.append((node, above.frame @ solids.frame_of(node)))
        elif node.kind in GROUPS:
            self._add_group(node, above)
        elif node.kind == "Shape":
            for geometry in node.nodes("geometry"):
                self._add_geometry(self._filled(geometry, above), above, node)
        elif node.kind == "Wall":
            self._add_wall(node, above)
        elif node.kind == "Robot" and (node.flag("supervisor") or node.label == "MAINSUPERVISOR"):
            self.supervisors.append(node)
        elif node.kind == "HeatVictim":
            self.note(node, "HeatVictim is left out: no robot has had a heat sensor since 2021")
        elif node.kind == "Robot":
            self.lose(node, "we cannot model a second Robot")
        elif not SCENERY.fullmatch(node.kind) and node.label != "ROBOT0":
            self._add_proto(node, above)

    def _spend(self, node: Node, work: int) -> None:
        self.work += work + len(node.fields)
        if self.work > MAX_WORK:
            raise node.fault("with every USE written out, the world is too large to read")

    def _filled(self, node: Node, above: Context) -> Node:
        """Replace each `IS` with the proto's field."""
        if above.arguments is None:
            return node
        fields = {
            name: above.arguments.get(values[0].name, [])
            if values and isinstance(values[0], Alias)
            else values
            for name, values in node.fields.items()
        }
        return Node(node.kind, node.where, node.label, fields)

    def _add_group(self, node: Node, above: Context) -> None:
        walled = above.walled or node.label == "WALLTILES" or node.text("name") == "Area4"
        frame = above.frame @ solids.frame_of(node)
        if not np.abs(frame).max() < 1e12:
            raise node.fault("its scale or translation is far too large")
        if node.fields.get("boundingObject") and not node.nodes("children"):
            self.lose(node, "we cannot model a Solid that has nothing to see")
        if node.fields.get("physics") and frame[1, 3] > PARKED_Y_M:
            self.lose(node, "we cannot model a Solid that has physics, and so can be pushed")
        self.labels.add(node.label)
        inside = above._replace(frame=frame, depth=above.depth + 1, walled=walled)
        for child in node.nodes("children"):
            if node.label == "OBSTACLES":
                x, _, z = (frame @ solids.frame_of(self._filled(child, above)))[:3, 3].tolist()
                inside = inside._replace(obstacle=(x, z))
            self.add(child, inside)

    def _add_wall(self, node: Node, above: Context) -> None:
        """Add Webots' own Wall, which is a box that stands on its origin."""
        size = np.array(node.numbers("size", (0.2, 1, 2.4) if self.axis == 2 else (1, 2.4, 0.2)))
        lift = solids.frame_at((np.eye(3)[self.axis] * size / 2).tolist())
        corners = solids.placed(
            solids.BOX_CORNERS * size, above.frame @ solids.frame_of(node) @ lift
        )
        if self._in_the_way(node, corners):
            self._add_outlines(node, corners, solids.BOX_FACES)

    def _add_geometry(self, node: Node, above: Context, shape: Node) -> None:
        if node.kind == "IndexedFaceSet":
            points, faces = solids.mesh_of(node)
            self._spend(node, len(points) + sum(map(len, faces)))
            points = solids.placed(points, above.frame)
            if not faces or not self._in_the_way(node, points):
                return
            if above.obstacle is None:
                self._add_outlines(node, points, faces)
                return
            with node.blamed():
                obstacle, exact = solids.mesh_obstacle(points, faces, *above.obstacle)
            self._add_obstacle(node, obstacle, exact, self._colour(shape, above))
            return
        if node.kind not in solids.PRIMITIVES:
            self.lose(node, f"we cannot model the geometry {node.kind}")
            return
        size = solids.size_of(node, self.axis, 1.0 if self.axis == 2 else 0.05)
        corners = solids.placed(solids.BOX_CORNERS * size, above.frame)
        if not self._in_the_way(node, corners):
            return
        if node.kind == "Box" and above.walled:
            self._add_outlines(node, corners, solids.BOX_FACES)
            return
        with node.blamed():
            obstacle, exact = solids.obstacle_of(node.kind, size, above.frame, self.axis)
        self._add_obstacle(node, obstacle, exact, self._colour(shape, above))

    def _add_obstacle(self, node: Node, obstacle: Obstacle, exact: bool, colour: Any) -> None:
        with node.blamed():
            self.obstacles.append(replace(obstacle, colour=colour))
        if not exact:
            self.lose(node, f"we cannot model this {node.kind}, which is no upright obstacle")

    def _colour(self, shape: Node, above: Context) -> tuple[float, ...]:
        for look in (self._filled(each, above) for each in shape.nodes("appearance")):
            for material in look.nodes("material"):
                return self._filled(material, above).numbers("diffuseColor", (0.8, 0.8, 0.8))
            return look.numbers("baseColor", OBSTACLE_COLOUR)
        return OBSTACLE_COLOUR

    def _in_the_way(self, node: Node, points: Array) -> bool:
        low, high = points[:, 1].min() - FLOOR_Y_M, points[:, 1].max() - FLOOR_Y_M
        if 0 <= high < LOWEST_M or low >= WALL_HEIGHT_M:
            self.note(node, f"{node.kind} is left out: it is flat on the floor or above the walls")
        return bool(high >= LOWEST_M and low < WALL_HEIGHT_M)

    def _add_outlines(self, node: Node, points: Array, faces: Any) -> None:
        height = round(float(points[:, 1].max()) - FLOOR_Y_M, solids.DECIMALS)
        with node.blamed():
            walls = [FreeWall(outline, height) for outline in solids.outlines_of(points, faces)]
        if not walls:
            self.lose(node, f"we cannot model this {node.kind}, which has no upright faces")
        self.free_walls += walls

    def _add_proto(self, node: Node, above: Context) -> None:
        proto = self._proto(node.kind)
        is_area = re.fullmatch(r"Area4(_\d+)?", node.kind)
        if isinstance(proto, str) or (proto.scripted and not is_area):
            cause = proto if isinstance(proto, str) else "its proto is a script"
            self.lose(node, f"we cannot model {node.kind}: {cause}")
            return
        arguments = {**proto.defaults, **node.fields}
        inside = above._replace(depth=above.depth + 1, arguments=arguments)
        body = proto.body
        if is_area:  # its script does nothing but place it
            frame = above.frame @ _area_frame(Node(node.kind, node.where, fields=arguments))
            inside = inside._replace(frame=frame, walled=True)
            body = Node("Group", body.where, fields={"children": body.fields.get("children", [])})
        self.add(body, inside)

    def _proto(self, kind: str) -> Proto | str:
        """Load a proto from beside the world, or say why that is not possible."""
        if kind not in self.protos:
            path = self.folder / f"{kind}.proto"
            try:
                self.protos[kind] = parse_proto(read_text(path), str(path))
            except BotyardError as error:
                self.protos[kind] = str(error)
        return self.protos[kind]


def _area_frame(node: Node) -> Array:
    turns = node.whole("DIR")
    x, z = tile_centre(*(node.number(name) for name in ("Y", "X", "height", "width")))
    place = (x, FLOOR_Y_M, z - 0.005 * (turns == 0))
    return solids.frame_at(place, solids.rotation((0, 1, 0), -1.57 * turns))
