"""What the languages' files decide, on small texts. The expected texts are model-labelled."""

import functools
import json
import re

import pytest

import keyfst
from keyfst.adapt import adapt
from keyfst.language import Language
from keyfst.spatial.layout import Layout, key_for

TEXTS = {
    "fr": """L'ami de Paul est là. Je pense qu'il dort et qu'elle arrive demain.
J'ai vu un arbre en Italie. Il s'inquiète pour une orange. C'est la lettre du jour.
Bonjour, mon cœur ! Il dit oui. La vitamine C est bonne aujourd'hui. Il est à gauche.""",
    "sv": "Hon har ett långt hår. Vår klass har en buss. Vilken skillnad på en station!",
    "es": "Hola, ¿qué tal estás hoy? ¡Muy bien, gracias! El niño está en España.",
    "tr": """İyi günler, bugün ışık çok iyi. Işık söndü. Ben İstanbul ve Isparta için geldim.
Bu su çok ılık ama ilik değil.""",
    "el": "Καλημέρα φίλε μου. Ο δρόμος είναι μακρύς. Η Άννα είναι εδώ. Έλα τώρα, άνθρωπε.",
    "ru": "Ёлка стоит дома. Наша ёлка ещё растёт. Мой подъезд рядом. Это мой партнер.",
    "hi": "मुझे हिन्दी पसंद है। यह किताब अच्छी है। मैं हिन्दी सीख रहा हूँ। आप कैसे हैं?",
}
INSCRIPT = ["ौैाीूबहगदजड", "ोे्िुपरकतचट", "ँंमनवलसयखछझआ"]


@pytest.fixture(scope="module")
def model(build, tmp_path_factory):
    hindi = tmp_path_factory.mktemp("language") / "hi.toml"
    hindi.write_text(f'name = "hi"\nlayout = {json.dumps(INSCRIPT)}')
    return functools.cache(
        lambda name: build(f"{TEXTS[name]}\n" * 3, hindi if name == "hi" else name)
    )


def strokes(decoder, script):
    """~word is a swipe, which ends at the next ~ or /. The rest is tapped."""
    made = []
    for swiped, tapped in re.findall(r"~([^~/]+)/?|([^~]+)", script):
        path = decoder.keyboard.ideal_path(swiped).tolist() if swiped else []
        made += [[(x, y, 16 * at) for at, (x, y) in enumerate(path)]] if path else []
        made += decoder.keyboard.strokes(tapped)
    return made


@pytest.mark.parametrize(
    ("name", "script", "expected"),
    [
        # The text has none of these words after these elided ones, and no t' or d' at all.
        ("fr", "t'inquiète", "T'inquiète"),
        ("fr", "tinquiete", "T'inquiète"),
        ("fr", "jarrive demain", "J'arrive demain"),
        ("fr", "j arrive", "J'arrive"),
        ("fr", "k'arbre", "L'arbre"),
        ("fr", "l’orsnge", "L’orange"),
        ("fr", "litalie", "L'Italie"),
        ("fr", "L'italie", "L'Italie"),
        ("fr", "l'ami d'Yggdrasil", "L'ami d'Yggdrasil"),
        ("fr", "~jarrive~demain", "J'arrive demain"),
        ("fr", "l'~arbre", "L'arbre"),
        ("fr", "l~arbre", "L'arbre"),
        ("fr", "~je~pense~qu~elle~dort", "Je pense qu'elle dort"),
        ("fr", "j'pense aujourd'hui", "J'pense aujourd'hui"),
        ("fr", "la lettre l", "La lettre l"),
        ("fr", "la vitamine C est à 5 m à gauche", "La vitamine C est à 5 m à gauche"),
        ("fr", "l' ami", "L' ami"),
        ("fr", "mon coeur", "Mon cœur"),
        ("fr", "il dit : « oui ? » et il dort ; oui !", "Il dit : « oui ? » et il dort ; oui !"),
        ("fr", "bonjour\u202f! oui! à 12:30", "Bonjour\u202f! Oui! À 12:30"),
        ("fr", "~il~dit/:«~bonjour/»~et~dort/?!~oui/.", "Il dit : « bonjour » et dort ?! Oui."),
        ("es", "hola, ¿que tal estas? ¡muy bien!", "Hola, ¿qué tal estás? ¡Muy bien!"),
        ("es", "~hola/,¿~qué~tal/?¡~muy~bien/!", "Hola, ¿qué tal? ¡Muy bien!"),
        ("sv", "hon har ett hår", "Hon har ett hår"),  # A letter with a key is no accent.
        ("sv", "en klasskillnsd", "En klasskillnad"),
        ("sv", "~en~busstation", "En busstation"),
        ("tr", "iyi günler. ışık söndü", "İyi günler. Işık söndü"),
        ("tr", "ben istanbul ve ısparta için", "Ben İstanbul ve Isparta için"),
        ("tr", "İstanbyl ve Ispsrta", "İstanbul ve Isparta"),
        ("tr", "BUGÜN IŞIK İÇİN GELDİN", "BUGÜN IŞIK İÇİN GELDİM"),
        ("tr", "~istanbul~çok~ılık", "İstanbul çok ılık"),
        ("el", "ο δρομοσ ειναι μακρυς", "Ο δρόμος είναι μακρύς"),
        ("el", "ελα τωρα αννα", "Έλα τώρα Άννα"),
        ("el", "ΚΑΛΗΜΕΡΑ ΔΡΟΜΟΣ", "ΚΑΛΗΜΕΡΑ ΔΡΟΜΟΣ"),
        ("el", "~καλημέρα~άννα", "Καλημέρα Άννα"),
        ("ru", "елка еще растет", "Ёлка ещё растёт"),
        ("ru", "мой партнёр", "Мой партнёр"),
        ("ru", "~мой~подьезд", "Мой подъезд"),
        ("hi", "मुझे हिन्दी पसंद है।", "मुझे हिन्दी पसंद है।"),
        ("hi", "यह कितीब हिनदी", "यह किताब हिन्दी"),
        ("hi", "~हिन्दी~किताब", "हिन्दी किताब"),
    ],
)
def test_typing(model, name, script, expected):
    decoder = keyfst.Decoder(model(name))
    stream = decoder.stream()
    for stroke in strokes(decoder, script):
        stream.feed(stroke)
        stream.candidates()
    assert (decoder.decode(strokes(decoder, script)).text, stream.commit()) == (expected, expected)
    assert "~" in script or decoder.correct(script).text == expected


