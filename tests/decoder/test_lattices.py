import json
import math
import runpy
from pathlib import Path

import pynini
import pytest

import keyfst
from keyfst import files
from keyfst.build.export import export
from keyfst.lm_build.grammar_fst import compose_with_failures

SAMPLES = files.DATA / "samples"


def shortest(fst):
    [(_, words, cost)] = (
        pynini.shortestpath(fst).paths(output_token_type=fst.output_symbols()).items()
    )
    return words, float(cost)


@pytest.mark.parametrize("log", ["de-tap", "de-swipe", "en-swipe"])
def test_an_archives_shortest_paths_are_the_answers(run, tmp_path, log):
    command = "decode", SAMPLES / f"{log}.jsonl", "-m", log[:2], "--format", "jsonl", "--nbest", 1
    plain = run(*command)
    assert run(*command, "--lattices", tmp_path / "all.far", "--jobs", 2) == plain
    labels = {}
    for (key, fst), line in zip(
        pynini.Far(tmp_path / "all.far"), plain.out.splitlines(), strict=True
    ):
        result = json.loads(line)
        assert key.endswith(f"-{result['id']}")
        assert shortest(fst) == (
            result["text"],
            pytest.approx(result["candidates"][0]["cost"], abs=0.01),
        )
        assert all(labels.setdefault(word, label) == label for label, word in fst.output_symbols())
    assert len(labels) > len(plain.out.splitlines()) * 10


def test_a_failed_run_leaves_no_archive(run, tmp_path):
    failed = run(
        "decode", "-", "-m", "en", "--lattices", tmp_path / "all.far", stdin='{"strokes": []}\n{'
    )
    assert failed.status == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "words"),
    [("", ""), ("hello, wprld", "Hello , world"), ("a" * 300, "A" + "a" * 299)],
)
def test_a_lattice_has_marks_and_literals(bundled, text, words):
    decoder = bundled("en")
    strokes = decoder.keyboard.strokes(text)
    assert shortest(decoder.lattice(strokes).to_fst())[0].lower() == words.lower()


def test_a_lattice_holds_the_listed_rivals(bundled):
    decoder = bundled("de")
    strokes = decoder.keyboard.strokes("das staubecken")
    fst = decoder.lattice(strokes).to_fst()
    costs = {}
    for _, text, cost in fst.paths(output_token_type=fst.output_symbols()).items():
        costs[text] = min(float(cost), costs.get(text, math.inf))
    best = decoder.decode(strokes).candidates[0]
    assert min(costs, key=costs.get) == best.text == "Das Staubecken"
    assert len(costs) > 1


def test_a_pinyin_lattice():
    converter = keyfst.pinyin.Converter(gpt="none")
    words, cost = shortest(converter.lattice("womenzaibeijing").to_fst())
    assert words.replace(" ", "") == "我们在北京"
    assert cost == pytest.approx(converter.convert("womenzaibeijing").candidates[0].cost, abs=0.01)


@pytest.fixture(scope="module")
def exported(german, tmp_path_factory):
    export(german, folder := tmp_path_factory.mktemp("fsts"))
    return folder


def test_the_example_decodes_with_the_exported_files(exported):
    decode = runpy.run_path(Path(__file__).parents[2] / "examples" / "decode_with_fsts.py")[
        "decode"
    ]
    assert decode(exported, "der wintertsg ist kslt") == "der Wintertag ist kalt"
    assert decode(exported, "das sommerhaus") == "das Sommerhaus"


def test_failure_arcs_give_kenlms_costs(exported):
    reference = pytest.importorskip("kenlm").Model(str(exported / "lm.arpa"))
    units = pynini.SymbolTable.read_text(exported / "units.txt")
    grammar = pynini.Fst.read(exported / "G.phi.fst")
    for sentence in ("der Sommer ist warm", "warm der der ist Tür", "lang"):
        words = pynini.accep(sentence, token_type=units)
        [cost] = compose_with_failures(words, grammar, units.find("#phi")).paths().weights()
        assert float(cost) == pytest.approx(-math.log(10) * reference.score(sentence), abs=0.01)
