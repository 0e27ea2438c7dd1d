"""The second pass, with scorers whose taste is known."""

import json
import pickle
import random
import tomllib

import pytest

import keyfst
from keyfst import Decoder, InputError, UserDictionary, files
from keyfst.rescore import Choice, Rescorer, Weights
from keyfst.spatial.layout import Layout

SAMPLES = files.DATA / "samples"


class Likes:
    def __init__(self, *words):
        self.words, self.asked = words, []

    def costs(self, choices):
        self.asked.append(choices)
        return [[-50 * (option in self.words) for option in choice.options] for choice in choices]


class Contrary:
    """Takes any rival over the search's choice."""

    weights = Weights(scorer=1, first_pass=1, beam=20)

    def costs(self, choices):
        return [[1000] + [0] * (len(choice.options) - 1) for choice in choices]


def between(*parts, layout="qwerty"):
    """Taps for each text. Those for a pair of letters, given as a set, land between the two."""
    keys = {key.label: key for key in Layout.load(layout).keys}
    groups = [group for part in parts for group in ([part] if isinstance(part, set) else part)]
    return [
        [(sum(keys[k].x for k in group) / len(group), keys[min(group)].y + 0.03, 200 * at)]
        for at, group in enumerate(groups)
    ]


IN_OR_ON = "it is ", {"i", "o"}, "n the table"


@pytest.mark.parametrize("word", ["in", "on"])
def test_the_scorer_decides_a_doubt(word):
    scorer = Likes(word)
    result = Decoder("en", rescore=scorer).decode(between(*IN_OR_ON), context="Look.", nbest=5)
    assert result.text == f"It is {word} the table"
    assert result.models == ("en", "Likes")
    costs = [candidate.cost for candidate in result.candidates]
    assert costs == sorted(costs)
    assert len({candidate.text for candidate in result.candidates}) == 5
    [choice] = [choice for choice in scorer.asked[0] if word in choice.options]
    assert (choice.before, choice.after) == ("Look. It is ", " the table.")


def test_every_doubt_of_a_long_input_is_settled():
    strokes = between(*(*IN_OR_ON, " and ") * 80)
    for word in ("in", "on"):
        text = Decoder("en", rescore=Likes(word)).decode(strokes).text
        assert text.lower().split() == f"it is {word} the table and".split() * 80


def test_what_is_sure_is_not_asked_about():
    scorer = Likes()
    assert Decoder("en", rescore=scorer).correct("thank you").text == "Thank you"
    assert scorer.asked == []


@pytest.mark.parametrize("options", [{}, {"rejoin": True}])
def test_batches_jobs_and_nbest_change_no_answer(options):
    utterances = list(keyfst.read_log(SAMPLES / "en-swipe.jsonl"))
    decoder = Decoder("en", rescore=Contrary(), **options)
    texts = [result.text for result in decoder.decode_batch(utterances)]
    assert texts != [result.text for result in Decoder("en", **options).decode_all(utterances)]
    for same in (decoder, pickle.loads(pickle.dumps(decoder))):
        assert [result.text for result in same.decode_all(utterances, 7)] == texts


def test_one_call_serves_many_utterances():
    scorer = Likes()
    Decoder("en", rescore=scorer).decode_all(keyfst.read_log(SAMPLES / "en-swipe.jsonl"))
    assert len(scorer.asked) == 1


@pytest.mark.parametrize("options", [{}, {"rejoin": True}])
def test_the_worst_scorer_damages_nothing_that_is_kept(options):
    dictionary = UserDictionary()
    dictionary.learn_all([("Thes", 20)])
    decoder = Decoder("en", dictionary=dictionary, rescore=Contrary(), **options)
    kept = [
        "  ",
        "\t",
        "3.50",
        "ann@exmple.com",
        "https://a.io/teh?x=1",
        "(",
        "?!",
        "😀",
        "Thes",
        "Vrxqoplin",
        " Form ",
    ]
    chance, changed = random.Random(1), 0
    for _ in range(30):
        parts = chance.sample([*kept, "teh", "pn", "bsd", "wprd"], 8)
        text = decoder.correct("so " + " ".join(parts) + " now").text
        changed += (
            text
            != Decoder("en", dictionary=dictionary).correct("so " + " ".join(parts) + " now").text
        )
        assert all(part in text for part in parts if part in kept), (parts, text)
    assert changed > 10
    assert "form" in decoder.decode([*between("a "), "form", *between(" it")]).text


def test_a_learned_word_stays_however_it_was_typed(bundled):
    strokes, dictionary = between(*IN_OR_ON), UserDictionary()
    word = bundled("en").decode(strokes).text.split()[2]
    dictionary.learn_all([(word, 1)])
    rival = Likes(*{"in", "on"} - {word})
    assert (
        Decoder("en", dictionary=dictionary, rescore=rival).decode(strokes).text.split()[2] == word
    )


def test_a_blocked_word_is_never_chosen():
    dictionary = UserDictionary()
    dictionary.block("on")
    decoder = Decoder("en", dictionary=dictionary, rescore=Likes("on"))
    assert decoder.decode(between("it is in the table")).text == "It is in the table"
    assert (
        Decoder("en", rescore=Likes("on")).decode(between("it is in the table")).text
        == "It is on the table"
    )


def test_the_literal_is_still_listed():
    result = Decoder("en", rescore=Contrary()).correct("the wprld is bad", nbest=2)
    assert result.candidates[1].text.lower() == "the wprld is bad"


def test_empty_input():
    assert Decoder("en", rescore=Contrary()).decode([], nbest=3).text == ""


