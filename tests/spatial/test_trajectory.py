import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyfst.spatial.trajectory import minimum_jerk

points = st.tuples(st.floats(0, 10), st.floats(0, 5))


@given(points, points, st.floats(0.2, 5))
def test_a_single_move_is_flash_and_hogans_quintic(start, end, duration):
    u = np.linspace(0, 1, 11)[:, None]
    expected = start + np.subtract(end, start) * (10 * u**3 - 15 * u**4 + 6 * u**5)
    assert minimum_jerk([start, end], [duration], list(u[:, 0] * duration)) == pytest.approx(
        expected, abs=1e-4
    )


@given(
    st.lists(points, min_size=3, max_size=6), st.lists(st.integers(25, 60), min_size=5, max_size=5)
)
def test_via_points_give_the_least_squared_jerk(knots, lengths):
    """The closed form: a cubic's three free terms, plus a one-sided quintic at each via point."""
    durations = np.array(lengths[: len(knots) - 1]) / 40
    times = np.cumsum(durations)

    def basis(t, order=0):
        def power(x, n):
            return np.prod(np.arange(n, n - order, -1)) * max(x, 0) ** (n - order)

        return [power(t, 3), power(t, 4), *(power(t - via, 5) for via in (0, *times[:-1]))]

    conditions = [*map(basis, times), basis(times[-1], 1), basis(times[-1], 2)]
    weights = np.linalg.solve(conditions, [*np.subtract(knots[1:], knots[0]), (0, 0), (0, 0)])
    probes = np.linspace(0, times[-1], 23)
    expected = knots[0] + np.array([basis(t) for t in probes]) @ weights
    assert minimum_jerk(knots, list(durations), list(probes)) == pytest.approx(expected, abs=2e-3)
