"""What the search takes: touches, as x and y in 0..1 and the time in milliseconds."""

Touch = tuple[float, float, float]
Points = list[Touch]
Stroke = Points | str  # From finger down to finger up, or text that was entered exactly.


def rounded(coordinate: float) -> float:
    """To four places, which is all that a log needs. `round(x, 4)` is several times slower."""
    return (coordinate * 1e4 + 0.5) // 1 / 1e4


def rounded_point(x: float, y: float, time: float) -> Touch:
    return rounded(x), rounded(y), time
