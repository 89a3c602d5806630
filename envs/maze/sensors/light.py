"""Erebus's light, and how Webots turns it into pixels. There are no shadows.

A surface of colour c that is lit with strength E gives off L = linear(c) E + linear(0.2 c), and a
camera reads 255 (1 - exp(-L)) ** (1 / 2.2).
"""

import math

import numpy as np

from ...core.jit import kernel

Vector = tuple[float, float, float]

SUN = 2.7
TOWARDS_SUN = (0.465, 0.776, -0.427)
ON_FLOOR = SUN * TOWARDS_SUN[1]
AMBIENT_SHARE = 0.2

WALL = (0.2, 0.47, 0.52)
SWAMP = (0.518, 0.392, 0.192)
CONTACT = (0.0, 0.635, 0.635)
RIM = (0.05, 0.05, 0.05)
PIT = (0.3, 0.3, 0.3)

#: The colour sensor's lamp: its intensity over its attenuation, and half the angle of its cone.
LAMP = 0.01 / 12.56
LAMP_CONE = 0.3
#: The lamp's height is taken as this much less, which fits the readings best.
LAMP_DROP_M = 0.0003
#: A hole's rim reads darker than the formula says. By the lamp's strength, what it seems to be.
RIM_LAMP, RIM_SEEMS = 4.0, 0.745
RIM_EXACT_FROM = 8.46

# Pixels, for what the formula does not cover. A checkpoint is metal, and mirrors the lamp.
CHECKPOINT = (100.0, 108.0, 140.0)
CHECKPOINT_ASLANT = (58.0, 63.0, 79.0)
CHECKPOINT_GLARE = (254.0, 254.0, 254.0)
SKY_STEPS, SKY_TOP = 64, 0.5
_SINES = np.linspace(0, SKY_TOP, SKY_STEPS)
_SKY = np.array([(103, 122, 163), (74, 93, 138), (57, 70, 109)])
#: By the sine of the angle above the horizon.
SKY = np.rint([np.interp(_SINES, (0, 0.3, SKY_TOP), levels) for levels in _SKY.T]).T.copy()

# Both curves are tables, since a power for each pixel would cost more than its ray.
LEVELS, TONES, BRIGHTEST = 1000, 4096, 9.0
_LEVEL = np.linspace(0, 1, LEVELS + 1)
_LINEAR = np.where(_LEVEL <= 0.04045, _LEVEL / 12.92, ((_LEVEL + 0.055) / 1.055) ** 2.4)
DIFFUSE = _LINEAR.astype(np.float32)
AMBIENT = np.interp(AMBIENT_SHARE * _LEVEL, _LEVEL, _LINEAR).astype(np.float32)
#: Spaced by the square root of the light, so that the dark end is fine enough.
_LIGHT = BRIGHTEST * np.linspace(0, 1, TONES + 1) ** 2
TONE = np.rint(255 * (1 - np.exp(-_LIGHT)) ** (1 / 2.2)).astype(np.uint8)
#: By a pixel's level, the light that gives it.
UNTONE = np.interp(np.arange(256), 255 * (1 - np.exp(-_LIGHT)) ** (1 / 2.2), _LIGHT)


@kernel
def tone(light: float) -> float:
    """The level of a pixel that takes in this much light."""
    return float(TONE[int(math.sqrt(min(light * (1 / BRIGHTEST), 1.0)) * TONES + 0.5)])


@kernel
def lit_level(level: float, strength: float) -> float:
    index = int(level * LEVELS + 0.5)
    return tone(DIFFUSE[index] * strength + AMBIENT[index])


@kernel
def lit(colour: Vector, strength: float) -> Vector:
    """The pixel that a colour gives."""
    red, green, blue = colour
    return lit_level(red, strength), lit_level(green, strength), lit_level(blue, strength)


@kernel
def sunlight(x: float, z: float) -> float:
    """The sun's strength on an upright face, given its unit normal."""
    return SUN * max(x * TOWARDS_SUN[0] + z * TOWARDS_SUN[2], 0.0)


@kernel
def lamplight(distance: float, cos: float) -> float:
    """The lamp's strength on a face, given the cosine of the angle to its normal."""
    return LAMP * cos / max(distance * distance, 1e-8)


@kernel
def on_rim(lamp: float) -> float:
    """The strength that the lamp seems to have on a hole's rim, joining three robots' readings."""
    if lamp <= RIM_LAMP:
        return lamp * (RIM_SEEMS / RIM_LAMP)
    slope = (RIM_EXACT_FROM - RIM_SEEMS) / (RIM_EXACT_FROM - RIM_LAMP)
    return min(RIM_SEEMS + (lamp - RIM_LAMP) * slope, lamp)


@kernel
def sky(sine: float) -> Vector:
    step = min(max(int(sine * ((SKY_STEPS - 1) / SKY_TOP) + 0.5), 0), SKY_STEPS - 1)
    return SKY[step, 0], SKY[step, 1], SKY[step, 2]
