import asyncio

import pytest
from aiohttp import WSServerHandshakeError
from aiohttp.test_utils import TestClient, TestServer

from keyfst.web import server
from keyfst.web.session import Engines


def with_client(scenario):
    async def main():
        async with TestClient(TestServer(server.make_app(Engines()))) as client:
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
            '{"type": "stroke", "points": [[300, 9, 0]]}',
            '{"type": "choose", "index": 9}',
            '{"type": "open", "language": "../x"}',
            " " * 200_000,
        ):
            assert set(await ask(bad)) == {"error"}
        assert (await ask('{"type": "text", "text": "lo"}'))["pending"] == "Hello"

    with_client(scenario)
