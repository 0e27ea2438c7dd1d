import asyncio
import json
from types import SimpleNamespace

import pytest
from aiohttp import WSServerHandshakeError
from aiohttp.test_utils import TestClient, TestServer

from keyfst.web import address, server
from keyfst.web.keyboards import Keyboards
from keyfst.web.session import Session
from keyfst.web.study import Study

SECRET = "a-secret-of-enough-letters"


def with_client(scenario, secret="", folder=None):
    async def main():
        keyboards = Keyboards()
        app = server.make_app(keyboards, Study(keyboards, folder=folder), secret=secret)
        async with TestClient(TestServer(app)) as client:
            await scenario(client)

    asyncio.run(main())


def test_only_its_own_page_is_answered():
    async def scenario(client):
        assert (await client.get("/")).status == 200
        assert (await client.get("/models/en.keyfst")).status == 404
        assert (await client.get("/", headers={"Host": "elsewhere.example"})).status == 403
        with pytest.raises(WSServerHandshakeError, match="403"):
            await client.ws_connect("/stream", origin="http://elsewhere.example")

    with_client(scenario)


def test_open_streams_are_limited():
    async def scenario(client):
        sockets = [await client.ws_connect("/stream") for _ in range(server.MAX_STREAMS)]
        with pytest.raises(WSServerHandshakeError, match="503"):
            await client.ws_connect("/stream")
        assert not any(socket.closed for socket in sockets)

    with_client(scenario)


def test_bad_messages_leave_the_stream_usable():
    async def scenario(client):
        socket = await client.ws_connect("/stream")

        async def ask(text):
            await socket.send_str(text)
            return await socket.receive_json()

        assert "error" in await ask('{"type": "undo"}')
        await ask('{"type": "open", "language": "en"}')
        await ask('{"type": "text", "text": "hel"}')
        for bad in (
            "{",
            '{"type": "fly"}',
            '{"type": "stroke"}',
            '{"type": "accept", "points": [[300, 9, 0]]}',
            '{"type": "move", "position": 99}',
            '{"type": "stroke", "points": [[300, 9, 0]]}',
            '{"type": "choose", "text": "zebra"}',
            '{"type": "open", "language": "../x"}',
            " " * 200_000,
        ):
            assert set(await ask(bad)) == {"error"}
        assert (await ask('{"type": "text", "text": "lo"}'))["pending"] == "Hello"

    with_client(scenario)


def test_on_a_network_nothing_answers_without_the_secret():
    async def scenario(client):
        named = {"Host": "lab.test"}
        for path in ("", "/", "/page.js", "/setup"):
            assert (await client.get(f"/{SECRET}{path}", headers=named)).status == 200
        for path in ("/", "/setup", "//setup", f"/{SECRET[:-1]}/", f"/x/{SECRET}/", "/é/"):
            assert (await client.session.get(str(client.make_url("/"))[:-1] + path)).status == 403
        assert (await client.post("/x/participants", json={"keyboard": "en"})).status == 403
        for path, origin in (("/x/stream", None), (f"/{SECRET}/stream", "http://other.example")):
            with pytest.raises(WSServerHandshakeError, match="403"):
                await client.ws_connect(path, origin=origin)

    with_client(scenario, SECRET)


def test_a_trial_can_write_only_its_participants_log(tmp_path):
    trial = {
        "keyboard": "en",
        "number": 1,
        "prompt": "Hi",
        "actions": [{"type": "text", "text": "hi"}],
    }

    async def scenario(client):
        for user in ("../p1-abcdef", "p1-abcdef\n", "notes"):
            assert (await client.post("/trials", json=trial | {"user": user})).status == 400
        assert (await client.post("/trials", json=trial | {"user": "p1-abcdef"})).status == 200

    with_client(scenario, folder=tmp_path / "logs")
    [log] = (path for path in tmp_path.rglob("*") if path.is_file())
    assert (log.name, log.stat().st_mode & 0o777) == ("p1-abcdef.jsonl", 0o600)
    assert json.loads(log.read_text())["transcribed"] == "Hi"


def test_the_links_name_addresses_that_a_phone_can_reach(monkeypatch):
    own = [SimpleNamespace(ip=ip, is_IPv4=True) for ip in ("127.0.0.1", "192.0.2.7")]
    monkeypatch.setattr(address.ifaddr, "get_adapters", lambda: [SimpleNamespace(ips=own)])
    assert address.Address("0.0.0.0", 80, "s").links() == ["http://192.0.2.7:80/s/"]
    assert address.Address("::1", 80, "s").links() == ["http://[::1]:80/s/"]


def test_a_secret_is_new_unless_it_was_kept_or_given(monkeypatch, tmp_path):
    monkeypatch.delenv("KEYFST_SECRET", raising=False)
    assert address.secret_for(None) != address.secret_for(None)
    assert address.secret_for(tmp_path) == address.secret_for(tmp_path)
    monkeypatch.setenv("KEYFST_SECRET", SECRET)
    assert address.secret_for(tmp_path) == SECRET
    monkeypatch.setenv("KEYFST_SECRET", "1234")
    with pytest.raises(ValueError, match="16 or more"):
        address.secret_for(None)


def test_a_full_text_is_refused_more_but_can_be_reopened():
    session = Session(Keyboards(), None)

    def ask(kind, **fields):
        return session.answer(json.dumps({"type": kind, **fields}))

    ask("open", language="en")
    assert "20,000" in ask("paste", text="x" * 21_000)["error"]
    ask("paste", text="word " * 4000)
    full = ask("accept")["text"]
    assert "20,000" in ask("key", text="a")["error"]
    ask("open", language="en")
    assert ask("paste", text=full)["text"] == full
