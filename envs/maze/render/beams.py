"""Drawing the lidar's beams. With pygame's smooth lines, they would take half of a frame's time."""

import math

from ...core.jit import kernel
from ...core.records import Array, Table
from ..state import PACKET_RAYS, RADIUS_M, RayPacket
from .artwork import RAY

MOST_DRAWN = 16


@kernel
def draw_beams(
    _: None,
    pixels: Array,
    board: tuple[int, int, int, int],
    lidar: Table[RayPacket],
    beams: int,
    x: float,
    y: float,
    scale: float,
) -> None:
    """Draw an even choice of them round (x, y), but none straight back over the path."""
    stride = -(-beams // MOST_DRAWN)
    for beam in range(stride // 2, beams, stride):
        rays, at = lidar[beam // PACKET_RAYS], beam % PACKET_RAYS
        is_steep = abs(rays.dz[at]) > abs(rays.dx[at])
        main, side = (rays.dz[at], rays.dx[at]) if is_steep else (rays.dx[at], rays.dz[at])
        main_0, side_0 = (y - 0.5, x - 0.5) if is_steep else (x - 0.5, y - 0.5)
        if not rays.distance[at] > RADIUS_M:
            continue
        rim, end = main_0 + main * scale * RADIUS_M, main_0 + main * scale * rays.distance[at]
        for along in range(math.ceil(min(rim, end)), math.ceil(max(rim, end))):
            aside = side_0 + (along - main_0) * side / main
            for across in (math.floor(aside), math.floor(aside) + 1):
                row, column = (along, across) if is_steep else (across, along)
                if 0 <= column - board[0] < board[2] and 0 <= row - board[1] < board[3]:
                    tint(pixels[row, column], 1 - abs(across - aside))


@kernel
def tint(pixel: Array, share: float) -> None:
    for channel, level in enumerate(RAY):
        pixel[channel] = int(level * share + pixel[channel] * (1 - share) + 0.5)
