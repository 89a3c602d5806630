"""The arena by brute force: complex numbers, every wall and every robot, and no grid."""

import numpy as np

RADIUS, CELL = 15, 250


def walls_of(stage, rotate):
    """Rows of (start, end), with y upwards."""
    width, height = stage.columns * CELL, stage.rows * CELL
    corners = [0, width, width + height * 1j, height * 1j]
    walls = list(zip(corners, np.roll(corners, 1)))
    for cells, along in ((stage.vertical, CELL * 1j), (stage.horizontal, -CELL)):
        for row, column in cells:
            lower_right = (column + 1) * CELL + (height - (row + 1) * CELL) * 1j
            walls.append((lower_right, lower_right + along))
    return corners[2] - np.array(walls) if rotate else np.array(walls)


def distance_to_segments(point, start, end):
    along = np.clip(((point - start) / (end - start)).real, 0, 1)
    return abs(start + along * (end - start) - point)


def crosses(first, second, walls):
    def side(a, b, point):
        return np.sign(((point - a) * np.conj(b - a)).imag)

    start, end = walls.T
    return np.any(
        (side(first, second, start) != side(first, second, end))
        & (side(start, end, first) != side(start, end, second))
    )


def cast(origin, degrees, walls, bodies):
    """How far each of some rays gets from the rim."""
    towards = np.exp(-1j * np.radians(degrees))[:, None]
    start, end = ((points - origin) * towards for points in walls.T)
    centres = (bodies - origin) * towards
    with np.errstate(all="ignore"):
        to_walls = start.real + (end - start).real * start.imag / (start - end).imag
        to_walls[start.imag * end.imag > 0] = np.inf
        to_bodies = centres.real - np.sqrt(RADIUS**2 - centres.imag**2)
    hits = np.hstack([to_walls, to_bodies])
    return np.where(hits > 0, hits, np.inf).min(axis=1) - RADIUS


def gaps(seat, places, headings, walls):
    """Each sector is swept with a fan of rays, and with those that graze the ends of walls."""
    origin, bodies = places[seat], np.delete(places, seat)
    tips = np.angle(walls.ravel() - origin, deg=True) - headings[seat]
    found = []
    for sector in range(6):
        grazing = (np.concatenate([tips - 1e-7, tips + 1e-7]) - 60 * sector + 180) % 360 - 180
        fan = np.concatenate([np.linspace(-30, 30, 241), grazing[abs(grazing) < 30]])
        found.append(cast(origin, headings[seat] + 60 * sector + fan, walls, bodies).min())
    return np.array([*found, *cast(origin, headings[seat, None], walls, bodies)])


def reading(gap):
    return 255 / (1 + (gap / 22) ** 2)


def readings(seat, places, headings, walls):
    found = gaps(seat, places, headings, walls)
    return np.where(found <= [60] * 6 + [300], reading(found), 0)


def in_sight(first, second, places, walls):
    others = np.delete(places, [first, second])
    is_hidden = np.any(distance_to_segments(others, places[first], places[second]) <= RADIUS)
    return not is_hidden and not crosses(places[first], places[second], walls)


def sector(offset, heading):
    return round((np.angle(offset, deg=True) - heading) / 60) % 6


def messages(seat, places, headings, walls, sending):
    """`sending` holds each seat's (payload, channels). Return {channel: (strength, payload)}."""
    heard = {}
    for sender, (payload, channels) in enumerate(sending):
        offset = places[sender] - places[seat]
        if sender == seat or abs(offset) > 150 or sector(-offset, headings[sender]) not in channels:
            continue
        if in_sight(seat, sender, places, walls):
            channel, message = sector(offset, headings[seat]), (reading(abs(offset) - 30), payload)
            heard[channel] = max(heard.get(channel, message), message)
    return heard


def longest_street(leader, stopped, places, walls):
    def longest_from(last):
        onward = [
            longest_from(seat)
            for seat in stopped
            if 60 <= abs(places[seat] - places[last]) <= 150
            and abs(places[seat] - places[leader]) >= abs(places[last] - places[leader]) + 40
            and in_sight(last, seat, places, walls)
        ]
        return 1 + max(onward, default=0)

    return longest_from(leader)
