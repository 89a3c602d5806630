"""An Erebus controller for the default robot: it explores, reports, sends its map and exits.

    botyard erebus run examples/erebus_explorer.py --world three-areas

It uses only Webots' API and the referee's packets. It drives between nodes half a tile apart, and
keeps its map in cells a quarter of a tile apart, as the answer matrix has them. Both are counted
(east, south) from the centre of the start tile.
"""

import colorsys
import math
import struct
from collections import deque
from dataclasses import dataclass

from controller import Robot

STEP_MS = 32
TOP_SPEED = 6.28
TILE, NODE, CELL = 0.12, 0.06, 0.03
WHEEL_RADIUS, HALF_AXLE = 0.02, 0.026
#: An infra-red sensor reads a wall's distance divided by this.
WALL_REFLECTION = 0.36
#: Each sensor's place to the right and ahead, and its bearing in degrees to the right.
DISTANCE_SENSORS = {
    "ps0": (0.0094, 0.037, 14),
    "ps1": (0.025, 0.0255, 44),
    "ps2": (0.035, 0.0104, 89),
    "ps3": (0.0254, -0.0283, 149),
    "ps4": (-0.025, -0.029, -151),
    "ps5": (-0.035, 0.0094, -91),
    "ps6": (-0.025, 0.0248, -46),
    "ps7": (-0.0106, 0.037, -16),
}
CAMERAS = {
    "camera_left": (-0.01, 0.033, -30),
    "camera_centre": (0.0, 0.035, 0),
    "camera_right": (0.01, 0.033, 30),
}
WIDTH, HEIGHT = 64, 40
FOCAL_LENGTH = WIDTH / 2 / math.tan(0.5)  # in pixels
TOKEN_SIZE = 0.016
PASSAGE_HUES = {"r": 0, "o": 38, "y": 60, "g": 120, "b": 240, "p": 268}


def paint_of(blue, green, red):
    """The colour of a token's pixel, or None for a wall, an obstacle or the sky."""
    if red > 150 and blue < 0.6 * red:
        return "yellow" if green > 0.6 * red else "red"
    if min(red, green, blue) > 170:
        return "white"
    return "black" if max(red, green, blue) < 25 else None


def floor_of(blue, green, red):
    """The answer matrix's sign for what the colour sensor sees."""
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if saturation < 0.05:
        return "2" if value < 150 else "0"
    if saturation < 0.55:
        return "3" if red > blue else "4"
    return min(
        PASSAGE_HUES, key=lambda sign: -math.cos(hue * math.tau - math.radians(PASSAGE_HUES[sign]))
    )


