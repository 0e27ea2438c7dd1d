import csv
import json

import pytest

from keyfst.evaluation.error_rates import Tally, count_errors


@pytest.mark.parametrize(
    ("reference", "result", "errors"),
    [
        ("See you", "See you.", 0),
        ("See you", "See you . ", 0),
        ("Are you in", "Are you in?", 0),
        ("你好", "你好。", 0),
        ("See you.", "See you.", 0),
        ("See you.", "See you", 1),
        ("See you?", "See you.", 1),
        ("See you", "See. you", 1),
        ("See you", "See you,", 1),
        ("See you", ".", 2),
    ],
)
def test_a_final_stop_that_the_prompt_lacks_is_no_error(reference, result, errors):
    counts = count_errors(reference, result)
    assert counts.errors == counts.cased_errors == errors
    assert bool(counts.character_errors) == bool(errors)


def test_intervals_resample_people_and_one_sentence_has_none():
    def interval(users):
        tally = Tally()
        for user, result in zip(users, ["right"] * 100 + ["wrong"] * 100, strict=False):
            tally.add("right", result, user)
        return tally.summary()["wer_interval"]

    assert interval(["ann"] * 100 + ["bob"] * 100) == (0, 100)
    # 50 ± 1.96 × √(50 × 50 / 200)
    assert interval(["ann"] * 200) == interval([None] * 200) == pytest.approx((43, 57), abs=1)
    assert interval(["ann"]) is None


@pytest.fixture
def log(write_log):
    return write_log(
        {"user": "a", "condition": "sit", "text": "See you soon", "typed": "see you soon"},
        {"user": "a", "condition": "walk", "text": "Good day, Sir", "typed": "good night"},
        {"user": "=b", "condition": "sit", "text": "+1 for\nthat", "typed": ""},
    )


def test_eval_by_groups_and_by_rows(run, log, tmp_path):
    options = "-m", "en", "--by", "condition", "--csv", tmp_path / "rows.csv"
    summary = json.loads(run("eval", log, *options, "--json").out)
    groups = [
        (g["condition"], g["errors"], g["words"], g["wer_interval"]) for g in summary["groups"]
    ]
    assert groups == [("sit", 3, 6, [0, 100]), ("walk", 2, 3, None)]
    with (tmp_path / "rows.csv").open(newline="") as file:
        rows = [(r["user"], r["reference"], r["result"], r["errors"]) for r in csv.DictReader(file)]
    assert rows == [
        ("a", "See you soon", "See you soon", "0"),
        ("a", "Good day, Sir", "Good night", "2"),
        ("'=b", "'+1 for\nthat", "", "3"),
    ]
    assert "| walk      | 1          | 3     | 66.67  " in run("eval", log, *options).out
    assert "overwrite" in run("eval", log, "-m", "en", "--csv", log).err


@pytest.mark.parametrize("form", ["text", "jsonl"])
def test_score_gives_what_eval_gives(run, log, form, tmp_path):
    for model in ("en", "nl"):
        run("decode", log, "-m", model, "--format", form, "-o", tmp_path / model)
    own = json.loads(run("eval", log, "-m", "en", "--against", "nl", "--json").out)
    scored = run(
        "score", tmp_path / "en", "--reference", log, "--against", tmp_path / "nl", "--json"
    )
    own["against"]["model"] = str(tmp_path / "nl")
    assert json.loads(scored.out) == own


@pytest.mark.parametrize(
    ("references", "outputs", "errors"),
    [
        ("a b\nc d\n", "a b\nc x\n", 1),
        ("\ufeffa b\r\n\r\nc d\r\n\r\n", "a b\nc x", 1),
        ("a b\n\nc d\n", "a b\n\nc x\n\n\n", 1),
        ("a b\nc d\n", "\nc d\n", 2),
        ("a b\n\nc d\n", "a b\n\n\n", 2),
        ("a b\n\nc d\n", "\nc d\n", 2),
    ],
)
def test_score_pairs_the_lines_of_texts(run, references, outputs, errors, tmp_path):
    (tmp_path / "references").write_bytes(references.encode())
    scored = run("score", "-", "--reference", tmp_path / "references", "--json", stdin=outputs)
    assert json.loads(scored.out).items() >= {"errors": errors, "words": 4, "utterances": 2}.items()


def test_score_refuses_what_does_not_pair_up(run, log, tmp_path):
    for outputs in ("a\nb\n", "a\nb\nc\nd\n"):
        assert "3 references" in run("score", "-", "--reference", log, stdin=outputs).err
    assert "line 1: this is a touch log" in run("score", log, "--reference", log).err
    (tmp_path / "one").write_text("a b c d e\n")
    assert "interval" not in run("score", "-", "--reference", tmp_path / "one", stdin="a\n").out
    assert (
        "overwrite"
        in run("score", tmp_path / "one", "--reference", log, "-o", tmp_path / "one").err
    )
