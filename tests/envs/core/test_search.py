import numpy as np

from botyard.envs.core import search
from botyard.envs.core.jit import bind, kernel


@kernel
def fill_and_drain(_, queue, popped):
    search.clear(queue)
    for item in range(6):
        search.push_if(queue, search.cell(item, 300 + item), item % 2 == 0)
    count = 0
    while not search.is_empty(queue):
        popped[count, 0], popped[count, 1] = search.row_and_column(search.pop(queue))
        count += 1
    return len(search.pushed(queue))


def test_a_full_queue_gives_back_what_was_wanted_in_order():
    declared = search.queue_of(3)
    queue, popped = np.zeros(declared.shape, declared.dtype), np.zeros((3, 2), int)
    for run in (
        bind(fill_and_drain, None, queue, popped),
        lambda: fill_and_drain(0, queue, popped),
    ):
        popped[:] = 0
        assert run() == 3
        assert popped.tolist() == [[0, 300], [2, 302], [4, 304]]
