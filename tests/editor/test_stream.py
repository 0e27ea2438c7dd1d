import pytest

import keyfst
from keyfst import UserDictionary, files
from keyfst.evaluation.suggestions import SuggestionTally
from keyfst.pinyin import Converter


def play(decoder, script, stream=None, context="und"):
    """Words are tapped, or swiped if they start with ~."""
    stream = stream or decoder.stream(context)
    for word in script.split(" "):
        if word.startswith("~"):
            stream.swipe(
                [(x, y, 12 * at) for at, (x, y) in enumerate(decoder.keyboard.ideal_path(word))]
            )
        else:
            for stroke in decoder.keyboard.strokes(word.replace("_", " ")):
                stream.feed(stroke)
    return stream


def offered(decoder, script, context="und", limit=3):
    return [
        suggestion.text for suggestion in play(decoder, script, context=context).candidates(limit)
    ]


@pytest.fixture
def personal(bundled):
    return lambda name: keyfst.Decoder(bundled(name).model, dictionary=UserDictionary())


@pytest.mark.parametrize("name", ["de-tap", "de-swipe"])
def test_a_stream_run_to_its_end_gives_the_batchs_result(bundled, name):
    decoder = bundled("de")
    for utterance in keyfst.read_log(files.DATA / "samples" / f"{name}.jsonl"):
        stream = decoder.stream()
        for stroke in utterance.strokes:
            stream.feed(stroke)
            assert stream.candidates()
        batch = decoder.decode(utterance.strokes).candidates[0]
        assert stream.result().candidates[0] == batch
        assert stream.commit() == batch.text


@pytest.mark.parametrize(
    ("model", "context", "script", "expected"),
    [
        ("da", "et", "cykelværks", "cykelværksted"),
        ("de", "der", "kühlschr", "Kühlschrank"),
        ("de", "die", "gartenschauk", "Gartenschaukel"),
        ("de", "", "vielen_", "Dank"),
        ("en", "", "thank_", "you"),
        ("en", "so", "tomoro", "tomorrow"),
        ("en", "", "no._th", "The"),
        ("de", "und", "nichr", "nichr"),
    ],
)
def test_among_three_suggestions(bundled, model, context, script, expected):
    assert expected in offered(bundled(model), script, context)


def test_completion_within_a_compound_that_the_lexicon_never_held(german):
    assert "Dampfhändler" in offered(keyfst.Decoder(german), "dampfhä", "der")


def test_choosing_and_undoing(bundled):
    decoder = bundled("en")
    stream = play(decoder, "see_you_tomo", context="")
    before = stream.text
    stream.choose(next(s for s in stream.candidates() if s.text == "tomorrow"))
    assert play(decoder, "~morning", stream).text == "See you tomorrow morning"
    stream.backspace()
    stream.undo()
    assert (stream.text, stream.committed) == (before, "")


@pytest.mark.parametrize(
    ("model", "script", "joined"),
    [
        ("de", "die ~küchen ~lampe", "die Küchenlampe"),
        ("nl", "een_EU_land", "een EU-land"),
        ("nl", "de_zee_egel", "de zee-egel"),
    ],
)
def test_joining(bundled, model, script, joined):
    stream = play(bundled(model), script)
    stream.join()
    assert stream.commit() == joined


def test_shift_and_caps_lock(bundled):
    decoder = bundled("de")
    stream = decoder.stream("das")
    stream.caps_lock()
    stream.type("maß")
    assert [s.text for s in stream.candidates()][:2] == ["MAẞ", "MASS"]
    stream.accept()
    stream.caps_lock()
    stream.shift()
    assert play(decoder, "~und ~auch", stream).text == "MAẞ Und auch"


def test_choosing_loses_no_word_that_the_best_reading_had_merged(bundled):
    stream = play(bundled("en"), "tomo_rrow")
    assert stream.text == "tomorrow"
    stream.choose(next(s for s in stream.candidates() if s.source == "literal"))
    assert stream.text == "tomo rrow "


def test_a_bad_stroke_changes_nothing(bundled):
    stream = play(bundled("en"), "hel")
    with pytest.raises(keyfst.InputError):
        stream.tap(300, 80)
    assert play(bundled("en"), "lo", stream).commit() == "hello"


def test_a_learned_word_works_at_once_in_every_way(personal):
    decoder = personal("de")
    stream = play(decoder, "zorblac")
    decoder.words.dictionary.learn("Zorblax")
    assert stream.text == play(decoder, "~zorblax").text == "Zorblax"
    assert "Zorblax" in offered(decoder, "zorb")
    assert play(decoder, "zorblacmaschine").text == "Zorblaxmaschine"
    assert play(decoder, "~gartenzorblax").text == "Gartenzorblax"


