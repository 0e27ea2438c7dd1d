"""Serves the page, and a stream for each open socket. It logs nothing and keeps no text."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec

from keyfst import files
from keyfst.errors import needs_extra
from keyfst.web.session import Engines, Session

with needs_extra("web"):
    from aiohttp import WSMsgType, web

HOST = "127.0.0.1"
MAX_MESSAGE_BYTES, MAX_STREAMS = 128 * 1024, 32
PAGES = {"": "index.html", **{name: name for name in ("keyboard.js", "page.js", "style.css")}}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


@web.middleware
async def _local_only(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    """Refuse other sites' pages, also when their name has been pointed at this machine."""
    own = f"http://{request.host}"
    if (
        request.host.partition(":")[0] not in (HOST, "localhost")
        or request.headers.get("Origin", own) != own
    ):
        raise web.HTTPForbidden(text="This keyboard answers only its own page.")
    return await handler(request)


def make_app(engines: Engines) -> web.Application:
    sockets: set[web.WebSocketResponse] = set()

    async def page(request: web.Request) -> web.StreamResponse:
        if (name := request.path[1:]) not in PAGES:
            raise web.HTTPNotFound
        return web.FileResponse(files.DATA / "web" / PAGES[name], headers=HEADERS)

    async def languages(_: web.Request) -> web.StreamResponse:
        return web.json_response(engines.titles, headers=HEADERS)

    async def stream(request: web.Request) -> web.StreamResponse:
        if len(sockets) >= MAX_STREAMS:
            raise web.HTTPServiceUnavailable(text="Too many pages are open; close one.")
        socket = web.WebSocketResponse(
            max_msg_size=8 * MAX_MESSAGE_BYTES, heartbeat=30, compress=False
        )
        sockets.add(socket)
        try:
            await socket.prepare(request)
            session = Session(engines)
            async for message in socket:
                if message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    answer: object = {
                        "error": f"a message may have {MAX_MESSAGE_BYTES:,} bytes at most"
                    }
                    if len(message.data) <= MAX_MESSAGE_BYTES:
                        answer = await asyncio.to_thread(session.answer, message.data)
                    await socket.send_str(msgspec.json.encode(answer).decode())
        finally:
            sockets.discard(socket)
        return socket

    app = web.Application(middlewares=[_local_only])
    app.add_routes(
        [web.get("/stream", stream), web.get("/languages", languages), web.get("/{name:.*}", page)]
    )
    return app


async def run(engines: Engines, port: int, announce: Callable[[str], None]) -> None:
    runner = web.AppRunner(make_app(engines), access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, HOST, port).start()
        announce(f"http://{HOST}:{runner.addresses[0][1]}/")
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
