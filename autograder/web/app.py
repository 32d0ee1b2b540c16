"""Puts the routes together, with the headers that all of them share."""

from __future__ import annotations

import contextlib
import importlib
import pkgutil
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.responses import Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.reports import pages as report_pages
from autograder.web import refusals
from autograder.web.pages import content_policy
from autograder.web.state import Site

_HEADERS = {
    "Content-Security-Policy": content_policy(),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATIC = Path(__file__).parent / "static"


def routers() -> list[APIRouter]:
    """Return the router of each module in this package that has one."""
    names = (module.name for module in pkgutil.iter_modules([str(_STATIC.parent)]))
    modules = (importlib.import_module(f"{__package__}.{name}") for name in names)
    return [module.router for module in modules if hasattr(module, "router")]


def _joined(pattern: str) -> bytes:
    """Return the static files of one type as one, in the order of their names."""
    return b"\n".join(path.read_bytes() for path in sorted(_STATIC.glob(pattern)))


def create_app(site: Site) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        site.start()
        yield
        site.stop()

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.site = site
    for router in routers():
        app.include_router(router)
    style = (report_pages.TEMPLATES / "style.css").read_bytes() + _joined("*.css")
    script, cached = _joined("*.js"), {"Cache-Control": "max-age=600"}
    app.get("/static/app.css")(lambda: Response(style, media_type="text/css", headers=cached))
    app.get("/static/app.js")(lambda: Response(script, media_type="text/javascript", headers=cached))
    for kind in refusals.KINDS:
        app.add_exception_handler(kind, refusals.refuse)
    app.add_middleware(_SafeHeaders)
    return app


class _SafeHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_safely)
