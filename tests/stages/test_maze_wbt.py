import dataclasses
import math
import random
import re
import warnings

import pytest
from driving import ROOT

from botyard import BotyardError
from botyard.make import make_world
from botyard.stages import read_stage, write_stage
from botyard.stages.kind import StageWarning
from botyard.stages.maze import MAZES, Floor, Obstacle, Shape, Side, Token, parse_maze
from botyard.stages.maze.text import dump_maze
from botyard.stages.maze.vrml import parse_nodes
from botyard.stages.maze.wbt import parse_wbt
from botyard.stages.maze.wbt_writer import dump_wbt

pytestmark = pytest.mark.filterwarnings("error")
REAL = ROOT.parent / "shared" / "data" / "erebus" / "worlds"
SIZE = "width 2 height 1 xScale 0.4 zScale 0.4"
RICH = parse_maze(r"""
    time: 77
    grid: quarters
    areas: 134
    +   +---+---+-H-+---+---+
     /    @   *       x     |
    +   +   +Fv-+   +   +   +
    |                       |
    +---+---+---+---+---+---+
    token: C x=0 z=-0.05 yaw=-1.57 roll=2
    obstacle: box x=0 z=0 width=0.02 depth=0.03 height=0.04 yaw=0.5
    obstacle: cylinder x=0.01 z=0 width=0.02
    obstacle: cone x=0.02 z=0 width=0.02 height=0.05
    obstacle: sphere x=0.03 z=0 width=0.04 height=0.04
    wall: 0,0 0.1,0 0.1,0.01 0.05,0.005 0,0.01 height=0.03
    wall: 0,0 0.1,0.1
""")


def world(extra="", tile="", version="R2023b"):
    """Two tiles on line 2, and then `extra` on line 3."""
    tiles = f"DEF START_TILE worldTile {{ {SIZE} }} halfTile {{ xPos 1 {SIZE} {tile} }}"
    group = f"DEF WALLTILES Group {{ children [ {tiles} ] }}"
    supervisor = "" if "supervisor" in extra else "Robot { supervisor TRUE }"
    return f"#VRML_SIM {version} utf8\n{group} {supervisor}\n{extra}\n"


def solid(geometry, fields=""):
    return f"Solid {{ {fields} children Shape {{ geometry {geometry} }} }}"


def corners(wall):
    return sorted((round(x, 4), round(z, 4)) for x, z in wall.outline)


def test_fields_left_out_take_their_defaults():
    maze = parse_wbt(world("Victim {} HazardMap {}"))
    assert [(t.floor, t.area, t.walls) for t in maze.tiles] == [(5, 1, 0), (Floor.VOID, 1, 0)]
    assert maze.tokens == (Token("H", 0, 0, 0, 10), Token("F", 0, 0, 0, 10))
    assert maze.duration_s == 480


def test_a_tiles_fields_come_in_any_order_among_comments():
    fields = """curve [0 0, 3 0] # topWall 1 }
        room 3 tile2Walls [ 0, 152587890625, 0, 1 ] id "} # ]" leftWall 6 bottomWall TRUE
        tileColor 0.30196 0.10196 .6 trap TRUE hidden linearVelocity_0 0 1e-3 0"""
    tile = parse_wbt(world(tile=fields)).tiles[1]
    assert (tile.walls, tile.floor, tile.area) == (Side.WEST | Side.SOUTH, Floor.HOLE, 3)
    assert tile.quarter_walls == (0, Side.EAST | Side.WEST, 0, 0)
    assert (tile.curves, tile.passage) == ((0, 0, 3, 0), "p")


def test_the_time_limit_is_the_supervisors_first_number():
    supervisor = 'Robot { supervisor TRUE customData "360,bottom" }'
    assert parse_wbt(world(supervisor)).duration_s == 360


def test_a_token_may_be_turned_about_any_axis_and_reused():
    nodes = """DEF V Victim { rotation 0 -2 0 1.57 type "stable" translation -0.1 0 -0.05 }
        Transform { translation 0.02 0 0 children USE V }
        HazardMap { rotation 0.57735 0.57735 0.57735 2.0944 }"""
    first, second, third = parse_wbt(world(nodes)).tokens
    assert first == Token("S", -0.1, -0.05, -1.57)
    assert second.x == pytest.approx(-0.08)
    assert third.yaw == pytest.approx(math.pi / 2, abs=1e-4)
    # Its top, y, goes to z. Seen from the west, that is to the right: a clockwise turn.
    assert third.roll == pytest.approx(-math.pi / 2, abs=1e-4)


