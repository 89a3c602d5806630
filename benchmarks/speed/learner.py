"""Measurements that reach inside the learner, to stop its clock or to count its operations."""

import time

import torch
from torch.utils.flop_counter import FlopCounterMode

from botyard.make import make_world
from botyard.policies.trained import NetworkPolicy
from botyard.training.learner.hardware import Hardware, matrix_speed
from botyard.training.runs.plan import plan
from botyard.training.runs.training import make_learner

CHECKS = 20  # of a run's policy, evenly over its steps
#: The counter does not know a product that is added in place.
IN_PLACE = {torch.ops.aten.addmm_: lambda _, a, b, **__: 2 * a[0] * a[1] * b[1]}


def seconds_to_reach(env_id, algo, hp, seed, is_good):
    """The CPU time of learning until `is_good(policy)`, without that of the checks, or None."""
    world, run = make_world(env_id), plan(env_id, seed, {}, hp, algo)
    with (hardware := Hardware()).in_use():
        learner, checks = make_learner(run, hardware), 0
        while learner.schedule.progress < 1:
            learner.next_point()
            if (due := int(learner.schedule.progress * CHECKS)) > checks:
                checks = due
                if is_good(NetworkPolicy(algo, learner.network(), run, world)):
                    return learner.schedule.seconds
    return None


def warm_learner(env_id, hardware, precision):
    learner = make_learner(plan(env_id, hp={"precision": precision, "curriculum": []}), hardware)
    learner.next_point()
    return learner


def samples_a_second(env_id, threads, precision, seconds):
    with (hardware := Hardware(threads)).in_use():
        learner = warm_learner(env_id, hardware, precision)
        started, first = time.perf_counter(), learner.schedule.steps
        while time.perf_counter() - started < seconds:
            learner.next_point()
        return (learner.schedule.steps - first) / (time.perf_counter() - started)


def throughput(env_id, seconds):
    """Samples a second: at best, in float32, on two threads, and at the speed of matrices."""
    fastest = Hardware().fastest_precision()
    peak = matrix_speed(fastest, 512, 20)
    one, two = (samples_a_second(env_id, threads, fastest, seconds) for threads in (1, 2))
    plain = one if fastest == "float32" else samples_a_second(env_id, 1, "float32", seconds)
    learner = warm_learner(env_id, Hardware(), fastest)
    with FlopCounterMode(display=False, custom_mapping=IN_PLACE) as counter:
        learner.next_point()
    return one, plain, two, peak * learner.schedule.samples / counter.get_total_flops()
