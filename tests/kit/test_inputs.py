import numpy as np
import pytest

from autograder import tenths


@pytest.mark.parametrize(("options", "largest"), [({}, 19), ({"below": 1}, 9)])
def test_tenths_are_round_of_either_sign_and_never_zero(options, largest):
    numbers = tenths(np.random.default_rng(0), 40, 50, **options)
    assert numbers.shape == (40, 50)
    assert set(numbers.flat) == {count / 10 for count in range(-largest, largest + 1) if count}
