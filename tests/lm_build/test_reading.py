"""Reading text in blocks gives what reading it whole would."""

import gzip
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from keyfst import InputError, files
from keyfst.language import Language
from keyfst.lm_build import corpus
from keyfst.lm_build.reading import Cutter
from keyfst.lm_build.workspace import Workspace
from keyfst.text.tokens import tokeniser

TERMS = tokeniser(Language.load("de")).terms
FRAGMENTS = [
    *"z. B. Ä. é. e\u0301. İ. Dr. evtl. 3. 12.5. 1,5 a I l' qu’ 's don't Haus über हिन्दी 你好。".split(),
    *'www.a.de/x @me #tag --flag -x - -- :) :D (c) a) " « » ? ! ... . , 😀 \u0301 \u00ad'.split(),
    *["eightlet", "eightlets", "w" * 63, "w" * 70, "\t", "\u00a0", "\u2028", "\n", *" " * 20],
]


@pytest.mark.parametrize("language", ["de", "en", "nl", "fr", "tr"])
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
@example("Das ist z. B. gut, d. Ä. auch. U. S. A. Ende")
def test_cutting_each_run_once_gives_the_tokenisers_terms(language, text):
    terms = tokeniser(Language.load(language)).terms
    piece = Cutter(terms, 1000)(files.Lines(f"{text}\n".encode(), "text", 2, 0))
    expected = terms(unicodedata.normalize("NFC", text) + "\n")
    expected = [b for a, b in zip(["\n", *expected], expected, strict=False) if a + b != "\n\n"]
    assert [piece.words[word] for word in piece.text] == expected


def read(path):
    found = corpus.read_corpus([path], TERMS, Workspace())
    return " ".join(found.words[word] for block in found.blocks for word in block)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize("block_bytes", [1, 7, 1000])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, line_end, block_bytes):
    monkeypatch.setattr(corpus, "BLOCK_BYTES", block_bytes)
    text = line_end.join(["\ufeffgru\u0308ne Tür", "zu", "schöne Grüße"])
    (tmp_path / "text.gz").write_bytes(gzip.compress(text.encode()))
    assert read(tmp_path / "text.gz") == "grüne Tür \n zu \n schöne Grüße \n"


@pytest.mark.parametrize(
    ("line", "problem"),
    [(b"T\xfcr", "not UTF-8"), (b"a\0b\0", "UTF-16"), (b"x " * 30, "break it into lines")],
)
def test_a_fault_in_a_later_block_names_its_line(tmp_path, monkeypatch, line, problem):
    monkeypatch.setattr(corpus, "BLOCK_BYTES", 20)
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 50)
    (tmp_path / "text").write_bytes(b"ein Haus\r\n" * 11 + line + b"\nEnde\n")
    with pytest.raises(InputError, match=f"text, line 12: .*{problem}"):
        read(tmp_path / "text")
