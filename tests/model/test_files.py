import os
import random
from pathlib import Path

import msgspec
import numpy as np
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

import keyfst
from keyfst import _native, files
from keyfst.decoder.decoder import search_options
from keyfst.model import cache
from keyfst.model.header import FORMAT_VERSION, HEADER, MAGIC
from keyfst.model.packing import Costs, Integers, Texts
from keyfst.model.stored import StoredModel
from keyfst.model.summary import summarise


@given(
    st.lists(st.integers(-(2**31), 2**31 - 1)),
    st.lists(st.floats(width=32, allow_nan=False)),
    st.lists(st.text(st.characters(exclude_characters="\n", codec="utf-8"))),
)
def test_columns_round_trip(integers, costs, texts):
    assert Integers.pack(integers).unpack().tolist() == integers
    assert Costs.pack(np.array(costs)).unpack().tolist() == costs
    assert Texts.pack(texts).unpack() == texts


def test_a_model_of_each_released_format_opens_whole():
    model = keyfst.Model(Path(__file__).parents[1] / "data" / "format-1.keyfst")
    best = keyfst.Decoder(model).correct("der dampfhändlrr ist grün").candidates[0]
    assert (best.text, model.split("Wintertag")) == ("Der Dampfhändler ist grün", ["Winter", "tag"])
    assert (summarise(model)["ngrams"], best.language) == (236, pytest.approx(17.948, abs=0.01))


def test_a_model_of_format_2_keeps_its_abbreviations_and_mistakes():
    model = keyfst.Model(Path(__file__).parents[1] / "data" / "format-2.keyfst")
    corrected = keyfst.Decoder(model).correct("der dompf stört evtl. die moschinen").text
    assert (corrected, summarise(model)["ngrams"]) == ("Der Dampf stört evtl. die Maschinen", 238)


def test_a_model_of_format_2_keeps_its_layout_and_elisions():
    decoder = keyfst.Decoder(Path(__file__).parents[1] / "data" / "format-2-with-layout.keyfst")
    assert decoder.correct("lisola è bellq").text == "L'isola è bella"


def test_a_model_of_format_1_takes_its_languages_abbreviations():
    decoder = keyfst.Decoder(Path(__file__).parents[1] / "data" / "format-1.keyfst")
    assert decoder.correct("der dampf stört evtl. nicht").text == "Der Dampf stört evtl. nicht"


def test_every_flipped_bit_is_refused(build, tmp_path):
    whole = build("a b\n", "en").path.read_bytes()
    with (tmp_path / "flipped").open("wb", buffering=0) as file:
        file.write(whole)
        for bit in range(8 * len(whole)):
            os.pwrite(file.fileno(), bytes([whole[bit // 8] ^ 1 << bit % 8]), bit // 8)
            with pytest.raises(keyfst.InputError, match=r"damaged|not a keyfst model|format"):
                keyfst.Model(tmp_path / "flipped")
            os.pwrite(file.fileno(), whole[bit // 8 :][:1], bit // 8)


def test_wrong_columns_with_a_right_checksum_never_crash(german, tmp_path):
    chance, refused = random.Random(0), 0
    for _ in range(150):
        stored = msgspec.msgpack.decode(german.path.read_bytes()[HEADER.size :], type=StoredModel)
        part = getattr(stored, chance.choice(("units", "lexicon", "language", "spelling")))
        name = chance.choice(
            [name for name in part.__struct_fields__ if isinstance(getattr(part, name), Integers)]
        )
        values = getattr(part, name).unpack().copy()
        values[chance.randrange(len(values) or 1) :][:1] = chance.choice(
            (-1, 0, 1, 7, 70_000, 2**31 - 1)
        )
        setattr(part, name, Integers.pack(values[: chance.choice((None, None, -1))]))
        stored.save(tmp_path / "wrong")
        try:
            keyfst.Decoder(tmp_path / "wrong").correct("der sommertag", nbest=3)
        except keyfst.InputError:
            refused += 1
    assert 50 < refused < 150


def test_wrong_prepared_arrays_never_crash(german):
    chance, decoder, refused = random.Random(0), keyfst.Decoder(german), 0
    swipe = [(x, y, 12 * at) for at, (x, y) in enumerate(decoder.keyboard.ideal_path("sommertag"))]
    for _ in range(1500):
        words = np.frombuffer(german.prepared, np.uint32, len(german.prepared) // 4).copy()
        for _ in range(3):
            words[chance.randrange(len(words))] = chance.choice(
                (0, 1, 2, 99, 2**31, 2**32 - 1, 0xFF800000, 0xC2000000, 0x7F7FFFFF)
            )
        try:
            typing = _native.Typing(
                _native.Vocabulary(_native.Model(words.view(np.uint8)), (), [], []),
                decoder.keyboard.native,
                search_options(12),
            )
            typing.feed([*decoder.keyboard.strokes("der tag"), swipe])
            typing.candidates(5)
            typing.completions(3, 0)
        except (ValueError, RuntimeError):
            refused += 1
    assert 300 < refused < 1500


def test_a_newer_format_names_the_cure(tmp_path):
    (tmp_path / "m").write_bytes(
        HEADER.pack(MAGIC, FORMAT_VERSION + 1, xxhash.xxh3_128_digest(b""))
    )
    with pytest.raises(keyfst.InputError, match="upgrade keyfst"):
        keyfst.Model(tmp_path / "m")


def test_a_damaged_or_unusable_cache_changes_nothing(german, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SMALL_MODEL_BYTES", 0)
    monkeypatch.setenv("KEYFST_CACHE", str(tmp_path))
    expected = german.prepared.tobytes()
    assert keyfst.Model(german.path).prepared.tobytes() == expected
    [entry] = tmp_path.iterdir()
    for damage in (b"", expected[:-9], expected[:999] + b"?" + expected[1000:]):
        entry.write_bytes(damage)
        assert keyfst.Model(german.path).prepared.tobytes() == expected == entry.read_bytes()
    monkeypatch.setenv("KEYFST_CACHE", str(entry / "below a file"))
    assert keyfst.Model(german.path).prepared.tobytes() == expected


def test_bundled_models_keep_to_their_sizes():
    sizes = {path.name: path.stat().st_size for path in (files.DATA / "models").iterdir()}
    assert sizes.pop("zh-gpt.safetensors") <= 16e6
    assert len(sizes) == 5
    assert max(sizes.values()) <= 10e6
