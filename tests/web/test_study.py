"""A study in a real browser, through to the commands that read its log."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect


def measured(run, *arguments):
    return list(csv.DictReader(io.StringIO(run("measures", *arguments, "--format", "csv").out)))


def type_prompt(phone):
    prompt = phone.page.inner_text("#prompt")
    phone.type(prompt.lower())
    phone.shows(prompt)
    return prompt


def test_a_log_in_the_browser_outlasts_reloads_and_tabs(open_page, server, run, tmp_path):
    phone = open_page(server.address)
    phone.speak("da")
    phone.press("Study")
    phone.press("Start as a new participant")
    expect(phone.page.locator("#progress")).to_have_text("1 of 6")
    prompts = [type_prompt(phone)]
    phone.press("Next")
    expect(phone.page.locator("#kept")).to_contain_text("1 kept in this browser")
    user = phone.page.inner_text("#kept").split()[0]
    prompts.append(phone.page.inner_text("#prompt"))
    phone.type(prompts[1][:9].lower())
    expect(phone.text).not_to_be_empty()
    phone.page.close()

    phone = open_page(server.address)
    expect(phone.page.locator("#progress")).to_have_text("2 of 6")
    expect(phone.page.locator("body")).to_have_attribute("data-language", "da")
    other_tab = open_page(server.address)
    other_tab.type([*prompts[1][9:].lower(), "."])
    other_tab.shows(prompts[1] + ".")
    other_tab.page.close()
    phone.shows(prompts[1] + ".")
    log = phone.download("Download", tmp_path / "log.jsonl")
    evaluated = run("eval", log, "-m", "da", "--json")
    summary = json.loads(evaluated.out)
    assert (summary["words"], summary["wer"]) == (len(" ".join(prompts).split()), 0)
    assert "1 utterance was still being typed" in evaluated.err
    assert [(row["user"], row["total_error_rate"]) for row in measured(run, log)] == [(user, "0.0")]
    assert "[taps.keys.da-qwerty" in run("fit", log, "-m", "da").out

    phone.press("Pause")
    phone.press("Start as a new participant")
    expect(phone.page.locator("#kept")).to_contain_text("0 kept")
    assert user not in phone.page.inner_text("#kept")
    phone.press("Pause")
    assert phone.download("Download", tmp_path / "again.jsonl").read_text() == log.read_text()


def test_a_phone_on_the_network_saves_on_the_server(open_page, serve, bundled, run, tmp_path):
    (tmp_path / "prompts").write_text("See you soon\n")
    conditions = ("--condition", "sitting", "--condition", "walking")
    options = ("-m", "en", "--prompts", tmp_path / "prompts", *conditions, "--count", 1)
    server = serve(*options, "--save", tmp_path / "logs", "--host", "127.0.0.1")
    phone = open_page(server.address.replace("127.0.0.1", "lab.test"))
    assert not phone.page.evaluate("isSecureContext")
    phone.press("Start as a new participant")
    expect(phone.page.locator("#coming")).to_have_text("sitting")
    phone.press("Continue")
    phone.type("sea")
    phone.press("Next")
    expect(phone.page.locator("#coming")).to_have_text("walking")
    [log] = (tmp_path / "logs").glob("*.jsonl")
    assert json.loads(log.read_text())["transcribed"] == "Sea"
    phone.press("Continue")
    phone.press("Redo last")
    expect(phone.page.locator("#progress")).to_have_text("1 of 2")
    phone.type([*"sex", "backspace", *"e you soon"])  # 14 keystrokes, 200 ms apart.
    phone.shows("See you soon")

    address = server.address
    server.stop()
    phone.press("Next")
    expect(phone.page.locator("#status")).not_to_be_empty()
    server.start()
    assert server.address == address
    phone.press("Next")
    expect(phone.page.locator("#kept")).to_contain_text("1 kept on the server")
    expect(phone.page.locator("#progress")).to_have_text("2 of 2")
    phone.press("Continue")
    for word in ("see", "you", "soon"):
        phone.swipe(bundled("en").keyboard.ideal_path(word).tolist()[::3])
    phone.shows("See you soon")
    phone.press("Next")
    expect(phone.page.get_by_text("Thank you")).to_be_visible()
    assert phone.page.evaluate("indexedDB.databases?.() ?? []") == []

    assert [json.loads(line).get("attempt") for line in log.read_text().splitlines()] == [2, None]
    assert json.loads(run("eval", log, "-m", "en", "--json").out)["wer"] == 0
    sitting, walking = measured(run, log)
    assert float(sitting["wpm"]) == pytest.approx(11 / 5 / (13 * 0.2 / 60), rel=0.01)
    assert float(sitting["kspc"]) == pytest.approx(14 / 12, abs=0.001)
    assert float(sitting["corrected_error_rate"]) == pytest.approx(100 / 13, abs=0.001)
    assert (walking["condition"], walking["kspc"]) == ("walking", "0.25")
