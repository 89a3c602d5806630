"""The state of one maze, and the robot's dimensions.

Lengths are metres. x runs east and z south, and y is the height above the floor. Half a tile apart
lie the *nodes*: every tile's centre, corners and the middles of its edges. Walls run between them.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from ...stages.maze.maze import TILE_M, TOKEN_KINDS, VICTIMS, WALL_THICKNESS_M
from ..core.records import Array, Int32, Record, Table

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Float32 = Annotated[np.float32, np.float32]

TICK_MS = 16
TICK_S = TICK_MS / 1000

NODE_M = TILE_M / 2
HALF_WALL_M = WALL_THICKNESS_M / 2
OPENING_M = 0.088  # the side of a hole's opening
PIT_DEPTH_M = 0.048
TOKEN_M = 0.016

RADIUS_M = 0.037
WHEEL_RADIUS_M = 0.02
WHEEL_SPACING_M = 0.052
TOP_WHEEL_SPEED = 6.28  # rad/s

NONE = -1
NORTH, EAST, SOUTH, WEST = range(4)
ROW_STEP = np.array([-1, 0, 1, 0])  # by direction
COLUMN_STEP = np.array([0, 1, 0, -1])
#: Quarter turns to the right, in the order that searches try them: ahead, right, left and back.
SEARCH_TURNS = np.array([0, 1, 3, 2])

KINDS = len(TOKEN_KINDS)
FIRST_HAZARD = len(VICTIMS)
LETTERS = np.array([ord(letter) for letter in TOKEN_KINDS])  # by kind

DISTANCE_SENSORS = 8
PACKET_RAYS = 72  # the usual 64 beams and the distance sensors
PATCH = 9  # nodes across the part of its map that the robot observes
CHANNELS = ("blocked", "unseen", "visits", "ground")  # of each node in the patch
DEPTH = len(CHANNELS)
MOST_PARTS = 16  # that stick out of a controller's robot
LOG_ENTRIES = 8  # more than one tick can add

PerRay = Annotated[Array, (np.float32, PACKET_RAYS)]


class ShapeKind(IntEnum):
    WALL = 0  # a box along the axes
    BOX = 1  # a box at any angle
    DISC = 2
    CURVE = 3  # a quarter of a ring


class Surface(IntEnum):
    NOTHING = 0
    WALL = 1
    OBSTACLE = 2
    FLOOR = 3
    RIM = 4  # of a hole, and the sides of its pit
    PIT = 5  # its bottom


class Message(IntEnum):
    NONE = 0
    REPORT = 1
    EXIT = 2
    LACK_OF_PROGRESS = 3
    GAME_INFORMATION = 4


class Event(IntEnum):
    """What the referee writes in its log."""

    CHECKPOINT = 0
    SWAMP_ENTERED = 1
    SWAMP_LEFT = 2
    RIGHT_TYPE = 3
    IDENTIFIED = 4
    MISIDENTIFIED = 5
    REPORT_IGNORED = 6
    RESTART_ASKED = 7
    STALLED = 8
    FELL = 9
    GAME_INFORMATION = 10
    MAP_SCORED = 11
    MAP_MISSING = 12
    MAP_REPEATED = 13
    MAP_WITHOUT_START = 14
    EXIT_BONUS = 15
    EXITED = 16
    TIME_UP = 17
    MAP_BONUS = 18
    BATTERY_REPLACED = 19
    BATTERY_EMPTY = 20


class Rules(Record):
    """The options, as kernels read them."""

    rows: int
    columns: int
    west: float  # the x of the grid's edge
    north: float
    lowest: float  # of all shapes
    tallest: float
    duration_s: int

    smooths_textures: bool  # from here to `swamp_drain`, as the `Season` says
    has_targets: bool
    maps_obstacles: bool
    reach_m: float
    swamp_clock: int
    swamp_clock_most: int
    map_factor: float
    battery_drain: float
    swamp_drain: float
    skips_area_4: bool  # when a map is scored, as Erebus 23 did

    limits: Annotated[Array, (np.float64, (36, 5))]  # scratch; these four are for a controller
    part_count: int
    parts: Annotated[Array, (np.float64, (MOST_PARTS, 3))]  # balls: ahead, left and radius
    overhang: float  # how far they reach past the disc

    is_generated: bool
    has_curves: bool
    has_floating_walls: bool
    areas: int
    tokens: int
    checkpoints: int
    swamps: int
    holes: int
    obstacles: int
    fakes: int
    contacts: int
    islands: int

    is_on_grid: bool
    is_raw: bool
    points_per_node: float
    beams: int
    lidar_range: float  # beyond the reach of every other sensor
    min_token_range: float
    whole_seconds: bool
    camera_width: int
    camera_height: int


class Level(Record):
    """This maze's start, and how many things it holds. The tables may have room for more."""

    tokens: int
    signs: int  # the tokens, and after them the fakes
    obstacles: int  # they come first among the shapes, with the pieces of free walls
    shapes: int
    start: int  # a tile
    best_score: float


