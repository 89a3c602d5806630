"""The features `facts`: what a robot has sensed of the sites, and which words it has heard.

They give a word no meaning, and do not compare the sites.
"""

from typing import Any

from ...core.features import FeatureForm
from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array, Record, per_row
from ..state import CHANNELS, FULL_SCALE, NOBODY, ROLE_BITS, TICKS_PER_S
from ..tasks.decide import QUALITIES, SITES, quality_sensed_by, read_light
from .body import BODY, extract_body
from .sensors import AT, WORD_BITS, read_bits, read_word

WORDS = 2**WORD_BITS
ENTERED_TICKS = 10
MINUTE_TICKS = 60 * TICKS_PER_S

LAYOUT = Layout(
    "float32",
    **BODY.fields,
    site=Field("The site that it is in.", (SITES,)),
    time_in_site=Field("How long it has been there, over 0.5 s, up to 1."),
    time=Field("The minutes played, up to 2.", high=2),
    beat=Field("Which tick of 16 it is.", (WORDS,)),
    visited=Field("The sites that it has been in.", (SITES,)),
    sensed=Field("The qualities that it has sensed in each site.", (SITES, QUALITIES)),
    heard=Field("The words that it has heard.", (WORDS,)),
)
FEATURE_AT = LAYOUT.starts()


class Memory(Record):
    ticks: int
    ticks_in_site: int
    visited: int  # these three have a bit for each of their features
    sensed: int
    heard: int


@kernel
def remember(settings: Any, memory: Memory, obs: Array, action: Array) -> None:
    site, has_quality = read_light(float(obs[AT.light]) * FULL_SCALE)
    memory.ticks += 1
    memory.ticks_in_site = 0 if site == NOBODY else memory.ticks_in_site + 1
    if site != NOBODY:
        quality = quality_sensed_by(read_bits(obs, AT.role, ROLE_BITS))
        memory.visited |= 1 << site
        memory.sensed |= int(has_quality) << (site * QUALITIES + quality)
    for channel in range(CHANNELS):
        if obs[AT.strengths + channel] > 0:
            memory.heard |= 1 << read_word(obs, channel)


@kernel
def extract(settings: Any, memory: Memory, obs: Array, features: Array) -> None:
    extract_body(obs, features)
    features[FEATURE_AT.time_in_site] = min(memory.ticks_in_site / ENTERED_TICKS, 1.0)
    features[FEATURE_AT.time] = min(memory.ticks / MINUTE_TICKS, 2.0)
    here, _ = read_light(float(obs[AT.light]) * FULL_SCALE)
    for site in range(SITES):
        features[FEATURE_AT.site + site] = site == here
        features[FEATURE_AT.visited + site] = memory.visited >> site & 1
    for fact in range(SITES * QUALITIES):
        features[FEATURE_AT.sensed + fact] = memory.sensed >> fact & 1
    for word in range(WORDS):
        features[FEATURE_AT.heard + word] = memory.heard >> word & 1
        features[FEATURE_AT.beat + word] = memory.ticks % WORDS == word


FORM = FeatureForm(LAYOUT, extract, remember=remember, memory=per_row(Memory))
