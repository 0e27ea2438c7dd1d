import re
import warnings

import pytest

import keyfst
from keyfst.editor.presses import typed_text
from keyfst.evaluation import lettering, report
from keyfst.evaluation.diagnosis import diagnose


def mistakes(decoder, utterance):
    diagnosis = diagnose(decoder, utterance, decoder.decode_utterance(utterance).candidates[0])
    return [
        (s.wanted, s.got, typed_text(s.presses).strip(), kind)
        for s, kind in diagnosis.stretches
        if kind
    ]


@pytest.mark.parametrize(
    ("reference", "typed", "expected"),
    [
        # One word becomes two, and then two become one: as many words, and six right ones between.
        (
            "Some one told me that she may be at home anyway",
            "someone told me that she may be at home any way",
            [("Some one", "Someone", "someone"), ("anyway", "any way", "any way")],
        ),
        ("We see the cat", "wx<e see the dog.", [("cat", "dog", "dog")]),
        ("We did", "did you", [("We", "Did", "did"), ("did", "you", "you")]),
        ("We like it a lot", "we like a lot", [("like it", "like", "like")]),
        ("Red cats sleep", "big dogs sleep", [("Red", "Big", "big"), ("cats", "dogs", "dogs")]),
    ],
)
def test_each_mistake_gets_its_own_touches(bundled, write_log, reference, typed, expected):
    [utterance] = keyfst.read_log(write_log({"text": reference, "typed": typed}))
    assert [mistake[:3] for mistake in mistakes(bundled("en"), utterance)] == expected


@pytest.mark.parametrize(
    ("reference", "typed", "kind"),
    [
        ("I like music", "i like water", "spatial"),  # No list of candidates reaches it.
        ("Hello, I like music", "hello, i like musk", "spatial"),
        ("I like zorblax", "i like water", "vocabulary"),
    ],
)
def test_touches_far_from_the_reference_are_no_search_error(
    bundled, write_log, reference, typed, kind
):
    [utterance] = keyfst.read_log(write_log({"text": reference, "typed": typed}))
    assert [mistake[3] for mistake in mistakes(bundled("en"), utterance)] == [kind]


def test_the_language_model_is_blamed_where_the_touches_cannot_tell(bundled):
    decoder = bundled("en", "nine-key")
    utterance = keyfst.Utterance(
        text="Have a hood day", strokes=decoder.keyboard.strokes("have a hood day")
    )
    assert [mistake[1::2] for mistake in mistakes(decoder, utterance)] == [("good", "language")]


def test_only_what_a_wider_beam_mends_is_a_search_error(bundled, write_log):
    [utterance] = keyfst.read_log(
        write_log({"text": "Thanks for everything", "typed": "thanks for wvwrything"})
    )
    assert mistakes(bundled("en"), utterance) == []
    assert {mistake[3] for mistake in mistakes(bundled("en").varied(beam=2), utterance)} == {
        "search"
    }


def test_the_report_names_its_log_and_users_and_says_what_it_cut(
    run, write_log, monkeypatch, tmp_path
):
    monkeypatch.setattr(report, "LISTED", 2)
    lines = [{"user": f"p{n}", "text": "a cat " * n, "typed": "a dog " * n} for n in (1, 2, 4)]
    run("eval", write_log(*lines, name="pilot.jsonl"), "-m", "en", "--report", tmp_path / "r.html")
    page = " ".join((tmp_path / "r.html").read_text("utf-8").split())
    assert "<h1>pilot.jsonl, decoded with en</h1>" in page
    assert re.findall(r"user <b>(\w+)", page) == ["p4", "p2"] * 2
    assert "Only the worst 2 of the 3 utterances" in page
    assert "only the first 3 of 4 mistakes" in page


def test_chinese_is_never_drawn_as_boxes(run, write_log, monkeypatch, tmp_path):
    log = write_log({"text": "我们是盆友", "typed": "womenshipengyou"})
    fonts = lettering.font_manager.fontManager
    monkeypatch.setattr(fonts, "ttflist", [f for f in fonts.ttflist if f.name == "DejaVu Sans"])
    reported = run("eval", log, "-m", "zh", "--report", tmp_path / "r.html")
    assert reported.err == ""
    assert re.search(
        r"盆友</span> read as\s+<span[^>]*>朋友", (tmp_path / "r.html").read_text("utf-8")
    )
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        plotted = run("plot", log, "--id", 1, "-m", "zh", "-o", tmp_path / "p.png")
    assert "no font has" in plotted.err
    assert "Glyph" not in plotted.err