def test_a_learned_pair_keeps_its_case(personal):
    decoder = personal("de")
    decoder.words.dictionary.learn("vielen Quark")
    assert offered(decoder, "vielen_")[0] == "Quark"


def test_a_forgotten_typo_is_corrected_again(personal):
    decoder = personal("de")
    decoder.words.teach("nichr")
    assert decoder.correct("nichr", "und").text == "nichr"
    decoder.words.dictionary.forget("Nichr")
    assert decoder.correct("nichr", "und").text == "nicht"


def test_undoing_a_correction_teaches_that_stream_alone(bundled):
    decoder = bundled("en")
    stream = play(decoder, "Peoplw")
    stream.accept()
    assert stream.text == "People "
    stream.undo()
    stream.accept()
    assert play(decoder, "~peoplw", stream).text.startswith("Peoplw ")
    assert "Peoplw" in [s.text for s in stream.candidates(5)]
    assert play(decoder, "Peoplw").text == "People"


def test_a_blocked_word_is_never_offered_yet_survives_when_typed(personal):
    decoder = personal("de")
    decoder.words.dictionary.block("Mist")
    for script in ("Misr", "~mist", "mis", "misrhaufen", "~misthaufen", "pferdemisr"):
        words = [
            word for text in offered(decoder, script, "so ein", 8) for word in text.lower().split()
        ]
        assert not {"mist", "misthaufen", "pferdemist"} & set(words)
    assert decoder.correct("Mist", "so ein").text == "Mist"
    assert decoder.correct("minister", "so ein").text == "Minister"


def test_two_languages(bundled):
    decoder = keyfst.Decoder(bundled("da").model, second=bundled("en").model)
    assert decoder.correct("jeg bor i byen").text == "Jeg bor i byen"
    assert decoder.correct("det er neighbourhoid", "ja").text == "det er neighbourhood"


def test_keystroke_savings_are_counted(german):
    tally = SuggestionTally()
    tally.add(keyfst.Decoder(german), "Der Sommer ist Xy")
    assert (tally.unaided, tally.keystrokes) == (18, 6)


def test_a_chosen_pinyin_candidate_stays():
    stream = Converter(gpt="none").stream()
    stream.type("xian")
    stream.choose(next(s for s in stream.candidates(100) if s.text == "西岸"))
    stream.type("dechengshi")
    stream.choose(next(s for s in stream.candidates() if s.text == "的"))
    assert (stream.pending, stream.text) == ("chengshi", "西岸的城市")
    stream.undo()
    assert (stream.committed, stream.pending) == ("西岸", "dechengshi")


@pytest.mark.parametrize("gpt", ["none", None])
def test_personal_pinyin_phrases(gpt):
    dictionary = UserDictionary()
    converter = Converter(gpt=gpt, dictionary=dictionary)
    dictionary.learn("鲲梧", "kun wu")
    dictionary.block("朋友")
    assert "鲲梧" in [c.text for c in converter.convert("kunwu").candidates]
    assert not any("朋友" in c.text for c in converter.convert("wodepengyou").candidates)


@pytest.mark.parametrize(
    ("model", "blocked", "forms"),
    [
        ("en", "slap", "slaps slapped slapping"),
        ("en", "hate", "hated hating"),
        ("de", "Idiot", "idioten vollidioten"),
    ],
)
def test_blocking_a_word_blocks_its_inflections(personal, model, blocked, forms):
    decoder = personal(model)
    assert all(
        form in map(str.lower, offered(decoder, f"~{form}", limit=8)) for form in forms.split()
    )
    decoder.words.dictionary.block(blocked)
    for form in forms.split():
        assert form not in map(str.lower, offered(decoder, f"~{form}", limit=8))
        assert decoder.correct(form, "so").text.lower() == form


def test_a_learned_sentences_first_capital_says_nothing(personal):
    decoder = personal("en")
    decoder.words.dictionary.learn("Plumbers are dear. Glorbles too. Zorblax Smith said so")
    text = "we need plumbers and glorbles from zorblax"
    assert decoder.correct(text, "so").text == "we need plumbers and glorbles from Zorblax"
    assert decoder.words.dictionary.followers("dear") == []


def test_an_earlier_word_has_rivals_however_sure_it_is(bundled):
    stream = bundled("en").stream()
    stream.paste("It is from home")
    stream.move(8)
    offered = [suggestion.text.lower() for suggestion in stream.candidates(3)]
    assert offered[0] == "from"
    assert offered[1] == "form"
