import functools
import io
import random
import sys
import warnings
from dataclasses import dataclass

import pytest
from hypothesis import settings

import keyfst
from keyfst.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

GERMAN = """\
Der Sommer ist warm und der Tag ist lang
Ein Sommertag ist ein Tag im Sommer
Der Wintertag ist kalt und der Winter ist lang
Die Versicherung zahlt und der Betrüger lacht
Ein Betrüger kennt die Versicherung nicht
Der Händler kauft ein Modell und zwei Maschinen
Die Maschinen machen Dampf für das Modell
Der Dampf stört den Händler nicht
Der Stau steht vor dem Becken
Der Staub liegt in den Ecken
Das Haus hat eine Tür und die Haustür ist grün
Wir essen das Essen auf der Straße
"""


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEYFST_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def bundled():
    """A decoder for a bundled model."""
    model = functools.cache(keyfst.Model)
    return functools.cache(lambda name, layout=None: keyfst.Decoder(model(name), layout))


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Build a model from a text, and load it."""
    from keyfst.build import Settings, build_model
    from keyfst.language import Language

    def build(text, language="de", word_lists=(), vocabulary=None, **options):
        folder = tmp_path_factory.mktemp("model")
        (folder / "corpus.txt").write_text(text, "utf-8")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            stored = build_model(
                [folder / "corpus.txt"],
                Language.load(language),
                Settings(**options),
                word_lists,
                vocabulary,
            )
        stored.save(folder / "tiny.keyfst")
        return keyfst.Model(folder / "tiny.keyfst")

    return build


@pytest.fixture(scope="session")
def german_text():
    return GERMAN * 3


@pytest.fixture(scope="session")
def german(build, german_text):
    return build(german_text)


@pytest.fixture(scope="session")
def annotated_text():
    """Random words over three binding classes, with frequencies that fall as real ones do."""
    chance = random.Random(1)
    stems = [a + b + c for a in "asdw" for b in ("a", "e", "es") for c in ("", "d", "s")]

    def stem():
        return stems[int(len(stems) * chance.random() ** 3)]

    def word():
        forms = (
            stem(),
            f"{stem()}|1 1|{stem()}",
            f"{stem()}|1 1|{stem()}|1 1|{stem()}",
            f"un|2 2|{stem()}",
        )
        return chance.choices(forms, (14, 4, 1, 1))[0]

    return "".join(" ".join(word() for _ in range(chance.randint(1, 7))) + "\n" for _ in range(700))


@pytest.fixture(scope="session")
def pruned(build, annotated_text):
    return build(annotated_text, "en", annotated=True, max_ngrams=1200)


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def expanded(tmp_path_factory):
    """A model's exported L_w; a G with every arc spelled out; and a way to write their output."""
    import numpy as np
    import pynini

    from keyfst.build.export import export
    from keyfst.model.stored import opened

    @functools.cache
    def expanded(model, ends_sentence=True):
        folder = tmp_path_factory.mktemp("export")
        export(model, folder)
        with opened(model.path) as stored:
            ngrams = stored.language.unpack()
        tokens = range(ngrams.vocabulary_size)
        grammar = pynini.Fst()
        grammar.add_states(len(tokens) ** 2)  # A state for each pair of tokens.
        grammar.set_start(0)
        for first in tokens:
            for second in tokens:
                row = ngrams.find(np.array([first + 1]), np.array([second]))[0] or second + 1
                costs = ngrams.score(np.full(len(tokens), row), np.array(tokens))
                state = first * len(tokens) + second
                grammar.set_final(state, costs[1] if ends_sentence else 0)
                for token in tokens[3:]:
                    grammar.add_arc(
                        state,
                        pynini.Arc(
                            token + 1, token + 1, costs[token], second * len(tokens) + token
                        ),
                    )

        def write(labels):
            units = [model.unit(label - 1) for label in labels if label]
            return "".join(
                u.text + " " * (model.language.spaced and not u.right) for u in units
            ).strip()

        return pynini.Fst.read(folder / "Lw.fst"), grammar, write

    return expanded
