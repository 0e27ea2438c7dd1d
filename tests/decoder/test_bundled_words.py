"""What the bundled models know and expect. The examples are model-labelled."""

import pytest


def predicted(decoder, context):
    return [suggestion.text for suggestion in decoder.stream(context).candidates(3)]


@pytest.mark.parametrize(
    ("model", "context", "unwanted"),
    [
        *((model, "", "Tom") for model in ("da", "de", "en", "nl")),
        ("de", "Ich bin ", "ich"),
        ("en", "I ", "e"),
    ],
)
def test_no_prediction_betrays_the_corpus(bundled, model, context, unwanted):
    assert unwanted not in predicted(bundled(model), context)


def test_a_comma_changes_what_is_expected(bundled):
    assert predicted(bundled("de"), "Ich glaube, ") != predicted(bundled("de"), "Ich glaube ")


@pytest.mark.parametrize(
    ("model", "word"),
    [
        *(("en", word) for word in ("definately", "recieve", "Tomo", "onth")),
        *(("de", word) for word in ("vieleicht", "daß", "bißchen", "Viell")),
        ("nl", "mischien"),
        ("da", "desvære"),
    ],
)
def test_typos_and_fragments_are_no_words(bundled, model, word):
    assert bundled(model).model.token(word) is None
    assert bundled(model).model.token(word.lower()) is None
