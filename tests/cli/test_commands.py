import json
import os
import subprocess
import sys

import pytest

import keyfst
from keyfst import files
from keyfst.evaluation.error_rates import Tally

SAMPLES = files.DATA / "samples"
GOOD = '{"strokes": [[[0.1, 0.4, 0]]], "text": "a"}\n'


@pytest.mark.parametrize("name", ["en-tap", "en-swipe", "de-tap", "de-swipe"])
def test_the_samples_decode(run, name):
    summary = json.loads(run("eval", SAMPLES / f"{name}.jsonl", "--model", name[:2], "--json").out)
    assert summary["words"] == len((SAMPLES / f"{name[:2]}.txt").read_text("utf-8").split())
    assert summary["wer"] < 8


def test_simulation_is_seeded(run):
    first, again, other = (
        run(
            "simulate",
            "-",
            "--layout",
            "qwerty",
            "--mode",
            "swipe",
            "--seed",
            seed,
            stdin="one two\n",
        ).out
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_decoding_gives_a_line_for_each_utterance_in_order(run, german, tmp_path):
    log = run(
        "simulate", "-", "--layout", "de-qwertz", "--mode", "swipe", stdin="der Sommer\ndas Haus\n"
    ).out.splitlines()
    text = "\ufeff" + "\r\n".join([log[0], "", '{"strokes": []}', log[1]])
    assert run("decode", "-", "-m", german.path, stdin=text).out == "Der Sommer\n\nDas Haus\n"
    run(
        "decode",
        "-",
        "-m",
        german.path,
        "--format",
        "jsonl",
        "--nbest",
        3,
        "-o",
        tmp_path / "out.jsonl.gz",
        stdin=text,
    )
    first = json.loads(files.read_text(tmp_path / "out.jsonl.gz").splitlines()[0])
    best = first["candidates"][0]
    assert (first["id"], [word["units"] for word in best["words"]]) == (
        "swipe-1",
        [["der"], ["Sommer"]],
    )
    assert best["cost"] == pytest.approx(best["spatial"] + best["language"], abs=1e-3)


def test_threads_give_the_same_output(run):
    log = (SAMPLES / "de-tap.jsonl").read_text("utf-8") * 80
    assert (
        run("decode", "-", "-m", "de", "--jobs", 3, stdin=log).out
        == run("decode", "-", "-m", "de", stdin=log).out
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"strokes": [[[0.1, 0.4', "truncated"),
        ('{"text": "a"}', "strokes"),
        ('{"strokes": [[[NaN, 0.4, 0]]]}', "NaN"),
        ('{"strokes": [[[1e999, 0.4, 0]]]}', "range"),
        ('{"strokes": [[[310, 95, 0]]]}', "pixels"),
        ('{"strokes": [[0.1, 0.4, 0]]}', "Expected `array`"),
        ('{"strokes": [[[0.1, 0.4, 9], [0.2, 0.4, 3]]]}', "backwards"),
        ('{"strokes": [], "layout": "nowhere"}', "unknown layout"),
        ('{"strokes": [], "x": ' + "[" * 100_000, "each line is"),
        ('{"strokes": ["' + "a" * 200_000 + '"]}', "over 100,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_and_the_output_left_alone(run, german, tmp_path, line, message):
    (tmp_path / "log").write_text(GOOD + line + "\n" + GOOD)
    (tmp_path / "out").write_text("precious")
    result = run("decode", tmp_path / "log", "-m", german.path, "-o", tmp_path / "out")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert f"{tmp_path / 'log'}, line 2: " in result.err
    assert message in result.err
    assert {path.name: path.read_text()[:8] for path in tmp_path.iterdir()} == {
        "log": GOOD[:8],
        "out": "precious",
    }
    skipping = run("decode", tmp_path / "log", "-m", german.path, "--skip-bad")
    assert [bool(text) for text in skipping.out.splitlines()] == [True, False, True]
    assert "skipped 1 bad line" in skipping.err


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("fault", [b"{", b"\xff", b" " * 17_000_000], ids=["JSON", "UTF-8", "long"])
def test_the_lines_before_a_bad_one_are_answered(run, german, tmp_path, jobs, fault):
    (tmp_path / "log").write_bytes(GOOD.encode() * 3 + fault + b"\n" + GOOD.encode())
    result = run("decode", tmp_path / "log", "-m", german.path, "--jobs", jobs)
    assert (result.status, len(result.out.split())) == (2, 3)
    assert "line 4: " in result.err


def test_skipping_covers_bad_bytes_and_missing_references(run, german, tmp_path):
    (tmp_path / "log").write_bytes(GOOD.encode() + b'{"text": "\xff"}\n{"strokes": []}\n')
    result = run("eval", tmp_path / "log", "-m", german.path, "--skip-bad", "--json")
    summary = json.loads(result.out)
    assert (summary["words"], summary["utterances"], summary["skipped"]) == (1, 1, 2)
    assert "skipped 2 bad lines" in result.err


def test_eval_scores_the_closest_of_several_candidates(run, bundled):
    log = json.dumps(
        {"strokes": bundled("en").keyboard.strokes("see thw dog"), "text": "see thw dog"}
    )
    summary = json.loads(run("eval", "-", "-m", "en", "--nbest", 2, "--json", stdin=log).out)
    assert (summary["wer"], summary["oracle_wer"]) == (33.333, 0)


def test_exported_words_are_no_formulas_and_come_back_whole(run, tmp_path):
    words = ["#tag", "'=x", "'s", "+1", "=SUM", "@name"]
    run("words", "learn", tmp_path / "one", *words)
    run("words", "export", tmp_path / "one", "-o", tmp_path / "list")
    assert {line[0] for line in (tmp_path / "list").read_text().splitlines()} == {"'"}
    run("words", "import", tmp_path / "two", tmp_path / "list")
    assert run("words", "list", tmp_path / "two").out.split()[::2] == words


def test_the_wrong_kind_of_file_is_named(run, german):
    assert "not UTF-8" in run("decode", german.path, "-m", german.path).err
    log, out = SAMPLES / "en-tap.jsonl", german.path.with_name("unwritten")
    assert "line 1: this is JSON" in run("build", log, "--lang", "en", "-o", out).err
    assert "use --arpa" in run("build", "-", "--lang", "en", "-o", out, stdin="\n\\data\\\n").err
    assert f"{log}: File exists; " in run("export", german.path, "-o", log).err
    assert "wrong kind of model" in run("correct", "a", "-m", "en", "--second", "zh").err
    assert "not a keyfst model" in run("info", SAMPLES / "en.txt").err
    assert "bundled models (da, de, en, nl, zh)" in run("info", "klingon").err
    assert (
        "a layout is" in run("correct", "a", "-m", german.path, "--layout", SAMPLES / "en.txt").err
    )


@pytest.mark.parametrize(
    ("pairs", "wer", "cased"),
    [
        ([("a", "b"), ("c " * 9, "c " * 9)], 10, 10),
        ([("c " * 9, "c " * 9), ("a", "b")], 10, 10),
        ([("", "ja"), ("a b c d", "a b c d")], 25, 25),
        ([("It's in Rome", "its in rome")], 0, 33.333),
    ],
)
def test_wer_is_over_the_whole_corpus(pairs, wer, cased):
    tally = Tally()
    for pair in pairs:
        tally.add(*pair)
    assert (tally.summary()["wer"], tally.summary()["cased_wer"]) == (wer, cased)


def test_against_gives_the_paired_difference(run, german):
    summary = json.loads(
        run("eval", SAMPLES / "de-tap.jsonl", "-m", "de", "--against", german.path, "--json").out
    )
    against = summary["against"]
    assert against["difference"] == pytest.approx(summary["wer"] - against["wer"], abs=0.01)
    assert (
        against["difference_interval"][0]
        < against["difference"]
        < against["difference_interval"][1]
        < 0
    )


def test_compare_counts_errors_on_unseen_compounds(run, german_text, tmp_path):
    (tmp_path / "corpus").write_text(german_text, "utf-8")
    run(
        "simulate",
        "-",
        "--layout",
        "de-qwertz",
        "--mode",
        "swipe",
        "-o",
        tmp_path / "log",
        stdin="der Dampfhändler lacht\n",
    )
    rows = [
        line.split("|")
        for line in run(
            "compare", tmp_path / "corpus", "--lang", "de", "--logs", tmp_path / "log"
        ).out.splitlines()
    ]
    unseen = {row[2].strip(): row[5].strip() for row in rows[2:]}
    assert (len(unseen), unseen["word"], unseen["subword"]) == (4, "1 / 1", "0 / 1")


def test_info_counts_by_binding_type(run, pruned):
    info = json.loads(run("info", pruned.path, "--json").out)
    assert sum(sum(kind["ngrams"]) for kind in info["binding_types"]) == info["ngrams"]
    assert 1150 < info["ngrams"] <= 1200
    assert "Correction for left class 2: e^" in run("info", pruned.path).out


def test_split(run):
    assert run("split", "-m", "de", stdin="Schulbus\n\nHaus\n").out == "Schul+bus\n\nHaus\n"


def test_the_report_and_the_plot_keep_text_as_text(run, german, tmp_path):
    line = json.loads(
        run("simulate", "-", "--layout", "de-qwertz", "--mode", "tap", stdin="das Haus").out
    )
    hostile = line | {"id": "<b>1", "user": "<i>u", "text": "<script>alert(1)</script> $\\frac$"}
    (tmp_path / "log").write_text(f"{json.dumps(line)}\n{json.dumps(hostile)}\n")
    assert (
        run("eval", tmp_path / "log", "-m", german.path, "--report", tmp_path / "r.html").status
        == 0
    )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert page.count("data:image/png") == 1 + page.count("<figure>") > 1
    assert not any(markup in page for markup in ("<script", "<b>1", "<i>u", 'src="http'))
    run("plot", tmp_path / "log", "--id", "<b>1", "-m", german.path, "-o", tmp_path / "p.png")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_decoding_needs_no_builder_and_no_utf8_locale(tmp_path):
    blocked = "pynini pywrapfst kenlm torch jieba pypinyin onnxruntime matplotlib".split()
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked})); from keyfst.cli import main; sys.exit(main())"

    def command(*arguments, stdin=""):
        environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
        return subprocess.run(
            [sys.executable, "-c", script, *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=environment,
            cwd=tmp_path,
        )

    assert command("correct", "-m", "da", stdin="blåbær").stdout == "Blåbær\n"
    assert command("correct", "-m", "da", "blåbær").stdout == "Blåbær\n"
    assert command("pinyin", "convert", "nihao").stdout == "你好\n"
    refusal = command("export", "da", "-o", "out")
    assert refusal.returncode == 2
    assert "pip install '.[build]'" in refusal.stderr


def test_a_cached_model_decodes_without_importing_numpy(bundled):
    bundled("de")
    script = f"""import sys, keyfst
keyfst.Decoder("de").decode_all(keyfst.read_log({str(SAMPLES / "de-swipe.jsonl")!r}))
print("numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_dir_lists_the_public_names():
    assert {"Decoder", "read_log", "pinyin", "__version__"} <= set(dir(keyfst))
    assert "TapDecoder" in dir(keyfst.pinyin)


def test_eval_names_other_languages_and_passes_over_other_layouts(run):
    def log(*labels):
        return "".join(json.dumps(json.loads(GOOD) | label) + "\n" for label in labels)

    assert run("eval", "-", "-m", "en", stdin=log({"language": "en-GB"}, {})).err == ""
    mixed = log({"language": "de"}, {"layout": "azerty-of-theirs"}, {"language": "en"})
    result = run("eval", "-", "-m", "en", "--json", stdin=mixed)
    assert json.loads(result.out)["utterances"] == 2
    assert "1 in 'de'" in result.err
    assert "line 2: unknown layout" in result.err
    assert run("eval", "-", "-m", "en", stdin=log({"layout": "typo"})).status == 2
    assert run("eval", "-", "-m", "en", stdin=GOOD + "{").status == 2
