import numpy as np
import pytest

from botyard.envs.rollerslam.geometry.ranking import index_of_rank


@pytest.mark.parametrize("size", [1, 2, 7, 50])
@pytest.mark.parametrize("kinds", [1, 4, 1000], ids=["all equal", "many ties", "few ties"])
def test_ranks_are_those_of_a_stable_sort(size, kinds):
    values = np.random.default_rng(size).integers(kinds, size=size).astype(float)
    found = [index_of_rank(values, rank) for rank in range(1, size + 1)]
    assert found == np.argsort(values, kind="stable").tolist()