def test_obstacles_keep_their_shapes_and_parked_ones_do_not_exist():
    box = solid("Box { size 0.02 0.06 0.04 }", "translation 0.1 0 0.2 rotation 0 1 0 1.089")
    parked = solid("Box { size 0.02 0.06 0.04 }", "translation 0 -400 0")
    ball = solid("Sphere { radius 0.02 }", "translation 0 -0.01 0")
    assert parse_wbt(world(box + parked + ball)).obstacles == (
        Obstacle(Shape.BOX, 0.1, 0.2, 0.02, 0.04, 0.06, 1.089),
        Obstacle(Shape.SPHERE, 0, 0, 0.04, 0.04, 0.04),
    )


def test_a_cylinder_stands_on_y_before_r2022a_and_on_z_after():
    shape = "Cylinder { radius 0.01 height 0.06 }"
    upright = (Obstacle(Shape.CYLINDER, 0, 0, 0.02, 0.02, 0.06),)
    assert parse_wbt(world(solid(shape), version="R2021a")).obstacles == upright
    assert parse_wbt(world(solid(shape, f"rotation 1 0 0 {-math.pi / 2}"))).obstacles == upright
    assert "no upright obstacle" in parse_wbt(world(solid(shape))).missing[0]


def test_a_mesh_of_triangles_becomes_its_outline():
    mesh = """IndexedFaceSet {
        coord Coordinate { point [ 0 0 0, .1 0 0, 0 .2 0, 0 0 .06, .1 0 .06, 0 .2 .06 ] }
        coordIndex [ 0 1 4 -1 0 4 3 -1 1 2 5 -1 1 5 4 -1 2 0 3 -1 2 3 5 -1 3 4 5 ] }"""
    inner = solid(mesh, f"rotation 1 0 0 {-math.pi / 2}")
    (wall,) = parse_wbt(world(f"Solid {{ translation 1 -0.03 0 children {inner} }}")).free_walls
    assert set(corners(wall)) >= {(1, -0.2), (1, 0), (1.1, 0)}
    assert len(wall.outline) <= 4
    assert wall.height == 0.06


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (0, [(-0.1, -0.065), (-0.1, -0.055), (0.1, -0.065), (0.1, -0.055)]),
        (1, [(-0.01, -0.16), (-0.01, 0.04), (0, -0.16), (0, 0.04)]),
    ],
)
def test_an_area_4_proto_is_read_from_beside_the_world(turns, expected, tmp_path):
    for folder in ("protos", "worlds"):
        (tmp_path / folder).mkdir()
    (tmp_path / "protos" / "Area4_1.proto").write_text("""#VRML_SIM R2022b utf8
        PROTO Area4_1 [ field SFInt32 X 1 field SFFloat width 2 field SFFloat height 1 ]
        { Solid { %{ x = { fields.X.value } }% translation %{=x}% -0.03 %{=z}%
            children [ Wall { translation 0 0.03 0 size 0.2 0.06 0.01 } ] } }""")
    (tmp_path / "worlds" / "w.WBT").write_text(world(f"Area4_1 {{ DIR {turns} }}"))
    (wall,) = read_stage(tmp_path / "worlds" / "w.WBT").free_walls
    assert sorted((round(x, 3), round(z, 3)) for x, z in wall.outline) == expected