class Tile(Record):
    """Tiles are stored row by row. A set of sides has a bit for each direction."""

    walls: Int16
    quarter_walls: Annotated[Array, (np.int16, 4)]
    curves: Annotated[Array, (np.int16, 4)]
    floor: Int16
    area: Int16
    passage: Int16  # its letter, or 0
    colour: Annotated[Array, (np.float64, 3)]
    in_file: Int16  # the tile that stands at this place in the file's order
    sealed: Int16  # the sides that walls close from end to end
    has_obstacle: bool  # whose centre is on it
    is_checkpoint: bool  # to the referee, even if it is a hole
    first_token: Int32
    first_bin: int  # bins[first_bin:end_bin] are the shapes on or near it
    end_on_tile: Int32  # those on it come first
    end_bin: Int32


#: A ray rules out this many consecutive shapes at once, if it passes wide of them all.
GROUP = 6


class Shape(Record):
    """An outline on the floor, raised to a height."""

    x: float  # the centre
    z: float
    half_width: float  # or the radius
    half_depth: float
    axis_x: float  # a box's width lies along this; a curve is in the quadrant with these signs
    axis_z: float
    height: float
    surface: Int32
    kind: Int32
    group_radius: Float32  # round the centre, holding the `GROUP` shapes from this on; or 0
    colour: Annotated[Array, (np.float32, 3)]  # of an obstacle


class Token(Record):
    x: float
    z: float
    facing_x: float
    facing_z: float
    roll_cos: float  # of its turn anticlockwise, as seen from in front
    roll_sin: float
    kind: Int32
    rings: int  # a digit in base 5 for each, with the outermost lowest; or NONE
    worth: Int32
    area: Int32
    next: Int32  # on the same tile


class Sighting(Record):
    """Whether a token has been seen, and whether it has been reported."""

    reported: int  # the letter that identified it, or 0
    is_seen: bool  # now or earlier
    is_in_view: bool
    distance: float  # from the robot, while it is near


class Robot(Record):
    """The robot's pose and motion."""

    x: float
    z: float
    ahead_x: float  # a unit vector
    ahead_z: float
    speed_x: float  # over the last tick, in m/s
    speed_z: float
    turn_rate: float  # to the left, in rad/s
    stride: float  # the chord of the arc that the wheels drive in a tick
    half_turn_cos: float  # of half a tick's turn
    half_turn_sin: float
    effort: float  # the sum of all the wheels' speeds, in rad/s, whichever way they turn
    slack: float  # how far it can surely go without touching anything
    is_blocked: bool  # something has been in its way since this was last cleared


class Packet(Record):
    """A message from the robot to the referee. Only a report uses the other fields."""

    message: int
    x_cm: int
    z_cm: int
    letter: int


class LogEntry(Record):
    event: int
    game_ticks: int
    points: float
    score: float  # afterwards


class Referee(Record):
    """The clocks, the score, and all else that the referee keeps track of."""

    packet: Packet  # for the next tick
    ticks: int  # of simulation time
    game_ticks: int  # of the game clock
    clock_rate: int  # what the next tick adds to it
    stopped_ticks: int
    battery: float  # a percentage
    swamp: int  # the tile, if it is in one
    score: float
    restart: int  # a tile
    restarts: int
    identified: int
    map_correctness: float
    map_factor: float
    entries: int  # ever written; the log keeps the last few
    is_in_swamp: bool
    has_scored_map: bool
    has_exit_bonus: bool
    is_over: bool


class Order(Record):
    """An action, waiting for its step."""

    left: float  # a share of the top speed
    right: float
    ticks: int
    command: int
    speed: float  # ahead, in m/s: a controller's match gives this and the next, not the wheels
    turn_rate: float  # to the left, in rad/s
    has_restarted: bool  # during the step


