"""Serves the page, a stream for each open socket, and a study. It logs no request."""

import asyncio
import hmac
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from keyfst import files
from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError, needs_extra
from keyfst.web.address import LOOPBACK, Address
from keyfst.web.keyboards import Keyboards
from keyfst.web.session import Session
from keyfst.web.study import Enrolment, Study
from keyfst.web.trial import Trial

with needs_extra("web"):
    from aiohttp import WSMsgType, web
    from aiohttp.typedefs import Middleware

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

MAX_MESSAGE_BYTES, MAX_TRIAL_BYTES, MAX_STREAMS = 128 * 1024, 4 << 20, 64
FOLDER = files.DATA / "web"
PAGES = {"": "index.html"} | {
    p.name: p.name for p in FOLDER.iterdir() if p.suffix in (".js", ".css")
}
HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def make_app(
    keyboards: Keyboards, study: Study, dictionary: UserDictionary | None = None, secret: str = ""
) -> web.Application:
    """With a `secret`, everything is under /SECRET/."""
    setup = {
        "keyboards": {name: offer.title for name, offer in keyboards.offers.items()},
        "study": study.announced,
        "saved": study.folder is not None,
        "dictionary": dictionary is not None,
    }

    async def describe(_: web.Request) -> web.StreamResponse:
        return web.json_response(setup, headers=HEADERS)

    root = "/{secret}/" if secret else "/"
    app = web.Application(middlewares=[_guard(secret)], client_max_size=MAX_TRIAL_BYTES)
    app.add_routes(
        [
            web.get(root + "stream", _streams(lambda: Session(keyboards, dictionary))),
            web.get(root + "setup", describe),
            web.post(root + "participants", _answered_by(study.enrol, Enrolment)),
            web.post(root + "trials", _answered_by(study.keep, Trial)),
            web.get(root + "{name:.*}", _page),
        ]
    )
    return app


async def run(app: web.Application, address: Address, announce: Callable[[Address], None]) -> None:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, address.host, address.port).start()
        except OSError as error:
            place = f"{address.host}, port {address.port}"
            cure = "choose another --port, or for --host one of this computer's addresses"
            raise InputError(f"cannot listen on {place} ({error.strerror}); {cure}") from error
        announce(address._replace(port=runner.addresses[0][1]))
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


def _guard(secret: str) -> Middleware:
    """Refuses other sites' pages, also when their name has been pointed at this machine."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        own = f"http://{request.host}"
        if secret:
            given = request.raw_path.lstrip("/").partition("/")[0]
            known = hmac.compare_digest(given.encode(errors="replace"), secret.encode())
        else:
            known = request.host.partition(":")[0] in (LOOPBACK, "localhost")
        if not known or request.headers.get("Origin", own) != own:
            raise web.HTTPForbidden(text="Open the whole address that `keyfst serve` printed.")
        if secret and request.path == f"/{secret}":
            raise web.HTTPFound(f"/{secret}/")
        return await handler(request)

    return guard


async def _page(request: web.Request) -> web.StreamResponse:
    if (name := request.match_info["name"]) not in PAGES:
        raise web.HTTPNotFound
    return web.FileResponse(FOLDER / PAGES[name], headers=HEADERS)


def _answered_by(answer: Callable[[Any], dict[str, Any]], shape: type) -> Handler:
    async def handler(request: web.Request) -> web.StreamResponse:
        try:
            question: Any = msgspec.json.decode(await request.read(), type=shape)
            return web.json_response(await asyncio.to_thread(answer, question), headers=HEADERS)
        except (msgspec.DecodeError, UnicodeError, RecursionError, InputError, OSError) as error:
            return web.json_response({"error": str(error)}, status=400, headers=HEADERS)

    return handler


def _streams(new_session: Callable[[], Session]) -> Handler:
    sockets: set[web.WebSocketResponse] = set()

    async def handler(request: web.Request) -> web.StreamResponse:
        if len(sockets) >= MAX_STREAMS:
            raise web.HTTPServiceUnavailable(text="Too many pages are open; close one.")
        socket = web.WebSocketResponse(
            max_msg_size=8 * MAX_MESSAGE_BYTES, heartbeat=30, compress=False
        )
        sockets.add(socket)
        try:
            await socket.prepare(request)
            session = new_session()
            async for message in socket:
                if message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    answer: object = {
                        "error": f"a message may have {MAX_MESSAGE_BYTES:,} bytes at most"
                    }
                    if len(message.data) <= MAX_MESSAGE_BYTES:
                        answer = await asyncio.to_thread(session.answer, message.data)
                    await socket.send_str(msgspec.json.encode(answer).decode())
        except ConnectionError:
            pass  # The page was closed before its answer came.
        finally:
            sockets.discard(socket)
        return socket

    return handler