def test_a_plain_proto_is_expanded_and_one_that_holds_itself_is_refused(tmp_path):
    (tmp_path / "protos").mkdir()
    body = solid("Box { size IS size }", "translation IS place")
    (tmp_path / "protos" / "Crate.proto").write_text(
        f"PROTO Crate [ field SFVec3f size 1 .06 2 field SFVec3f place 0 0 0 ] {{ {body} }}"
    )
    (tmp_path / "protos" / "Loop.proto").write_text("PROTO Loop [] { Loop {} }")
    source = str(tmp_path / "worlds" / "w.wbt")
    crates = parse_wbt(world("Crate { place 3 0 4 }"), source).obstacles
    assert crates == (Obstacle(Shape.BOX, 3, 4, 1, 2),)
    with pytest.raises(BotyardError, match="nested deeper"):
        parse_wbt(world("Loop {}"), source)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("HeatVictim {} HeatVictim {}", r"line 3 \(and 1 more\): HeatVictim is left out"),
        ("Victim { translation 5 0 0 }", "outside the maze"),
        ("Victim { scoreWorth 33.75 }", "rounded down"),
        (solid("Box { size 1 .001 1 }", "translation 0 -0.03 0"), "flat on the floor"),
    ],
)
def test_what_changes_nothing_in_play_is_only_noted(extra, message):
    with pytest.warns(StageWarning, match=message):
        assert not parse_wbt(world(extra)).missing


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("Area4_2 {}", r"Area4_2: .*Area4_2.proto: no such file"),
        ('HazardMap { type "undefined" }', "unknown type 'undefined'"),
        ("Victim { rotation 1 0 0 1 }", "Victim that leans"),
        (solid("ElevationGrid {}"), "ElevationGrid"),
        (solid("Box { size .02 .06 .02 }", "physics Physics {}"), "can be pushed"),
        ("Solid { boundingObject Box {} }", "nothing to see"),
    ],
)
def test_a_world_that_we_cannot_model_is_neither_played_nor_converted(extra, message):
    maze = parse_wbt(world(extra))
    assert re.search(message, MAZES.describe(maze))
    for use in (dump_wbt, dump_maze, lambda stage: make_world("Maze-v0", stage=stage)):
        with pytest.raises(BotyardError, match=f"line 3: we cannot model .*{message}"):
            use(maze)


def nested(depth):
    return "Group { children [ " * depth + "] } " * depth


