"""Writing on the page, with real touch events."""

import re

import pytest
from playwright.sync_api import expect

import keyfst


@pytest.fixture
def phone(open_page, server):
    return open_page(server.address)


def swipe(phone, decoder, words, **options):
    for word in words.split():
        path = decoder.keyboard.ideal_path(word).tolist()
        phone.swipe([*path[::5], path[-1]], **options)


def test_an_ordinary_message(phone):
    phone.type(["shift"])
    expect(phone.page.locator("#keyboard")).to_have_attribute("data-shift", "on")
    phone.type([*"hi, the caf"])
    expect(phone.page.locator("#keyboard")).to_have_attribute("data-shift", "off")
    phone.down(phone.centre("e"))
    expect(phone.page.locator("#accents .down")).to_have_text("é")
    phone.up(after=600)
    phone.type([*" at ", "symbols"])
    phone.type("5? ")
    phone.type(["enter", "shift", "shift", *"ok", "symbols"])
    phone.type("!")
    phone.shows("Hi, the café at 5? \nOK!")
    phone.page.context.grant_permissions(["clipboard-read"])
    phone.press("Copy")
    assert phone.page.evaluate("navigator.clipboard.readText()") == "Hi, the café at 5? \nOK!"


def test_thumbs_count_in_the_order_they_came_down(phone, bundled):
    for first, second in ("ju", "mp", "y "):
        phone.down(phone.centre(first), finger=0)
        if first == "j":
            expect(phone.key("j")).to_contain_class("down")
        phone.down(phone.centre(second), finger=1, after=30)
        phone.up(finger=1)
        phone.up(finger=0, after=10)
    phone.shows("Jumpy ")
    # A tap that ends while an earlier swipe goes on still comes after it.
    phone.down(phone.centre("c"))
    for key in "ds":
        phone.move(phone.centre(key), after=40)
    phone.down(phone.centre("."), finger=1, after=10)
    phone.up(finger=1, after=10)
    for key in "aaert":
        phone.move(phone.centre(key), after=40)
    phone.up()
    expect(phone.text).to_have_text("Jumpy cat.")


def test_a_button_just_after_a_quick_swipe_and_a_double_tap(phone, bundled):
    phone.speak("de")
    swipe(phone, bundled("de"), "eine gartenschaukel")
    phone.shows("Eine Gartenschaukel")
    expect(phone.page.locator("#reasons td").first).to_have_text("garten + Schaukel")
    first = phone.centre(phone.page.locator("#candidates button").first)
    phone.tap(first)
    phone.shows("Eine Gartenschaukel ")
    phone.tap(first, after=80)
    clear = phone.centre(phone.button("Clear"))
    swipe(phone, bundled("de"), "wo", pace=4)
    phone.tap(clear, after=40)
    phone.shows("")
    phone.press("Undo")
    expect(phone.text).to_have_text("Eine Gartenschaukel wo")


def test_mending_an_earlier_word(phone):
    phone.page.keyboard.type("I sent the from today ")
    phone.shows("I sent the from today ")
    phone.tap(
        phone.page.evaluate(
            """() => {
                const [range, text] = [new Range(), document.getElementById("committed").firstChild];
                range.setStart(text, 12), range.setEnd(text, 14);
                const { x, y, width, height } = range.getBoundingClientRect();
                return [x + width / 2, y + height / 2];
            }"""
        )
    )
    expect(phone.page.locator("#committed")).to_have_text("I sent the fr")
    phone.press("form")
    phone.shows("I sent the form today ")
    phone.down(phone.centre("backspace"))
    phone.shows(" today ")
    phone.up()


def test_a_physical_keyboard(phone):
    phone.page.keyboard.type("Thsi is naïve, 2 😀 x")
    for key in ("Backspace", "ArrowLeft", "ArrowLeft", "3", "ArrowRight", "ArrowRight", "Enter"):
        phone.page.keyboard.press(key)
    phone.shows("This is naïve, 2 3😀 \n")


def test_undo_learns_and_the_text_survives_everything(open_page, serve, tmp_path):
    server = serve("-m", "en", "-m", "nl", "--dictionary", tmp_path / "words")
    phone = open_page(server.address)
    phone.type("my keyboarf ")
    phone.shows("My keyboard ")
    phone.press("Undo")
    phone.shows("My keyboarf")
    assert [word for word, _, _ in keyfst.UserDictionary(tmp_path / "words").words()] == [
        "keyboarf"
    ]
    phone.page.reload()
    phone.shows("My keyboarf")
    phone.type(" is")
    phone.speak("nl")
    server.stop()
    expect(phone.page.locator("#status")).to_contain_text("Reconnecting")
    phone.type(" mooi ")
    server.start()
    phone.shows("My keyboarf is mooi ")
    expect(phone.page.locator("#status")).to_be_empty()
    assert phone.page.evaluate("localStorage.length") == 0
    assert phone.page.evaluate("indexedDB.databases()") == []
    open_page(server.address).shows("")


def test_without_a_dictionary_a_word_is_learned_for_the_tab(phone):
    phone.type("keyboarf ")
    phone.shows("Keyboard ")
    phone.press("Undo")
    phone.shows("Keyboarf")
    phone.press("Clear")
    phone.shows("")
    phone.type("my keyboarf ")
    phone.shows("My keyboarf ")


def test_pinyin(phone, bundled):
    phone.speak("zh")
    phone.type("nihao")
    expect(phone.page.locator("#pending")).to_have_text("nihao")
    phone.type("，shi")
    expect(phone.page.locator("#committed")).to_have_text("你好，")
    rare = phone.button("噬")
    for _ in range(30):
        if rare.count() and phone.centre(rare)[0] < 270:
            break
        phone.press("More candidates")
    phone.press("噬")
    phone.type("。")
    phone.shows("你好，噬。")
    phone.swipe(bundled("en").keyboard.ideal_path("women").tolist()[::3])
    expect(phone.page.locator("#pending")).to_have_text("wo men")
    phone.speak("zh/nine-key")
    phone.type(["wxyz", "mno", "tuv"])
    expect(phone.page.locator("#pending")).to_have_text(re.compile("^[yz]ou$"))
    phone.press("走")
    phone.shows("你好，噬。我们走")


@pytest.mark.parametrize("size", [(360, 560), (560, 360), (640, 300)])
def test_nothing_scrolls_or_jumps(phone, size):
    page = phone.page
    page.set_viewport_size({"width": size[0], "height": size[1]})
    fits = """() => [...document.querySelectorAll("#text, #prompt, .key, header *, #tools *")]
        .map((part) => part.getBoundingClientRect())
        .every((box) => box.right <= innerWidth + 1 && box.bottom <= innerHeight + 1)
        && document.getElementById("text").clientHeight >= 24
        && document.documentElement.scrollHeight <= innerHeight"""
    before = page.locator("#keyboard").bounding_box()
    phone.speak("de")
    page.keyboard.insert_text("1\n" * 12)
    phone.shows("1\n" * 12)
    expect(page.locator("#caret")).to_be_in_viewport()
    assert page.evaluate(fits)
    assert page.locator("#keyboard").bounding_box() == before
    phone.press("Study")
    phone.press("Start as a new participant")
    expect(page.locator("#prompt")).not_to_be_empty()
    assert page.evaluate(fits)
    assert page.locator("#keyboard").bounding_box() == before
