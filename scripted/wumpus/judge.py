"""NanoBot as a judge of another player's steps."""

from . import NanoBotOnPercepts
from .counting import rule_out_by_counting
from .memory import Memory, is_safe, neighbours
from .reasoning import CaveReasoning


class Judge(NanoBotOnPercepts):
    """It always counts for the field ahead, where NanoBot waits until no safe field is left."""

    def explain(self, memory: Memory) -> CaveReasoning:
        ahead = neighbours(memory.status, memory.status.here)[memory.status.heading]
        belief = memory.beliefs[ahead]
        if memory.status.has_started and not (belief.is_wall or is_safe(belief)):
            memory.frontier[0] = ahead
            rule_out_by_counting(memory, 1)
        return super().explain(memory)