class Mounts(Record):
    """Where the rays of a `RayPacket` start on the robot, and their directions."""

    from_ahead: PerRay
    from_left: PerRay
    ahead: PerRay
    left: PerRay


class RayPacket(Record):
    """Level rays, side by side so that a loop over them fills the processor's vector registers."""

    x: PerRay  # from the robot's centre
    z: PerRay
    dx: PerRay
    dz: PerRay
    per_dx: PerRay
    per_dz: PerRay
    distance: PerRay


class Outline(Record):
    """A copy of a shape nearby. A large maze's own are scattered over too much memory."""

    x: Float32  # from where the robot was when it was listed
    z: Float32
    half_width: Float32
    half_depth: Float32
    axis_x: Float32
    axis_z: Float32
    kind: Int32


class Senses(Record):
    """The distance sensors' readings, and the sizes of the lists of things nearby."""

    infrared: Annotated[Array, (np.float64, DISTANCE_SENSORS)]
    first_tile: int  # the corners of the tiles for which the things nearby were listed
    last_tile: int
    listed_x: float  # where the robot was then
    listed_z: float
    near_walls: int  # how many; they come first among the shapes
    near_shapes: int
    near_tokens: int


class MapNode(Record):
    """One node of the robot's own map."""

    sight: Int8  # a `robot_map.Sight`
    new_sight: Int8  # what the latest scan will raise it to
    is_blocked: bool  # the robot does not fit here, or would be on a hole's tile
    ground: Int8  # a `robot_map.Ground`
    visits: Int8
    first_step: Int8  # during a search: the direction in which the way here begins
    steps_away: Int16  # during a search: the length of that way
    steps_home: Int16
    exits: Int16  # the set of sides on which nothing stands halfway to the next node
    scanned: Int16  # the set of eighths of a turn that the robot has faced here
    channels: Annotated[Array, (np.int8, DEPTH)]  # how it looks in the patch, in 64ths


class PlanNode(Record):
    """One node of the plan on which the generator draws a maze."""

    arms: Int16  # the set of sides on which a straight wall leaves it
    is_wall: bool
    is_floating: bool  # its wall is not joined to the outer wall
    is_closed: bool  # by a hole or an obstacle
    is_reserved: bool  # it must stay free
    has_token: bool  # or is too near one for another


class Navigation(Record):
    """Where the robot is on its own map, and what it reads there."""

    row: int  # of the nearest node
    column: int
    facing: int  # the nearest direction
    restart: int  # the referee's, when the map was last brought up to date
    viewed: int  # nodes
    is_way_ahead_open: bool
    way_home: int  # a direction, or NONE
    steps_home: int
    way_to_unseen: int
    steps_to_unseen: int
    patch: Annotated[Array, (np.int8, PATCH * PATCH * DEPTH)]  # the nodes' channels, row by row


class Scenery(NamedTuple):
    """The part of a game that bodies and rays meet."""

    rules: Rules
    tiles: Table[Tile]
    shapes: Table[Shape]
    bins: Array


class Game(NamedTuple):
    """One row of a batch. On a stage, all rows share the first seven."""

    rules: Rules
    level: Level
    tiles: Table[Tile]
    shapes: Table[Shape]
    bins: Array
    tokens: Table[Token]
    pictures: Array  # of the tokens; always shared

    robot: Robot
    referee: Referee
    log: Table[LogEntry]  # entry n is at n % LOG_ENTRIES
    sightings: Table[Sighting]  # one for each token
    entered: Array  # tile -> how often the robot has come into its checkpoint or swamp
    matrices: Array  # scratch: the answer, and the robot's own submission

    order: Order
    senses: Senses
    mounts: Table[Mounts]
    lidar: Table[RayPacket]
    near_tiles: Array  # those that may be visible from the robot's
    near_shapes: Array  # scratch
    outlines: Table[Outline]
    is_near: Array  # scratch: tile, or shape -> whether it is listed
    near_tokens: Array  # nearest first
    navigation: Navigation
    robot_map: Table[MapNode]  # (row, column), with a margin all round
    plan: Table[PlanNode]  # scratch for the generator: (row, column)
    seen_nodes: Array  # scratch: a queue of the nodes that the latest scan adds to the map
    queue: Array  # scratch for searches
