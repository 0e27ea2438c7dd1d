import csv
import io

import pytest

RATES = ("corrected_error_rate", "uncorrected_error_rate", "total_error_rate")


@pytest.fixture
def measures(run):
    return lambda *arguments: list(
        csv.DictReader(io.StringIO(run("measures", *arguments, "--format", "csv").out))
    )


def rates(row):
    return [round(float(row[name]), 1) for name in RATES]


def test_the_worked_example_of_soukoreff_and_mackenzie(measures, write_log):
    """From "Metrics for text entry research" (CHI 2003): C = 14, INF = 2, IF = 1 and F = 1."""
    [row] = measures(write_log({"text": "the quick brown", "typed": "th quix<ck brpown"}))
    assert rates(row) == [5.9, 11.8, 17.6]
    assert float(row["kspc"]) == pytest.approx(17 / 15, abs=1e-4)


def test_their_example_of_the_minimum_string_distance(measures, write_log):
    """Three edits in eight characters."""
    [row] = measures(write_log({"text": "quickly", "typed": "qucehkly"}))
    assert rates(row) == [0, 37.5, 37.5]


def test_the_first_character_takes_no_time(measures, write_log):
    """MacKenzie's "A note on calculating text entry speed": 43 characters in 20 s are 25.2 wpm."""
    text = "the quick brown fox jumps over the lazy dog"
    [row] = measures(write_log({"text": text, "typed": text}, gap=20_000 / 42))
    assert (float(row["wpm"]), float(row["kspc"])) == (25.2, 1)


def test_rows_by_user_and_condition(measures, run, write_log):
    log = write_log(
        {"user": "p10", "condition": "=A1", "text": "Hi\xa0there", "typed": "hi there."},
        {"user": "p2", "condition": "sit", "text": "abcd", "typed": "<abxx<<cd"},
        {"user": "p2", "condition": "sit", "text": "abcd", "typed": "abcx"},
    )
    first, second = measures(log)
    assert (first["user"], first["utterances"], rates(first)) == ("p2", "2", [20, 10, 30])
    assert (second["condition"], rates(second)) == ("'=A1", [0, 0, 0])
    assert [row["utterances"] for row in measures(log, "--by", "")] == ["3"]
    assert run("measures", log).out.splitlines()[2].startswith("| p2   | sit ")
    assert "no label 'age'" in run("measures", log, "--by", "age").err


def test_a_model_reads_swipes_and_mends_taps(measures, run, bundled, write_log):
    def swipe(word, start):
        path = bundled("en").keyboard.ideal_path(word).tolist()
        return [[x, y, start + 500 * at / (len(path) - 1)] for at, (x, y) in enumerate(path)]

    strokes = [swipe("good", 0), swipe("people", 700), "\b", swipe("morning", 1500)]
    log = write_log({"text": "good morning", "strokes": strokes})
    assert "line 1: a swipe" in run("measures", log).err
    [row] = measures(log, "-m", "en")
    assert (float(row["wpm"]), rates(row)) == (11 / 5 / 2 * 60, [33.3, 0, 33.3])
    log = write_log({"text": "see you", "typed": "see yoi"})
    assert [rates(measures(log, *model)[0])[2] for model in ([], ["-m", "en"])] == [14.3, 0]


def test_a_log_without_times_has_no_speed(measures, write_log):
    [row] = measures(write_log({"text": "abc", "typed": "abc"}, gap=0))
    assert (row["wpm"], row["kspc"]) == ("", "1.0")


def test_a_long_text_has_the_rates_of_its_parts(measures, write_log):
    text, typed = (
        ("the quick brown fox jumps over it " * 100).strip(),
        "th quick brpown fox jumps over it ",
    )
    [row] = measures(write_log({"text": text, "typed": (typed * 100).strip()}))
    assert float(row["uncorrected_error_rate"]) == pytest.approx(100 * 200 / 3499, abs=1e-3)
