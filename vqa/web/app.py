"""The application: the interface, the page, and errors as JSON."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from vqa.errors import AmbiguousVideoError, ModelError, StoreError, VideoNotFoundError, VqaError
from vqa.library import Library
from vqa.web.api import routes
from vqa.web.guard import Guard
from vqa.web.media import Media
from vqa.web.uploads import Uploads

_STATUSES: dict[type, int] = {VideoNotFoundError: 404, AmbiguousVideoError: 409, StoreError: 503, ModelError: 503}


def create_app(library: Library, *, token: str | None = None, upload_megabytes: int = 4000) -> FastAPI:
    media, uploads, asker = Media(library), Uploads(library, upload_megabytes), ThreadPoolExecutor(1)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        uploads.resume()
        yield
        uploads.close()
        media.close()
        asker.shutdown(cancel_futures=True)

    # FastAPI's own documentation pages load scripts from the internet, so only the schema is served.
    pages: dict[str, Any] = {"docs_url": None, "redoc_url": None, "openapi_url": "/api/openapi.json"}
    app = FastAPI(title="vqa", version=version("eventgraph-vqa"), lifespan=lifespan, **pages)
    app.include_router(routes(library, media, uploads, asker))
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    app.add_middleware(Guard, token=token)
    for kind in (VqaError, RequestValidationError, HTTPException, UnicodeError, ClientDisconnect):
        app.add_exception_handler(kind, _as_json)
    return app


def _as_json(_: Request, error: Exception) -> Response:
    status, cause = _STATUSES.get(type(error), 400), str(error)
    if isinstance(error, HTTPException):
        status, cause = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, cause = 422, "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
    return JSONResponse({"error": cause.encode(errors="replace").decode()}, status)
