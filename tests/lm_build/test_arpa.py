import math
import random

import numpy as np
import pytest

import keyfst
from keyfst.build import import_arpa
from keyfst.build.export import export
from keyfst.language import Language
from keyfst.lexicon.units import Unit
from keyfst.lm_build.arpa import read_arpa
from keyfst.lm_build.ngrams import END

ARPA = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-99\t<s>\t-0.3
-0.7\t</s>
-2\t<unk>
-0.5\tblåbær\t-0.2
-0.4\tog

\\2-grams:
-0.1\t<s> blåbær
-0.2\tblåbær og

\\end\\
"""


def imported(path, language="en", **options):
    import_arpa(path, Language.load(language), **options).save(path.with_suffix(".keyfst"))
    return keyfst.Model(path.with_suffix(".keyfst"))


def from_text(tmp_path, text, **options):
    (tmp_path / "lm.arpa").write_text(text, "utf-8")
    return imported(tmp_path / "lm.arpa", **options)


def log10(model, sentence):
    tokens = [model.token(*Unit.parse(word)) for word in sentence.split()]
    return -model.native.score(model.native.start(), [*tokens, END])[0] / math.log(10)


def test_kenlm_and_a_reimport_score_the_exported_model_alike(pruned, annotated_text, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    export(pruned, tmp_path)
    theirs, again = kenlm.Model(str(tmp_path / "lm.arpa")), imported(tmp_path / "lm.arpa")
    chance = random.Random(0)
    shuffled = [" ".join(chance.sample(annotated_text.split(), 6)) for _ in range(100)]
    for sentence in annotated_text.splitlines()[:100] + shuffled:
        assert log10(pruned, sentence) == pytest.approx(theirs.score(sentence), abs=1e-3)
        assert log10(pruned, sentence) == pytest.approx(log10(again, sentence), abs=1e-4)


def test_a_reimported_model_decodes_alike_with_its_borrowed_parts(german, tmp_path):
    export(german, tmp_path)
    ours, theirs = (
        keyfst.Decoder(model).correct("der dampfhändler ist kakt", nbest=8).candidates
        for model in (german, imported(tmp_path / "lm.arpa", "de"))
    )
    assert [c.text for c in ours] == [c.text for c in theirs]
    assert [c.cost for c in ours] == pytest.approx([c.cost for c in theirs])


def test_the_class_correction_is_applied_on_import(build, annotated_text, tmp_path):
    raw = build(annotated_text, "en", annotated=True, renormalize=False)
    export(raw, tmp_path)
    model = imported(tmp_path / "lm.arpa")
    assert model.info.corrections == pytest.approx(raw.info.corrections, abs=0.01)
    _, state = model.native.score(0, [model.token("aa", 0, 1)])
    heads = np.flatnonzero(model.units["left"] == 1).tolist()
    assert sum(math.exp(-model.native.score(state, [head])[0]) for head in heads) == pytest.approx(
        1, abs=1e-4
    )


@pytest.mark.parametrize(
    "dialect",
    [
        ARPA,
        ARPA.replace("\t", "  "),
        ARPA.replace("\n\n\\end", "\n\\end"),
        ARPA.replace("2=2", "2=2\nngram 3=0").replace("\\end", "\\3-grams:\n\n\\end"),
        "\ufeffMade by some tool\n" + ARPA.replace("\n", "\r\n").replace("å", "a\u030a"),
    ],
)
def test_dialects_give_the_same_scores(tmp_path, dialect):
    model = from_text(tmp_path, dialect)
    assert log10(model, "blåbær og") == pytest.approx(-0.1 - 0.2 - 0.7)
    assert log10(model, "og blåbær") == pytest.approx(-0.3 - 0.4 - 0.5 - 0.2 - 0.7)


def test_unigrams_without_sentence_markers_load_with_one_warning(tmp_path):
    with pytest.warns(UserWarning, match="lacks <s>") as caught:
        model = from_text(tmp_path, "\\data\\\nngram 1=2\n\\1-grams:\n-0.3 ja\n-0.4 nee\n\\end\\\n")
    assert len(caught) == 1
    assert keyfst.Decoder(model).correct("ja nwe").text == "Ja nee"


def test_a_fivegram_whose_histories_were_pruned_is_still_found(tmp_path):
    text = ARPA.replace("2=2", "2=2\nngram 5=1").replace(
        "\\end", "\\5-grams:\n-0.01 og og og og og\n\\end"
    )
    assert log10(from_text(tmp_path, text), "og og og og og") == pytest.approx(
        -0.3 - 4 * 0.4 - 0.01 - 0.7
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.4\tog", "oops\tog", "line 10: cannot read"),
        ("-0.4\tog", "nan\tog", "line 10: cannot read"),
        ("-0.4\tog", "0.4\tog", "line 10: cannot read"),
        ("blåbær og", "blåbær eller", "line 14: 'eller' is not among"),
        ("\\end\\\n", "", "ends before"),
        ("2=2", "2=3", "promises 3 2-grams"),
        ("\\2-grams", "\\6-grams", "line 12: order 6"),
        ("\\data\\", "", "no .data. line"),
    ],
)
def test_a_malformed_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "lm.arpa").write_text(ARPA.replace(old, new), "utf-8")
    with pytest.raises(keyfst.InputError, match=message):
        read_arpa(tmp_path / "lm.arpa")


@pytest.mark.parametrize("heading", ["iARPA", "qARPA 2 256 256"])
def test_irstlm_formats_are_refused(tmp_path, heading):
    with pytest.raises(keyfst.InputError, match="compile-lm --text=yes"):
        from_text(tmp_path, f"{heading}\n\n{ARPA}")


def unigrams(words):
    rows = "".join(f"-1 {word}\n" for word in words.split())
    return f"\\data\\\nngram 1={len(words.split())}\n\\1-grams:\n{rows}\\end\\\n"


@pytest.mark.parametrize("markers", ["<s> </s> <unk> [noise]", "<S> </S> <UNK>"])
def test_a_model_in_capitals_does_not_shout(tmp_path, markers):
    with pytest.warns(UserWarning, match="all in capitals"):
        model = from_text(tmp_path, unigrams(f"{markers} HELLO WORLD I DON'T LIKE LONDON"))
    typed = "world hello i dont like london"
    assert keyfst.Decoder(model).correct(typed).text == "World hello I don't like London"


def test_capitals_among_other_words_stay(tmp_path):
    model = from_text(tmp_path, unigrams("<s> </s> the NASA USA"))
    assert keyfst.Decoder(model).correct("the nasa").text == "The NASA"
