"""serve."""

import asyncio
from argparse import Namespace

from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.web.server import run
from keyfst.web.session import Engines


def serve(options: Namespace) -> None:
    if not 0 <= options.port < 1 << 16:
        raise InputError("choose a port from 0 to 65535")
    engines = Engines(UserDictionary(options.dictionary) if options.dictionary else None)
    asyncio.run(run(engines, options.port, lambda address: print(address, flush=True)))
