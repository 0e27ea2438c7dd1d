"""Seeded damage and concurrency. tests/sanitize.sh also runs these under the sanitizers."""

import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import keyfst
from keyfst import files
from keyfst.build import import_arpa
from keyfst.language import Language

ARPA = b"\\data\\\nngram 1=4\nngram 2=1\n\\1-grams:\n-1 <s> -0.5\n-1 </s>\n-0.5 as|1 -0.1\n-0.5 we\n\\2-grams:\n-0.2 <s> we\n\\end\\\n"
SPLINTERS = [
    b"",
    b"-",
    b"9e99",
    b"[",
    b"]",
    b'"',
    b"\n",
    b" ",
    b"|9",
    b"7|",
    b"\xff",
    b"null",
    b"inf",
    b"\\",
    b"\0",
]


def damaged(data, chance):
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(data))
        data = data[:at] + chance.choice(SPLINTERS) + data[at + chance.randint(0, 3) :]
    return data


def test_damaged_logs_never_crash(run, german, tmp_path):
    chance, statuses = random.Random(0), set()
    line = (files.DATA / "samples" / "de-swipe.jsonl").read_bytes().splitlines()[0]
    for _ in range(150):
        (tmp_path / "log").write_bytes(damaged(line, chance))
        statuses.add(run("decode", tmp_path / "log", "-m", german.path).status)
    assert statuses == {0, 2}


def test_damaged_arpa_files_never_crash(tmp_path):
    chance, outcomes = random.Random(0), set()
    for _ in range(250):
        (tmp_path / "lm").write_bytes(damaged(ARPA, chance))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                import_arpa(tmp_path / "lm", Language.load("de")).save(tmp_path / "m")
            outcomes.add(bool(keyfst.Decoder(tmp_path / "m").correct("we as").text))
        except keyfst.InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("dictionary", [False, True])
def test_streams_on_several_threads_share_one_model(dictionary):
    model = keyfst.Model(__file__.replace("test_fuzz.py", "data/format-1.keyfst"))
    decoder = keyfst.Decoder(model, dictionary=keyfst.UserDictionary() if dictionary else None)
    swipe = [(x, y, 12 * at) for at, (x, y) in enumerate(decoder.keyboard.ideal_path("sommer"))]

    def type_and_learn(number):
        stream = decoder.stream()
        for stroke in [*decoder.keyboard.strokes("der"), swipe]:
            stream.feed(stroke)
            stream.candidates()
        assert decoder.decode_all([keyfst.Utterance(strokes=[swipe])] * 3)[2].text == "Sommer"
        decoder.words.teach("qq" * (number % 5 + 1))
        return stream.commit()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(type_and_learn, range(40))) == {"Der Sommer"}
