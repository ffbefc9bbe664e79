"""The table in a browser. It listens on this machine alone, and answers only its own page."""

import mimetypes
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from golfsim.common.errors import InputError
from golfsim.table.table import Table

PAGE = Path(__file__).with_name("page")
_HOST, _MAX_BYTES = "127.0.0.1", 10_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def listening(port: int) -> socket.socket:
    """On a port, or with 0 on any that is free."""
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        raise InputError(
            f"Cannot use port {port}: {str(error.strerror).partition(' (')[0]}. Give another "
            "--port, or leave it out to take any that is free."
        ) from None


def application(table: Table, port: int, token: str) -> Starlette:
    hosts = {f"{_HOST}:{port}", f"localhost:{port}"}

    async def guard(request: Request, answer: Any) -> Response:
        """Another site can reach this port through the browser, but not under these names."""
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("This table answers only its own page.", 403)
        response: Response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    async def talk(request: Request) -> Response:
        given = request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(), token.encode()):
            return PlainTextResponse("Open the address that `golfsim play` printed.", 403)
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > _MAX_BYTES:
            return PlainTextResponse(f"A request has at most {_MAX_BYTES:,} bytes.", 413)
        try:
            asked = await request.json()
        except (ValueError, RecursionError):
            return PlainTextResponse("A request is JSON.", 400)
        return JSONResponse(await run_in_threadpool(table.answer, asked))

    routes = [
        Route("/table", talk, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def serve(table: Table, listener: socket.socket, announce: Callable[[str], object]) -> None:
    """Until Ctrl-C. `announce` is given the address to open."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and browsers refuse.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(18)
    config = uvicorn.Config(application(table, port, token), log_level="warning", lifespan="off")
    announce(f"http://{_HOST}:{port}/?token={token}")
    try:
        uvicorn.Server(config).run([listener])
    finally:
        table.close()