@pytest.mark.parametrize("answer", [[], [[float("nan")] * 9]])
def test_a_faulty_scorer_is_named(answer):
    class Faulty:
        def costs(self, choices):
            return answer

    with pytest.raises(InputError, match="Faulty must give a finite cost"):
        Decoder("en", rescore=Faulty()).decode(between(*IN_OR_ON))
    with pytest.raises(InputError, match="`costs` method"):
        Rescorer(object())


@pytest.mark.parametrize("word", ["他", "她"])
def test_pinyin(word):
    converter = keyfst.pinyin.Converter(gpt="none", rescore=Likes(word))
    assert converter.convert("ta lai le", context="昨天").text == f"{word}来了"
    tapping = keyfst.pinyin.TapDecoder("zh", rescore=Likes(word))
    assert tapping.correct("talaile").text == f"{word}来了"


def test_the_bundled_gpt_is_a_scorer():
    from keyfst.pinyin.gpt.scorer import GptScorer

    [[right, wrong, short]] = GptScorer().costs(
        [Choice("中国的首都是", ("北京", "背景", "呗"), "市")]
    )
    assert right < min(wrong, short) - 2
    assert keyfst.pinyin.Converter(gpt="none", rescore="zh-gpt").models == ("zh", "zh-gpt")
    assert (
        keyfst.pinyin.TapDecoder("zh", rescore="zh-gpt").correct("beijing", "首都是").text == "北京"
    )


ARPA = """\\data\\
ngram 1=9
ngram 2=2

\\1-grams:
-99\t<s>\t0
-1\t</s>
-3\t<unk>
-1\tit\t0
-1\tis\t0
-12\tin\t0
-12\ton\t0
-1\tthe\t0
-1\tcafé\t0

\\2-grams:
-0.1\tis {word}
-0.5\t<s> it

\\end\\
"""


@pytest.fixture
def arpa(tmp_path):
    pytest.importorskip("kenlm")

    def arpa(word, change=str, name=None):
        with files.write_text(path := tmp_path / (name or f"{word}.arpa")) as file:
            file.write(change(ARPA.replace("{word}", word)))
        return path

    return arpa


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (str, None),
        (str, "lm.arpa.xz"),
        (lambda text: "\ufeff" + text.replace("\n", "\r\n"), None),
        (lambda text: "A title\n\n" + text, None),
        (lambda text: text.replace("é", "e\u0301"), None),
        (lambda text: text.replace("\tit", "\tIT").replace(" it", " IT"), None),
    ],
)
def test_arpa_costs(arpa, change, name):
    scorer = Rescorer(arpa("on", change, name)).scorer
    [costs] = scorer.costs([Choice("It is ", ("on", "in", "zzz"), " the café.")])
    rest = 0.5 + 1 + 1 + 1 + 1
    assert costs == pytest.approx(
        [2.302585 * (rest + 0.1), 2.302585 * (rest + 12), 2.302585 * (rest + 3) + 6]
    )


@pytest.fixture
def log(tmp_path):
    line = json.dumps({"text": "it is in the table", "strokes": between(*IN_OR_ON)})
    (tmp_path / "log.jsonl").write_text(f"{line}\n" * 20)
    return tmp_path / "log.jsonl"


def test_commands(run, arpa, log, tmp_path):
    for word in ("in", "on"):
        decoded = run("decode", log, "-m", "en", "--rescore", arpa(word), "--jobs", 2)
        assert (decoded.out, decoded.err) == (f"It is {word} the table\n" * 20, "")
    assert (
        run("correct", "-m", "en", "--rescore", arpa("on"), "it is pn the table").out
        == "It is on the table\n"
    )
    assert (
        run("pinyin", "convert", "--gpt", "none", "--rescore", arpa("on"), "women").out == "我们\n"
    )


def test_against_rescorers_and_parameter_files(run, arpa, log, tmp_path):
    def rates(*options):
        summary = json.loads(run("eval", log, "-m", "en", "--json", *options).out)
        return summary["wer"], summary["against"]["wer"]

    assert rates("--rescore", arpa("in"), "--against", arpa("on")) == (0, 20)
    assert rates("--rescore", arpa("in"), "--against", "none") == (0, 20)
    (tmp_path / "deaf.toml").write_text('[rescorers."in.arpa"]\nscorer = 0\n')
    assert rates("--rescore", arpa("in"), "--against", tmp_path / "deaf.toml") == (0, 20)
    assert rates(
        "--rescore", arpa("in"), "--spatial", tmp_path / "deaf.toml", "--against", "default"
    ) == (20, 0)
    assert "bundled models" in run("eval", log, "-m", "en", "--against", "english").err


def test_fit_learns_to_distrust_a_wrong_model(run, arpa, tmp_path):
    line = json.dumps({"text": "it is on the table", "strokes": between(*IN_OR_ON)})
    options = "-", "-m", "en", "--rescore", arpa("in")
    assert run("fit", *options, "-o", tmp_path / "fitted.toml", stdin=f"{line}\n" * 5).status == 0
    assert (
        tomllib.loads((tmp_path / "fitted.toml").read_text())["rescorers"]["in.arpa"]["scorer"]
        < 0.2
    )
    assert (
        run("decode", *options, "--spatial", tmp_path / "fitted.toml", stdin=line).out
        == "It is on the table\n"
    )


def test_wrong_sources(run, arpa, log):
    for source, message in {
        "missing.arpa": "no such file or folder",
        "./nowhere/model": "no such file or folder",
        log: "no ARPA or KenLM file",
        arpa("on", lambda text: text[:90]): "KenLM cannot read it",
    }.items():
        failed = run("correct", "-m", "en", "--rescore", source, "hello")
        assert failed.status == 2
        assert message in failed.err
    assert (
        "overwrite an input"
        in run("decode", log, "-m", "en", "--rescore", arpa("in"), "-o", arpa("in")).err
    )