def test_elision_is_a_binding_class(model):
    french = model("fr")
    assert french.token("l'", right=2) == french.token("l'") is not None
    assert french.token("arbre", left=2) == french.token("arbre") is not None
    assert french.token("lettre", left=2) is None
    assert keyfst.Decoder(french).correct("larbre").candidates[0].words[0].units == ["l'", "arbre"]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [(["l'", "~arbre"], "L'arbre"), (["~qu", "~il"], "Qu'il"), (["~oui", "!", "il"], "Oui ! Il")],
)
def test_spacing_outlasts_a_commit(model, parts, expected):
    decoder = keyfst.Decoder(model("fr"))
    stream = decoder.stream()
    for part in parts:
        for stroke in strokes(decoder, part):
            stream.feed(stroke)
        stream.commit()
    assert stream.commit() == expected


def test_a_pressed_space_stays_before_a_spaced_mark(model):
    stream = keyfst.Decoder(model("fr")).stream()
    for word in ["oui", "?", "oui", ",", "oui", "!"]:
        stream.type(word)
        stream.accept()
    assert stream.commit() == "Oui ? Oui, oui !"


def test_new_words_follow_an_elided_one(model, tmp_path):
    words = keyfst.UserDictionary()
    words.learn("Ivorbulog")
    (tmp_path / "text").write_text("un ami voit Ivorbulog\n" * 3)
    adapt([tmp_path / "text"], model("fr")).model.save(tmp_path / "adapted")
    for decoder in (
        keyfst.Decoder(model("fr"), dictionary=words),
        keyfst.Decoder(tmp_path / "adapted"),
    ):
        assert decoder.decode(strokes(decoder, "~lami~divorbulog")).text == "L'ami d'Ivorbulog"


def test_shift_keeps_an_accent_and_caps_lock_drops_it(model):
    decoder = keyfst.Decoder(model("el"))
    assert decoder.decode(["\x0eάννα \x0fάννα"]).text == "Άννα ΑΝΝΑ"


def test_a_letter_with_a_key_may_still_be_typed_as_another(model):
    layout = Layout.from_rows(["йцукенгшщзхъ", "фывапролджэ", "ячсмитьбюё"])
    assert keyfst.Decoder(model("ru"), layout).correct("наша елка").text == "Наша ёлка"


def test_a_file_has_its_namesakes_capitals(build, tmp_path):
    (tmp_path / "mine.toml").write_text('name = "tr"\nlayout = "tr-qwerty"')
    assert keyfst.Decoder(build(TEXTS["tr"], tmp_path / "mine.toml")).correct("iyi").text == "İyi"


def test_a_blocked_name_with_a_dotless_capital(model):
    words = keyfst.UserDictionary()
    words.block("Isparta")
    assert "Isparta" not in keyfst.Decoder(model("tr"), dictionary=words).correct("ve ıspsrta").text


@pytest.mark.parametrize("name", ["tr", "hi", "el"])
def test_simulated_swipes_are_scored(run, model, tmp_path, name):
    (tmp_path / "keys.json").write_text(model(name).layout.to_json())
    text = {"tr": "Işık çok iyi\nistanbul için", "hi": "हिन्दी किताब पसंद", "el": "Ο δρόμος είναι"}[
        name
    ]
    run(
        "simulate",
        "-",
        "--layout",
        tmp_path / "keys.json",
        "--mode",
        "swipe",
        "-o",
        tmp_path / "log",
        stdin=text,
    )
    assert not any(isinstance(s, str) for u in keyfst.read_log(tmp_path / "log") for s in u.strokes)
    assert (
        json.loads(run("eval", tmp_path / "log", "-m", model(name).path, "--json").out)["wer"] == 0
    )


@pytest.mark.parametrize("name", "el es fi fr nb ru sv tr".split())
def test_a_bundled_languages_words_have_keys(name):
    language = Language.load(name)
    keys = Layout.of_language(language).key_numbers()
    letters = filter(
        str.islower, language.vowels + language.informal_words + language.abbreviations
    )
    assert [letter for letter in letters if key_for(letter, keys, language) is None] == []
