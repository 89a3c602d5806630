"""An Erebus controller for the default robot: it explores, reports, sends its map and exits.

    botyard erebus run examples/erebus_explorer.py --world generated:1 --rules 27

It plays Erebus 25, 26 and 27 with only Webots' API and the referee's packets. It drives between
nodes half a tile apart, and keeps its map in cells a quarter of a tile apart, as the answer matrix
has them. Both are counted (east, south) from the centre of the start tile.
"""

import functools
import math
import struct
from collections import Counter, deque
from dataclasses import dataclass, field

from controller import Robot

STEP_MS, TICK_MS = 32, 16
TOP_SPEED = 6.28
TILE, NODE, CELL = 0.12, 0.06, 0.03
WHEEL_RADIUS, HALF_AXLE = 0.02, 0.028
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
HORIZON, QUARTER = HEIGHT // 2, math.pi / 2
PLATE, TARGET_RADIUS = 0.016, 0.02
#: What the colour sensor reads, as red, green and blue, by the answer matrix's sign.
FLOORS = {"0": (252, 252, 252), "2": (60, 60, 60), "3": (245, 222, 142), "4": (254, 254, 254)}
FLOORS |= {"b": (91, 91, 255), "p": (193, 91, 251), "r": (255, 91, 91), "g": (48, 255, 48)}
FLOORS |= {"o": (255, 251, 91), "y": (255, 255, 91), "k": (0, 252, 252)}
BATTERY_PER_NODE = 1.0  # percent, with its share of turning
#: The victims H, S and U of 25, then of 26 and of 27. They span 86% of their plate.
SIGNS = """
.+#....#+. ...+##+... .+#....#+. ....##.... +#..##..#+ ...+##+... ...+##+... ...+##+... ...+##+...
.+#....#+. ..######.. .+#....#+. ....##.... .#..++..#. .+#+..+#+. .+#....#+. .+#....#+. .+#....#+.
.+#....#+. .+#+..+#+. .+#....#+. .+#+##+#+. .#..++..#. .#+....+#. .#......#. .#......#. .#......#.
.+#....#+. .+#+...... .+#....#+. +#..++..#+ .#..++..#. +#......#+ +..#..#..+ +..#..#..+ +..#..#..+
.+######+. ..#####... .+#....#+. #+..++..+# .++.++.++. +#......#+ #..+..+..# #..+..+..# #..+..+..#
.+######+. ...++###.. .+#....#+. #+..++..+# ..#++++#.. +#......#+ #........# #........# #........#
.+#....#+. ..+....#+. .+#....#+. +#..++..#+ ...+##+... .#+....+#. +..####..+ +..++++..+ +.++..++.+
.+#....#+. .+#+..+#+. .+#+..+#+. .+#+##+#+. ....++.... ..++..++.. .#......#. .#......#. .#.+##+.#.
.+#....#+. ..######.. ..######.. ....##.... ....++.... +++#..#+++ .+#....#+. .+#....#+. .+#....#+.
.+#....#+. ...+##+... ...+##+... ...+##+... ...+##+... ####..#### ...+##+... ...+##+... ...+##+...
"""


@functools.cache
def paint_of(pixel):
    """K, R, Y, G, B or W; k, w or r for a blend; and "" for a wall, the floor or the sky."""
    blue, green, red = pixel.to_bytes(4, "little")[:3]
    if max(red, green, blue) - min(red, green, blue) < 6:
        return "K" if red < 5 else "k" if red < 150 else "W" if red > 199 else "w" * (red != 192)
    if red > blue:
        return "r" if blue > 100 or red < 185 else "Y" if green > 150 else "R"
    return {(0, 207, 0): "G", (0, 0, 207): "B"}.get((red, green, blue), "")