BOMB = "DEF G0 Group {} " + " ".join(
    f"DEF G{i + 1} Group {{ children [ USE G{i} USE G{i} ] }}" for i in range(40)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html>", "line 1: not a Webots world"),
        ("#VRML_SIM R2023b utf8\nWorldInfo {}", "line 1: not an Erebus world"),
        (world("Group {\nchildren [\nVictim {}"), "line 5: the file ends inside the '[' of line 4"),
        (world('Victim { name "Vic'), "line 3: this string is never closed"),
        (world("DEF X"), "expected a node, not the end of the file"),
        (world("Victim { ]"), "line 3: this ']' has no bracket to match it"),
        (world(nested(65)), "line 3: nested deeper than the limit of 64"),
        (world(BOMB), "line 3: Group: with every USE written out, it is over 50000 nodes"),
        (world("USE NOTHING"), "line 3: USE 'NOTHING' has no DEF before it"),
        (world("Victim { translation 0 0 }"), "line 3: Victim: translation must be 3 numbers"),
        (world("Victim { translation 0 0 1e999 }"), "far too large"),
        (world("Victim { translation 0 0 1.2.3 }"), "line 3: expected a field of Victim"),
        (world('Robot { supervisor TRUE customData "x" }'), "must start with the time limit"),
        (world(tile="xPos 64"), "line 2: halfTile: a tile's column must be a whole number from 0"),
        (world(tile="xPos 0"), "line 2: halfTile: a second tile at xPos 0, zPos 0"),
        (world(tile="xScale 1"), "only 0.4, a 0.12 m tile"),
        (world(tile="curve [ 5 0 0 0 ]"), "a curve must be a whole number from 0 to 4"),
        (world().replace("START_", ""), "line 2: no tile is DEF START_TILE"),
        (world(solid("IndexedFaceSet { coordIndex [ 0 1 2 ] }")), "names point 0 of 0"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_world_is_refused_with_its_line(text, message):
    with pytest.raises(BotyardError, match=re.escape(message)):
        parse_wbt(text)


@pytest.mark.parametrize("season", [25, 26])
def test_a_world_cut_at_any_line_is_refused_unless_it_lacks_only_its_supervisor(season):
    text = dump_wbt(parse_maze(f"rules: {season}\n+-H-+\n|F@ |\n+---+"))
    lines, whole = text.splitlines(), text[: text.index("DEF MAINSUPERVISOR")].strip()
    assert parse_wbt(whole) == parse_wbt(text)
    for cut in {"\n".join(lines[:kept]).strip() for kept in range(len(lines))} - {whole}:
        with pytest.raises(BotyardError, match=r"line \d+"):
            parse_wbt(cut)


@pytest.mark.parametrize("tokens", ["DEF HUMANGROUP Group { children Victim {} }", "Victim {}"])
def test_the_oldest_worlds_have_no_supervisor_and_no_hazards(tokens):
    def oldest(extra):
        return world(extra, version="R2021a").replace("Robot { supervisor TRUE }", "Viewpoint {}")

    maze = parse_wbt(oldest(tokens))
    assert (len(maze.tokens), maze.duration_s) == (1, 480)
    with pytest.raises(BotyardError, match="no HUMANGROUP or supervisor; was it cut short"):
        parse_wbt(oldest(""))


def test_worlds_just_within_the_limits_are_read():
    assert parse_wbt(world(nested(64))).columns == 2
    assert parse_wbt(world(tile="xPos 63").replace("width 2", "width 64")).columns == 64


def test_a_file_holds_at_most_two_million_numbers():
    text = "Coordinate { point [ %s] }"
    assert len(parse_nodes(text % ("1 " * 2_000_000), "w")[0].fields["point"]) == 2_000_000
    with pytest.raises(BotyardError, match="line 1: more than the limit of 2000000 numbers"):
        parse_nodes(text % ("1 " * 2_000_001), "w")


def test_writing_and_reading_back_keeps_everything(tmp_path):
    write_stage(RICH, tmp_path / "rich.wbt")
    back = read_stage(tmp_path / "rich.wbt")
    assert (back.tiles, back.tokens, back.obstacles) == (RICH.tiles, RICH.tokens, RICH.obstacles)
    assert back.duration_s == 77
    assert [(corners(wall), wall.height) for wall in back.free_walls] == [
        (corners(wall), wall.height) for wall in RICH.free_walls
    ]


def test_a_written_world_has_what_the_real_supervisor_looks_up():
    top = {node.label: node for node in parse_nodes(dump_wbt(RICH), "rich")}
    assert top.keys() >= {"Viewpoint", "OBSTACLES", "HUMANGROUP", "HAZARDGROUP", "MAINSUPERVISOR"}
    labels = [node.label for node in top["WALLTILES"].nodes("children")]
    assert labels == ["START_TILE", "TILE", "TILE", ""]  # it allows one last node that is no tile
    assert top["SWAMPBOUNDS"].nodes("children") == []
    for group, name, west in [("START", "start0", -0.24), ("CHECKPOINT", "checkpoint0", -0.12)]:
        (box,) = top[f"{group}BOUNDS"].nodes("children")
        assert {node.label: node.numbers("translation") for node in box.nodes("children")} == {
            f"{name}min": pytest.approx((west, -0.03, -0.12)),
            f"{name}max": pytest.approx((west + 0.12, -0.03, 0)),
        }


def test_a_mutated_world_is_read_or_refused():
    rng, read = random.Random(0), 0
    words = dump_wbt(RICH).replace("\n", " ").replace("utf8", "utf8\n").split(" ")
    words = list(filter(None, words))
    for _ in range(400):
        mutant = words.copy()
        for _ in range(rng.randint(1, 3)):
            other = rng.choice([rng.choice(words), "", "0", "-1", "1e9", "0.5", "IS x", "NULL"])
            mutant[rng.randrange(len(mutant))] = other
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", StageWarning)
            try:
                parse_wbt(" ".join(mutant))
            except BotyardError:
                continue
        read += 1
    assert read > 20


@pytest.mark.skipif(
    not REAL.is_dir(), reason="the competition's worlds are not beside the checkout"
)
@pytest.mark.parametrize("path", sorted(REAL.glob("*.wbt")), ids=lambda path: path.stem)
def test_a_real_world_has_its_official_size_and_survives_writing(path):
    warnings.filterwarnings("ignore", ".*HeatVictim is left out", StageWarning)
    maze, matrix = MAZES.resolve(path), path.with_suffix(".csv").read_text().split()
    assert (len(matrix), matrix[0].count(",")) == (4 * maze.rows + 1, 4 * maze.columns)
    assert len(maze.tokens) == len(re.findall(r"\b(Victim|HazardMap) \{", path.read_text()))
    back = parse_wbt(dump_wbt(dataclasses.replace(maze, missing=())))
    assert (back.tiles, back.tokens, back.obstacles) == (maze.tiles, maze.tokens, maze.obstacles)
    assert list(map(corners, back.free_walls)) == list(map(corners, maze.free_walls))
