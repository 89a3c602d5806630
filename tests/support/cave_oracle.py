"""A slow Wumpus world of sets and dictionaries, written from the rules alone."""

from dataclasses import dataclass, field

import numpy as np

STEPS = [(-1, 0), (0, -1), (1, 0), (0, 1)]
BUMP, SCREAM, SILENCE, GOLD_FOUND, EXITED, NOT_ALLOWED, DRAFTY, STINKY, SHINY = range(9)
DEAD, OTHER_AGENT, KILLED_AGENT, YOUR_TURN, GLITTER = range(9, 14)


def shift(place, heading, times=1):
    down, across = STEPS[heading % 4]
    return place[0] + down * times, place[1] + across * times


def beside(place):
    return {shift(place, heading) for heading in range(4)}


def distances(start, allowed):
    found, edge = {start: 0}, {start}
    while edge:
        distance = found[next(iter(edge))] + 1
        edge = {place for near in edge for place in beside(near)} & allowed - found.keys()
        found |= dict.fromkeys(edge, distance)
    return found


@dataclass
class Agent:
    place: tuple
    heading: int
    is_wumpus: bool
    arrow: bool
    home: tuple
    gold: bool = False
    playing: bool = True
    result: set = field(default_factory=set)
    score: int = 0
    sensed: dict = field(default_factory=dict)
    shot_through: set = field(default_factory=set)


class Oracle:
    def __init__(self, rules, height, width, traps, wumpuses, gold, agents):
        self.is_textbook, self.glitters = rules == "textbook", rules == "nanobot"
        self.reach = 1 if rules == "nanobot" else 30
        self.fields = {(row, col) for row in range(height) for col in range(width)}
        self.traps, self.wumpuses, self.gold, self.agents = traps, wumpuses, gold, agents
        self.carcasses = set()
        self.remember()

    def hunters(self):
        return {a.place: a for a in self.agents if a.playing and not a.is_wumpus}

    def scents(self, agent):
        if agent.is_wumpus or not agent.playing:
            return set()
        near, smelly = beside(agent.place), self.wumpuses | self.carcasses
        sources = {
            DRAFTY: near & self.traps,
            STINKY: near & (smelly if self.is_textbook else self.wumpuses),
            SHINY: {agent.place} & self.gold,
            GLITTER: self.glitters and near & self.gold,
        }
        return {percept for percept, source in sources.items() if source}

    def remember(self):
        for hunter in self.hunters().values():
            hunter.sensed[hunter.place] = self.scents(hunter)

    def play_round(self, actions):
        for agent, action in zip(self.agents, actions):
            if agent.playing and self.hunters():
                result = self.prowl(agent, action) if agent.is_wumpus else self.hunt(agent, action)
                agent.result = set() if result is None else {result}
        self.remember()

    def kill(self, agent):
        agent.playing, agent.result = False, {DEAD}
        agent.score -= 1000
        return DEAD

    def hunt(self, agent, action):
        agent.score -= 1
        if action == 0:
            return self.walk(agent, shift(agent.place, agent.heading))
        if action in (1, 2):
            agent.heading = (agent.heading + (1 if action == 1 else 3)) % 4
            return None
        if action == 3 and agent.arrow:
            return self.shoot(agent)
        if action == 4 and agent.place in self.gold:
            agent.gold, self.gold = True, set() if self.is_textbook else self.gold
            return GOLD_FOUND
        if action == 5 and agent.place == agent.home and (agent.gold or self.is_textbook):
            agent.playing = False
            agent.score += 1000 * agent.gold
            return EXITED
        return NOT_ALLOWED

    def walk(self, agent, target):
        if target not in self.fields:
            return BUMP
        if target in self.hunters():
            return OTHER_AGENT
        agent.place = target
        if target in self.traps | self.wumpuses:
            return self.kill(agent)
        agent.sensed[target] = self.scents(agent)
        return None

    def shoot(self, agent):
        agent.arrow, agent.score = False, agent.score - 10
        line = {shift(agent.place, agent.heading, 1 + n) for n in range(self.reach)} & self.fields
        agent.shot_through, hit = line, line & self.wumpuses
        self.wumpuses, self.carcasses = self.wumpuses - hit, self.carcasses | hit
        for other in self.agents:
            if other.is_wumpus and other.playing and other.place in hit:
                self.kill(other)
        return SCREAM if hit else SILENCE

    def prowl(self, agent, action):
        target = shift(agent.place, action)
        if action > 3:
            return NOT_ALLOWED
        if target not in self.fields:
            return BUMP
        if target in self.wumpuses:
            return OTHER_AGENT
        self.wumpuses = self.wumpuses - {agent.place} | {target}
        agent.place = target
        if target not in self.hunters():
            return None
        self.kill(self.hunters()[target])
        agent.score += 1000
        return KILLED_AGENT

    def percepts(self, agent):
        return agent.result | self.scents(agent) | ({YOUR_TURN} if agent.playing else set())

    def window(self, agent):
        window = np.zeros((7, 7, 8), np.uint8)
        for row, col in np.ndindex(7, 7):
            place = shift(shift(agent.place, agent.heading, 3 - row), agent.heading - 1, col - 3)
            sensed = agent.sensed.get(place, ())
            is_near = agent.is_wumpus and abs(row - 3) + abs(col - 3) <= 2
            window[row, col] = (
                place not in self.fields,
                place in agent.sensed,
                *(percept in sensed for percept in (DRAFTY, STINKY, SHINY, GLITTER)),
                place in agent.shot_through,
                is_near and place in self.hunters(),
            )
        return window

    def way_home(self, agent):
        if agent.is_wumpus:
            return [0] * 4
        steps = distances(agent.home, set(agent.sensed))
        turns = (shift(agent.place, agent.heading + quarters) for quarters in range(4))
        return [int(steps.get(place, 10**6) < steps[agent.place]) for place in turns]