def kind_of(columns):
    """Tell a token by its paints, which come column by column."""
    paints = [paint for column in columns for paint in column]
    if "yellow" in paints or "red" in paints:
        return "O" if "yellow" in paints else "F"
    painted = len(paints) - paints.count(None)
    if painted < 0.7 * len(paints):  # a diamond
        return "C" if paints.count("black") > 0.25 * painted else "P"
    middle = [paint for paint in columns[len(columns) // 2] if paint]
    third = len(middle) // 3
    if "black" in middle[:third]:
        return "S"
    return "U" if "black" in middle[-third:] else "H"


@dataclass
class Token:
    place: tuple[float, float]
    kind: str
    pixels: int
    seen_from: tuple[float, float]
    is_reported: bool = False


class Explorer(Robot):
    def __init__(self):
        super().__init__()
        self.wheels = [self.getDevice(f"wheel{number} motor") for number in (1, 2)]
        for wheel in self.wheels:
            wheel.setPosition(math.inf)
        for name in (*DISTANCE_SENSORS, *CAMERAS, "colour_sensor", "gps", "gyro", "receiver"):
            self.getDevice(name).enable(STEP_MS)
        self.heading = 0.0  # to the left of north
        self.seconds_left = math.inf
        self.node, self.visited, self.blocked = (0, 0), {(0, 0)}, set()
        self.closed, self.walls, self.floors, self.tokens = set(), set(), {}, []
        self.origin = self.place = (0.0, 0.0)
        self.drive(0, 0)
        self.origin = self.place
        self.drive(0.1, 0)  # only moving shows which way the robot faces
        self.heading = math.atan2(-self.place[0], -self.place[1])

    def send(self, packet):
        self.getDevice("emitter").send(packet)

    def drive(self, speed, turn):
        """One step, at a speed in m/s and a turn to the left in rad/s."""
        speeds = [(speed + side * turn * HALF_AXLE) / WHEEL_RADIUS for side in (-1, 1)]
        excess = max(1, *(abs(each) / (TOP_SPEED - 1e-9) for each in speeds))
        for wheel, each in zip(self.wheels, speeds):
            wheel.setVelocity(each / excess)
        if self.step(STEP_MS) == -1:
            raise SystemExit
        x, _, z = self.getDevice("gps").getValues()
        self.place = x - self.origin[0], z - self.origin[1]
        self.heading += self.getDevice("gyro").getValues()[1] * STEP_MS / 1000
        receiver = self.getDevice("receiver")
        while receiver.getQueueLength():
            packet = receiver.getBytes()
            receiver.nextPacket()
            if packet == b"L":  # the referee has put the robot back, facing north
                self.heading, self.node = 0.0, nearest(self.place, NODE)
            else:
                self.seconds_left = struct.unpack("c f i i", packet)[2]

    def spot(self, mount, distance, aside=0.0):
        """The place at some distance from a sensor, along its axis and to the right of that."""
        right, ahead, degrees = mount
        x, z = self.place
        for yaw, across, along in (
            (self.heading, right, ahead),
            (self.heading - math.radians(degrees), aside, distance),
        ):
            x += across * math.cos(yaw) - along * math.sin(yaw)
            z -= across * math.sin(yaw) + along * math.cos(yaw)
        return x, z

    def feel(self):
        for name, mount in DISTANCE_SENSORS.items():
            distance = self.getDevice(name).getValue() * WALL_REFLECTION
            hit = self.spot(mount, distance)
            cell, node = nearest(hit, CELL), nearest(hit, NODE)
            off_line = min(abs(hit[axis] - node[axis] * NODE) for axis in (0, 1))
            if distance < 0.15 and off_line < 0.01:
                self.walls.add(cell)
            if distance < 0.06 and math.dist(hit, (node[0] * NODE, node[1] * NODE)) < 0.03:
                self.blocked.add(node)
        below = self.spot((0.0, 0.03, 0), 0.0)
        tile = nearest(below, TILE)
        if all(abs(below[axis] - tile[axis] * TILE) < 0.055 for axis in (0, 1)):
            self.floors[tile] = floor_of(*self.getDevice("colour_sensor").getImage()[:3])
            if self.floors[tile] == "2":
                self.blocked.add((2 * tile[0], 2 * tile[1]))

    def look(self):
        for name, mount in CAMERAS.items():
            image = self.getDevice(name).getImage()

            def paint(x, y, image=image):
                start = 4 * (y * WIDTH + x)
                return paint_of(*image[start : start + 3])

            # Tokens hang at the cameras' height, so the middle row crosses every one.
            found = [x for x in range(WIDTH) if paint(x, HEIGHT // 2 - 1)]
            if not found or found[0] == 0 or found[-1] == WIDTH - 1:
                continue
            columns = [[paint(x, y) for y in range(HEIGHT)] for x in range(found[0], found[-1] + 1)]
            rows = rows_of_token(columns)
            if 8 <= len(rows) < HEIGHT - 4 and 0.4 < len(columns) / len(rows) < 1.3:
                depth = TOKEN_SIZE * FOCAL_LENGTH / len(rows)
                aside = depth * ((found[0] + found[-1] + 1) / 2 - WIDTH / 2) / FOCAL_LENGTH
                kind = kind_of([column[rows.start : rows.stop] for column in columns])
                self.remember(Token(self.spot(mount, depth, aside), kind, len(columns), self.place))

    def remember(self, token):
        """Of several sightings of one token, the largest is believed."""
        for index, known in enumerate(self.tokens):
            if math.dist(known.place, token.place) < 0.035:
                if token.pixels > known.pixels and not known.is_reported:
                    self.tokens[index] = token
                return
        self.tokens.append(token)

    def report(self):
        for token in self.tokens:
            is_near = math.dist(token.place, self.place) < 0.075
            if is_near and not token.is_reported and math.dist(token.seen_from, self.place) < 0.1:
                token.is_reported = True
                for _ in range(1100 // STEP_MS):  # the referee wants a full second of standing
                    self.drive(0, 0)
                x, z = (round(100 * (at + zero)) for at, zero in zip(token.place, self.origin))
                self.send(struct.pack("i i c", x, z, token.kind.encode()))
                self.drive(0, 0)

    def go(self, node):
        """Drive to a node, unless it turns out that something is in the way."""
        start, goal = self.node, (node[0] * NODE, node[1] * NODE)
        for step in range(2000 // STEP_MS):
            east, south = goal[0] - self.place[0], goal[1] - self.place[1]
            error = math.remainder(math.atan2(-east, -south) - self.heading, math.tau)
            distance = math.hypot(east, south)
            if distance < 0.003:
                self.node = node
                return True
            if self.node != start or node in self.blocked - self.visited:
                return False
            speed = min(0.125, distance * 1000 / STEP_MS) if abs(error) < 0.1 else 0.0
            self.drive(speed, error * 1000 / STEP_MS)
            self.feel()
            if step % 2:
                self.look()
                self.report()
        self.closed |= {(start, node), (node, start)}
        return False

    def route(self, is_goal):
        """The nodes on the shortest way to the nearest goal. Straight ahead is tried first."""
        east, south = round(-math.sin(self.heading)), round(-math.cos(self.heading))
        steps = sorted([(0, -1), (1, 0), (0, 1), (-1, 0)], key=lambda step: step != (east, south))
        routes, queue = {self.node: []}, deque([self.node])
        while queue:
            here = queue.popleft()
            if is_goal(here):
                return routes[here]
            for there in ((here[0] + x, here[1] + z) for x, z in steps):
                is_open = there in self.visited or there not in self.blocked
                if is_open and there not in routes and (here, there) not in self.closed:
                    routes[there] = [*routes[here], there]
                    queue.append(there)
        return None

    def follow(self, route):
        before = self.node
        if self.go(route[0]):
            self.visited.add(self.node)
        elif self.node == before:
            self.go(before)

    def matrix(self):
        signs = dict.fromkeys(self.walls, "1")
        for (x, z), sign in (self.floors | {(0, 0): "5"}).items():
            signs |= {(4 * x + i, 4 * z + j): sign for i in (-1, 1) for j in (-1, 1)}
        signs |= {nearest(token.place, CELL): token.kind for token in self.tokens}
        xs, zs = (range(min(axis), max(axis) + 1) for axis in zip(*signs))
        return [[signs.get((x, z), "0") for x in xs] for z in zs]

    def play(self):
        while route := self.route(lambda node: node not in self.visited):
            self.send(b"G")
            way_home = self.route(lambda node: node == (0, 0)) or []
            if self.seconds_left < 20 + 1.5 * len(way_home):
                break
            self.follow(route)
        rows = self.matrix()
        cells = ",".join(sign for row in rows for sign in row)
        self.send(struct.pack("2i", len(rows), len(rows[0])) + cells.encode())
        self.send(b"M")
        while route := self.route(lambda node: node == (0, 0)):
            self.follow(route)
        self.send(b"E")


def nearest(place, spacing):
    return round(place[0] / spacing), round(place[1] / spacing)


def rows_of_token(columns):
    """Outwards from the middle row until the paint stops, since the floor counts as white."""
    top = bottom = HEIGHT // 2 - 1
    while top > 0 and any(column[top - 1] for column in columns):
        top -= 1
    while bottom < HEIGHT - 1 and any(column[bottom + 1] for column in columns):
        bottom += 1
    return range(top, bottom + 1)


Explorer().play()
