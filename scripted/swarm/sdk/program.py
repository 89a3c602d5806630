"""The main loop of a robot, and the class that makes a policy of three functions."""

import functools
import inspect
import re
from collections.abc import Callable
from enum import IntEnum
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from ....envs.core.jit import Kernel, kernel
from ....envs.core.records import Array, preset, record
from ....envs.core.render.explanation import Explanation
from ....envs.core.rng import Rng
from ....envs.core.world import World
from ....envs.swarm.state import Role
from ....envs.swarm.world import SwarmWorld
from ....errors import BotyardError, brief, unknown
from ...baseline import Baseline, Behaviour
from ..reasoning import explain_robot
from .comms import receive_messages, send_messages
from .drive import order, stop
from .hardware import read_identity, read_observation, write_discrete_action, write_full_action
from .plain import with_properties
from .registers import NO_CHANNEL, Registers, Width
from .sensors import read_proximity

ACTION_WRITERS = {"discrete": write_discrete_action, "full": write_full_action}


class Steps(NamedTuple):
    """The three functions of a behaviour. Each takes one robot's registers, and returns nothing.

    Args:
        start: Runs once, in an episode's first tick.
        plan: Runs in every tick, and picks `status_plan`.
        execute: Runs after `plan`, and carries that plan out.
    """

    start: Callable[[Any], None]
    plan: Callable[[Any], None]
    execute: Callable[[Any], None]


class Memory(NamedTuple):
    robot: Any  # an array of one, since a whole record can only be copied into an array
    at_power_on: Any


@kernel
def power_on(memory: Memory) -> None:
    """Reset the registers for a new episode.

    What a user has written to them before the very first tick is kept.
    """
    if memory.robot[0].hardware.is_started:
        memory.robot[0] = memory.at_power_on


def main_loop(steps: Steps, write_action: Kernel) -> Kernel:
    """Make the kernel that runs one tick of a behaviour: from an observation to an action."""
    start, plan, execute = map(kernel, steps)

    def tick(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
        robot = memory.robot[0]
        read_observation(robot, obs)
        if not robot.hardware.is_started:
            robot.hardware.is_started, robot.rng.state = True, rng.state
            read_identity(robot, obs)
            start(robot)
        if robot.reads_proximity:
            read_proximity(robot)
        receive_messages(robot)
        is_remote = robot.is_remote_controlled
        if is_remote:
            order(robot, robot.remote_speed, np.inf, robot.remote_turn)
        else:
            plan(robot)
            is_same = robot.status_plan == robot.status_plan_last
            robot.plan_ticks = robot.plan_ticks + 1 if is_same else 0
            execute(robot)
            robot.status_plan_last = robot.status_plan
        send_messages(robot)
        write_action(robot, action)
        if is_remote:  # no order may be left running when the robot is handed back
            stop(robot)

    # The disk cache keeps one version of each name, so each behaviour needs a name of its own.
    name = " ".join([plan.__module__, *(part.__name__ for part in (*steps, write_action))])
    tick.__name__ = tick.__qualname__ = re.sub(r"\W", "_", name)
    return kernel(tick)


@functools.cache
def in_plain_python(behaviour: Behaviour, registers: type[Registers]) -> Behaviour:
    """Return the same behaviour, over a view of the registers that Python is quicker with."""
    tick, dtype = behaviour.act, with_properties(registers.dtype)

    def act(memory: Memory, obs: Array, action: Array, rng: Rng) -> None:
        tick(Memory(np.ndarray(1, dtype, memory.robot), memory.at_power_on), obs, action, rng)

    return behaviour._replace(act=act)


class Program(Baseline):
    """A behaviour as a policy for any swarm task. Subclass it, and set `steps`.

    Attributes:
        steps: The behaviour's three functions.
        registers: `Registers`, or a subclass with registers of your own.
        actions: "discrete", or "full" for exact speeds and angles and for messages above 15.
        plans: An `IntEnum` that names the plans. By default, the `Plan` in the file of `steps`.
        roles: An `IntEnum` that names the roles.
        is_compiled: False runs the behaviour as plain Python, for a debugger.

    Args:
        world: The task to play. `load_policy` passes it.
    """

    steps: ClassVar[Steps]
    registers: ClassVar[type[Registers]] = Registers
    actions: ClassVar[Literal["discrete", "full"]] = "discrete"
    plans: ClassVar[type[IntEnum] | None] = None
    roles: ClassVar[type[IntEnum]] = Role
    _loop: ClassVar[Behaviour]

    def __init_subclass__(cls) -> None:
        steps = getattr(cls, "steps", None)
        if not isinstance(steps, Steps) or not all(map(inspect.isfunction, steps)):
            raise BotyardError(
                f"{cls.__name__}.steps must be Steps(start, plan, execute), not {brief(steps)}"
            )
        if not (isinstance(cls.registers, type) and issubclass(cls.registers, Registers)):
            raise BotyardError(
                f"{cls.__name__}.registers must subclass Registers, not {brief(cls.registers)}"
            )
        _check_registers(cls.registers)
        if cls.actions not in ACTION_WRITERS:
            raise unknown("form of actions", cls.actions, ACTION_WRITERS)
        cls.forms = {"actions": cls.actions}
        cls._loop = Behaviour(power_on, main_loop(steps, ACTION_WRITERS[cls.actions]))

    def __init__(self, world: World[Any]) -> None:
        if not isinstance(world, SwarmWorld):
            raise BotyardError(f"{type(self).__name__} plays a swarm task, not {world.task_id}")
        super().__init__(world)

    @property
    def behaviour(self) -> Behaviour:  # type: ignore[override]
        """The kernels that `steps` make."""
        return self._loop if self.is_compiled else in_plain_python(self._loop, self.registers)  # type: ignore[arg-type]

    def explain(self, memory: Memory) -> Explanation:
        """Return a robot's plan, role and registers.

        Args:
            memory: Its registers are `memory.robot[0]`.
        """
        plans = self.plans or self.steps.plan.__globals__.get("Plan")
        added = self.registers.__mro__[: self.registers.__mro__.index(Registers)]
        own = [name for kind in added for name in inspect.get_annotations(kind)]
        return explain_robot(memory.robot[0], own, self.roles, plans)

    def blueprint(self) -> Memory:
        """Declare one robot's registers, with the values that they have at power-on."""
        at_power_on = record(
            self.registers,
            avoiding=self.world.config.avoiding,
            plan_ticks=-1,
            reads_proximity=True,
            is_listening=True,
            is_done=True,
            received_channel=NO_CHANNEL,
            receive_width=Width.BITS_16,
            send_width=Width.BITS_16,
        )
        at_power_on["hardware"]["has_full_actions"] = self.actions == "full"
        return Memory(preset(at_power_on[None]), preset(at_power_on))


def _check_registers(registers: type[Registers]) -> None:
    for name in registers.dtype.names or ():
        register = f"the register {registers.__name__}.{name}"
        if hasattr(registers, name):
            raise BotyardError(f"{register} starts at zero; give it another value in start()")
        kind = registers.dtype[name].base
        if kind.hasobject or kind.kind in "SU":
            raise BotyardError(f"{register} must be a bool, an int or a float")


def registers_of(state: tuple[Array, ...]) -> np.recarray[Any, Any]:
    """Return every robot's registers, as a record array that can be read and written.

    Args:
        state: What a program's `initial_state` or `predict` returned as its state.
    """
    memory = Memory(*state[-len(Memory._fields) :])
    return memory.robot[:, 0].view(np.recarray)
