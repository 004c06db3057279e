"""The Bokeh server behind the lab."""

import asyncio
import gc
import ipaddress
import logging
import secrets
import socket
import sys
import webbrowser
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

import psutil
from bokeh import __version__ as bokeh_version
from bokeh.document import Document
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from bokeh.settings import settings as bokeh_settings
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets

from gamedyn.errors import GamedynError, brief
from gamedyn.lab import limits
from gamedyn.lab.demos import DEMOS
from gamedyn.lab.frames import Camera
from gamedyn.lab.markup import templates
from gamedyn.lab.page import Page
from gamedyn.lab.visit import Visit
from gamedyn.lab.workers import Workers
from gamedyn.parameters import whole_number

MAX_MESSAGE_BYTES = 4 * limits.MAX_FILE_BYTES
SWITCH_SECONDS = 0.001  # how long a busy thread may keep the one that serves pages waiting
COLLECT_AFTER = 50_000  # new objects; by default, every frame's own would set the collector off
LOOPBACK = ("localhost", "127.0.0.1")


def run_server(host: str, port: int, browser: bool) -> None:
    port = whole_number("port", port, 0, 65535)
    try:
        sockets = bind_sockets(port, host, socket.AF_INET)
    except (OSError, UnicodeError) as error:
        raise GamedynError(
            f"Cannot listen on {brief(host)}, port {port}: {getattr(error, 'strerror', error)}. "
            "Choose another --port, or a --host that is an IPv4 address of this computer."
        ) from None
    workers = Workers()
    bokeh_settings.perform_document_validation.set_value(False)  # it slows every visitor's arrival
    logging.getLogger("bokeh.server.views.ws").setLevel(
        logging.ERROR
    )  # it warns of every page that is closed
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(COLLECT_AFTER)
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(sockets, host, workers, browser))
    finally:
        workers.stop()


def host_names(host: str) -> list[str]:
    """The names by which a browser may reach a server that listens on `host`, the most useful first."""
    with suppress(ValueError):
        if ipaddress.ip_address(host or "0.0.0.0").is_unspecified:
            cards = psutil.net_if_addrs().values()
            addresses = {each.address for card in cards for each in card if each.family == socket.AF_INET}
            name = socket.gethostname().lower()
            return [*LOOPBACK, *sorted(addresses - set(LOOPBACK)), name, f"{name.partition('.')[0]}.local"]
    return list(dict.fromkeys([host.lower(), *LOOPBACK]))


async def _serve(sockets: list[socket.socket], host: str, workers: Workers, browser: bool) -> None:
    port, names = sockets[0].getsockname()[1], host_names(host)

    def open_page(document: Document) -> None:
        admitted = sum(bool(session.document.roots) for session in application.get_sessions("/"))
        document.title, full = "gamedyn lab", admitted >= limits.MAX_VISITORS
        document.template = templates.get_template("page.html")
        document.template_variables.update(full=full, version=bokeh_version)
        if not full:
            assert document.session_context
            Page(document, urlencode(document.session_context.request.arguments, doseq=True), workers)

    application = BokehTornado(
        {"/": open_page},
        extra_websocket_origins=[f"{name}:{port}" for name in names],
        websocket_max_message_size_bytes=MAX_MESSAGE_BYTES,
        # Signing keeps a visitor from choosing a session's name, and so from joining another's.
        sign_sessions=True,
        secret_key=secrets.token_bytes(32),
        include_headers=[],
        include_cookies=[],
        unused_session_lifetime_milliseconds=30_000,
        compress_response=True,
    )
    http = HTTPServer(application, max_body_size=MAX_MESSAGE_BYTES)
    http.add_sockets(sockets)
    BaseServer(IOLoop.current(), application, http).start()
    address = f"http://{names[0]}:{port}/"
    print(f"The lab is at {address} (Ctrl-C stops it)", flush=True)
    for name in names[1:]:
        if name not in LOOPBACK:
            print(f"Others on this network can try http://{name}:{port}/", flush=True)
    if browser:
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
    await asyncio.wrap_future(workers.change(limits.library))
    for demo in DEMOS:
        await asyncio.wrap_future(workers.change(partial(_warm, demo.address)))
    gc.freeze()  # Bokeh collects garbage whenever a visitor leaves, and need not scan the compiler's objects
    print("The demos are compiled.", flush=True)
    await asyncio.Event().wait()


def _warm(address: str) -> None:
    visit = Visit()
    visit.open(address)
    visit.move(0)
    Camera().frame(visit)