def blobs_in(pixels, paints):
    """Each patch of these paints that crosses the horizon and is not cut off at a side."""
    taken = set()
    for column, pixel in enumerate(pixels[(HORIZON - 1) * WIDTH : HORIZON * WIDTH]):
        if paint_of(pixel) in ("", "k") or (column, HORIZON - 1) in taken:
            continue
        blob, stack = {}, [(column, HORIZON - 1)]
        while stack:
            x, y = at = stack.pop()
            is_new = at not in blob and 0 <= x < WIDTH and 0 <= y < HEIGHT
            if is_new and (paint := paint_of(pixels[y * WIDTH + x])) and paint in paints:
                blob[at] = paint
                stack += [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
        taken.update(blob)
        if blob and not any(x in (0, WIDTH - 1) or y == HEIGHT - 1 for x, y in blob):
            yield blob


def read_rings(row):
    """A target's letter from the row across its middle, "fake", or None if it is unclear.

    Seen from aside, its nearer half is the wider. So several slants are tried.
    """
    readings = []
    for slant in (1.1**power for power in range(-7, 8)):
        rings = [Counter() for _ in range(5)]
        for x, paint in enumerate(row):
            share = (x + 0.5) / len(row)
            share = share * slant / (share * slant + 1 - share)
            rings[min(int(abs(share - 0.5) * 10), 4)][paint] += 1
        if all(rings):
            paints, counts = zip(*(ring.most_common(1)[0] for ring in rings))
            readings.append((len(row) - sum(counts), sum("KRYGB".index(p) - 2 for p in paints)))
    misfits, total = min(readings, default=(math.inf, 0))
    return None if misfits > 1 else "FPCO"[total] if 0 <= total <= 3 else "fake"


def read_victim(inks, season):
    """The letter whose sign best fits some (right, up, is_inked), at any roll."""

    def misfit(kind, roll):
        sign = SIGNS.split()[3 * (season - 25) + kind :: 9]
        total, cos, sin = 0.0, math.cos(roll), math.sin(roll)
        for right, up, is_inked in inks:
            x, y = 5 + 11.6 * (right * cos + up * sin), 5 - 11.6 * (up * cos - right * sin)
            shade = ".+#".index(sign[int(y)][int(x)]) / 2 if 0 <= x < 10 and 0 <= y < 10 else 0
            total += (shade - is_inked) ** 2
        return total

    return min((misfit(k, r * math.tau / 36), "HSU"[k]) for k in range(3) for r in range(36))[1]


@dataclass
class Token:
    place: tuple[float, float]
    seen_from: tuple[float, float]
    pixels: float  # how large it was then
    is_target: bool
    votes: Counter = field(default_factory=Counter)  # for a letter, "victim" or "fake"
    views: list = field(default_factory=list)  # of a victim
    vantages: set = field(default_factory=set)  # the nodes from which it has been studied
    is_reported: bool = False

    def verdict(self):
        """What at least two sightings agree on, and few deny."""
        (kind, count), *_ = self.votes.most_common(1) or [(None, 0)]
        return kind if count >= 2 and count >= 0.75 * self.votes.total() else None


class Explorer(Robot):
    def __init__(self):
        super().__init__()
        self.wheels = [self.getDevice(f"wheel{number} motor") for number in (1, 2)]
        for wheel in self.wheels:
            wheel.setPosition(math.inf)
        for name in (*DISTANCE_SENSORS, *CAMERAS, "colour_sensor", "gps", "gyro", "receiver"):
            self.getDevice(name).enable(TICK_MS if name == "gyro" else STEP_MS)
        self.heading, self.trust = 0.0, 1.0  # to the left of north; and in the GPS
        self.seconds_left, self.battery, self.season = math.inf, 100.0, 25
        self.node, self.visited, self.blocked = (0, 0), {(0, 0)}, set()
        self.closed, self.walls, self.floors, self.tokens = set(), set(), {}, []
        self.origin, self.place, self.sees_red = (0.0, 0.0), (0.0, 0.0), True
        self.send = self.getDevice("emitter").send
        self.send(b"G")
        self.drive(0, 0)
        first = self.place
        self.wait(0.1)
        if math.dist(first, self.place) > 1e-4:  # the GPS is noisy from 26 on
            self.season, self.trust = max(self.season, 26), 0.12
        self.origin, self.place = tuple(NODE * at for at in nearest(first, NODE)), (0.0, 0.0)
        for _ in range(5):  # only moving shows which way the robot faces
            self.drive(0.1, 0)
        self.wait(0.8 if self.season > 25 else 0)
        self.heading = round(math.atan2(-self.place[0], -self.place[1]) / QUARTER) * QUARTER

    def drive(self, speed, turn):
        """One step, at a speed in m/s and a turn to the left in rad/s."""
        speeds = [(speed + side * turn * HALF_AXLE) / WHEEL_RADIUS for side in (-1, 1)]
        excess = max(1, *(abs(each) / (TOP_SPEED - 1e-9) for each in speeds))
        for wheel, each in zip(self.wheels, speeds):
            wheel.setVelocity(each / excess)
        for _ in range(STEP_MS // TICK_MS):  # a wall may turn the robot in any tick
            if self.step(TICK_MS) == -1:
                raise SystemExit
            self.heading += self.getDevice("gyro").getValues()[1] * TICK_MS / 1000
        # The wheels say where the robot should be, and the GPS corrects a share of the error.
        x, z = self.spot((0, 0, 0), speed / excess * STEP_MS / 1000)
        east, _, south = self.getDevice("gps").getValues()
        east, south = east - self.origin[0] - x, south - self.origin[1] - z
        trust = 1 if math.hypot(east, south) > 0.03 else self.trust
        self.place = x + trust * east, z + trust * south
        while (receiver := self.getDevice("receiver")).getQueueLength():
            packet = receiver.getBytes()
            receiver.nextPacket()
            if packet == b"L":  # the referee has put the robot back, facing north
                self.heading, self.node = 0.0, nearest(self.place, NODE)
                self.visited.add(self.node)
                continue
            self.seconds_left = struct.unpack_from("c f i i", packet)[2]
            if len(packet) == struct.calcsize("c f i i f"):
                self.season, self.battery = 27, struct.unpack("c f i i f", packet)[4]

    def wait(self, seconds):
        """Stand for this long, once any wall that the robot touches has stopped pushing it."""
        gps, gyro, steps = self.getDevice("gps"), self.getDevice("gyro"), 0
        while steps < round(seconds * 1000 / STEP_MS):
            self.drive(0, 0)
            steps = 0 if max(gps.getSpeed(), abs(gyro.getValues()[1])) > 0.001 else steps + 1

    def head_for(self, goal, speed):
        """One step towards a place. Return whether the robot was facing it."""
        east, south = goal[0] - self.place[0], goal[1] - self.place[1]
        error = math.remainder(math.atan2(-east, -south) - self.heading, math.tau)
        is_facing, before = abs(error) < 0.15, self.heading
        self.drive(speed * is_facing, error * (8 if is_facing else 1000 / STEP_MS))
        if not is_facing and abs(self.heading - before) < 0.05:  # a camera has caught on something
            self.drive(-0.1, 0)
        return is_facing

    def spot(self, mount, distance, aside=0.0):
        """The place at some distance from a sensor, along its axis and to the right of that."""
        right, ahead, degrees = mount
        (x, z), bearing = self.place, self.heading - math.radians(degrees)
        for yaw, across, along in ((self.heading, right, ahead), (bearing, aside, distance)):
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
            # Red, yellow and white reflect so well that they seem three times as near as they are.
            trusted = 0.024 if abs(mount[2]) > 60 else 0.0065 if self.sees_red else 0.045
            if distance < trusted and abs(mount[2]) < 100 and math.dist(hit, place_of(node)) < 0.03:
                self.blocked.add(node)
        below = self.spot((0.0, 0.03, 0), 0.0)
        tile = nearest(below, TILE)
        if all(abs(below[axis] - tile[axis] * TILE) < 0.055 for axis in (0, 1)):
            colour = self.getDevice("colour_sensor").getImage()[2::-1]
            self.floors[tile] = min(FLOORS, key=lambda sign: math.dist(FLOORS[sign], colour))
            if self.floors[tile] == "2":
                self.blocked.add((2 * tile[0], 2 * tile[1]))

    def look(self):
        self.sees_red = False
        for name, mount in CAMERAS.items():
            paints = "KRYGBW" if self.season > 25 else "KRYWkwr"
            pixels = memoryview(self.getDevice(name).getImage()).cast("I")
            above = map(paint_of, set(pixels[: WIDTH * HORIZON : 7]))
            self.sees_red |= not {"R", "Y", "W"}.isdisjoint(above)
            for blob in blobs_in(pixels, paints):
                is_target = self.season > 25 and "W" not in blob.values()
                if is_target or (min(y for _, y in blob) > 0 and set(blob.values()) != {"W"}):
                    (self.see_target if is_target else self.see_plate)(blob, mount)

    def see_target(self, blob, mount):
        xs, ys = zip(*blob)
        left, right, below = min(xs), max(xs), max(ys) + 1 - HORIZON
        # A disc tapers at both sides, unless something hides a part of it.
        if below >= 6 and all(xs.count(x) < 1.3 * below for x in (left, right)):
            depth = (TARGET_RADIUS - 0.002) * FOCAL_LENGTH / below  # the cameras are 2 mm low
            token = self.remember(mount, depth, (left + right + 1) / 2, below, True)
            row = [blob[x, HORIZON - 1] for x in range(left, right + 1) if (x, HORIZON - 1) in blob]
            if len(row) >= 16 and (kind := read_rings(row)):
                token.votes[kind] += 1

    def see_plate(self, blob, mount):
        """From aside, the raised sign of a fake hides far more of its plate than ink does."""
        xs, ys = zip(*blob)
        width, height = max(xs) + 1 - min(xs), max(ys) + 1 - min(ys)
        is_placard = self.season == 25 and len(blob) < 0.7 * width * height
        side = height if is_placard else math.sqrt(len(blob) * height / width)  # at any roll
        if side < 6.5 or not 0.35 < width / height < 1.4:
            return
        x, y, paints = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, Counter(blob.values())
        token = self.remember(mount, PLATE * FOCAL_LENGTH / side, x + 0.5, side, False)
        ink = (paints["K"] + paints["k"]) / len(blob)
        squareness = width / height * math.cos(math.atan((x + 0.5 - WIDTH / 2) / FOCAL_LENGTH))
        if side < 9.5 or not (is_placard or paints["W"]):
            return
        if is_placard:
            token.votes["O" if paints["Y"] else "F" if paints["r"] else "PC"[ink > 0.2]] += 1
        elif self.season > 25 and ink > 0.34:
            token.votes["fake"] += 1
        elif self.season == 25 or 0.12 < ink < (0.34 if squareness < 0.85 else 0.255 * (side > 14)):
            token.votes["victim"] += 1
            across = side * width / height
            inks = [((i - x) / across, (y - j) / side, p in "Kk") for (i, j), p in blob.items()]
            token.views.append(inks)

    def remember(self, mount, depth, column, pixels, is_target):
        """Return the token that a sighting is of. Its largest sighting says where it is."""
        place = self.spot(mount, depth, depth * (column - WIDTH / 2) / FOCAL_LENGTH)
        for token in self.tokens:
            if token.is_target == is_target and math.dist(token.place, place) < 0.035:
                if pixels > token.pixels:
                    token.place, token.seen_from, token.pixels = place, self.place, pixels
                return token
        self.tokens.append(Token(place, self.place, pixels, is_target))
        return self.tokens[-1]

    def errand(self, token, routes):
        """The node from which to report a token, or to study it; or None if it needs neither."""
        verdict = token.verdict()
        if token.is_reported or verdict == "fake" or (not verdict and len(token.vantages) >= 4):
            return None
        x, z = nearest(token.place, NODE)
        near = [(x + i, z + j) for i in range(-2, 3) for j in range(-2, 3)]
        ranges = {node: math.dist(place_of(node), token.place) for node in near}
        if not verdict:
            nodes = (
                n for n in routes if 0.08 < ranges.get(n, 1) < 0.14 and n not in token.vantages
            )
            return next((n for n in nodes if math.dist(place_of(n), token.seen_from) < 0.13), None)
        share = 0.02 / math.dist(token.seen_from, token.place)
        front = [at + (eye - at) * share for at, eye in zip(token.place, token.seen_from)]

        def misfit(node):  # a node in line with the token may be past the end of its wall
            is_in_line = any(abs(a - b) < 0.01 for a, b in zip(place_of(node), token.place))
            return math.dist(place_of(node), front) + 0.03 * is_in_line

        nodes = [n for n in near if n in routes or n not in self.blocked]
        return min((n for n in nodes if 0.04 < ranges[n] < 0.085), key=misfit, default=None)

    def attend_to(self, token):
        if not (kind := token.verdict()):
            token.vantages.add(self.node)
            while not self.head_for(token.place, 0):
                self.look()
            for turn in (3, -3, -3):  # each pose lays the pixels differently
                self.look()
                self.drive(0, turn)
            return
        for _ in range(30 if self.season == 27 else 0):  # its reach is only 6 cm
            if math.dist(self.place, token.place) > 0.047:
                self.head_for(token.place, 0.08)
        self.wait(1.1)  # the referee wants a full second of standing
        if kind == "victim":
            views = sorted(token.views, key=len)[-3:]
            kind = read_victim([ink for view in views for ink in view], self.season)
        axes = zip(token.place, self.place, self.origin)
        x, z = (round(50 * (a + b) + 100 * c) for a, b, c in axes)
        self.send(struct.pack("i i c", x, z, kind.encode()))
        token.votes, token.is_reported = Counter({kind: 10**6}), True
        self.drive(0, 0)

    def go(self, node):
        """Drive to a node, unless it turns out that something is in the way."""
        start, goal = self.node, place_of(node)
        for step in range(2000 // STEP_MS):
            if math.dist(goal, self.place) < 0.005:
                self.node = node
                return True
            if self.node != start or (node in self.blocked and node not in self.visited):
                return False
            self.head_for(goal, 0.125)
            if step % 2 == 0:
                self.look()
            self.feel()
        self.closed |= {(start, node), (node, start)}
        return False

    def routes(self):
        """The shortest way to each node that is visited or next to one, nearest first."""
        east, south = round(-math.sin(self.heading)), round(-math.cos(self.heading))
        steps = sorted([(0, -1), (1, 0), (0, 1), (-1, 0)], key=lambda step: step != (east, south))
        routes, queue = {self.node: []}, deque([self.node])
        while queue:
            here = queue.popleft()
            for there in ((here[0] + x, here[1] + z) for x, z in steps):
                is_open = there in self.visited or there not in self.blocked
                if is_open and there not in routes and (here, there) not in self.closed:
                    routes[there] = [*routes[here], there]
                    if there in self.visited:
                        queue.append(there)
        return routes

    def follow(self, route):
        self.send(b"G")
        before = self.node
        if self.go(route[0]):
            self.visited.add(self.node)
        elif self.node == before:
            self.go(before)

    def recharge(self, routes):
        """Replace the battery at the nearest contact tile, if it is time. Return whether it was."""
        contacts = [(2 * x, 2 * z) for (x, z), sign in self.floors.items() if sign == "k"]
        contact = next((node for node in routes if node in contacts), None)
        if self.season < 27 or contact is None:
            return False
        needed = min(20 + len(routes[contact]) * BATTERY_PER_NODE, 90)
        if self.battery > (60 if len(routes[contact]) <= 2 else needed):
            return False
        while route := self.routes().get(contact):
            self.follow(route)
        self.wait(5.1)
        self.battery = 100.0
        return True

    def matrix(self):
        gaps = {(x + 1, z) for x, z in self.walls if (x + 2, z) in self.walls}  # between two walls
        gaps |= {(x, z + 1) for x, z in self.walls if (x, z + 2) in self.walls}
        signs = dict.fromkeys(self.walls | {(x, z) for x, z in gaps if x % 2 == z % 2 == 0}, "1")
        for (x, z), sign in (self.floors | {(0, 0): "5"}).items():
            signs |= {(4 * x + i, 4 * z + j): sign for i in (-1, 1) for j in (-1, 1)}
        signs |= {nearest(t.place, CELL): t.verdict() for t in self.tokens if t.is_reported}
        xs, zs = (range(min(axis), max(axis) + 1) for axis in zip(*signs))
        return [[signs.get((x, z), "0") for x in xs] for z in zs]

    def explore(self):
        """Take one step, or see to one token. Return whether there is more to do."""
        routes = self.routes()
        if self.recharge(routes):
            return True
        nodes_home = len(routes.get((0, 0), []))
        is_low = self.battery < 8 + nodes_home * BATTERY_PER_NODE
        is_flat = is_low and "k" not in self.floors.values()
        if is_flat or self.seconds_left < 25 + 1.2 * nodes_home:
            return False
        errands = {self.errand(token, routes): token for token in self.tokens}
        goals = [node for node in routes if node in errands or node not in self.visited]
        goal = next((node for node in goals if node in errands), goals[0] if goals else None)
        if goal == self.node and goal in errands:
            self.attend_to(errands[goal])
        elif goal is not None:
            self.follow(routes[goal])
        return goal is not None

    def play(self):
        while self.explore():
            pass
        rows = self.matrix()
        cells = ",".join(sign for row in rows for sign in row)
        self.send(struct.pack("2i", len(rows), len(rows[0])) + cells.encode())
        self.send(b"M")
        while route := (routes := self.routes()).get((0, 0)):
            if self.battery > 8 + len(route) * BATTERY_PER_NODE or not self.recharge(routes):
                self.follow(route)
        self.send(b"E")


def nearest(place, spacing):
    return round(place[0] / spacing), round(place[1] / spacing)


def place_of(node):
    return node[0] * NODE, node[1] * NODE


Explorer().play()
