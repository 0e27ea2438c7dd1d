"""serve."""

import asyncio
import os
import sys
from argparse import Namespace
from functools import partial

from keyfst.cli import say
from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.web.address import SECRET_VARIABLE, Address, print_code, secret_for
from keyfst.web.keyboards import Keyboards
from keyfst.web.server import make_app, run
from keyfst.web.study import Study


def serve(options: Namespace) -> None:
    if not 0 <= options.port < 1 << 16:
        raise InputError("choose a port from 0 to 65535")
    keyboards = Keyboards(options.model, options.layout, options.spatial)
    study = Study(keyboards, options.prompts, options.condition, options.count, options.save)
    dictionary = UserDictionary(options.dictionary) if options.dictionary else None
    address = Address(port=options.port)
    if options.host:
        address = Address(options.host, options.port, secret_for(study.folder))
    app = make_app(keyboards, study, dictionary, address.secret)
    asyncio.run(run(app, address, partial(_announce, options)))


def _announce(options: Namespace, address: Address) -> None:
    links = address.links()
    print(*links, sep="\n", flush=True)
    if not address.secret:
        return
    print_code(links[0], sys.stderr)
    say("whoever has this address can type here, and the connection is not encrypted")
    if not options.save and SECRET_VARIABLE not in os.environ:
        say(f"to start again at the same address, set {SECRET_VARIABLE}={address.secret}")
