"""The HTTP interface."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from vqa.cypher import examples
from vqa.graph import Source
from vqa.graph.lanes import lanes
from vqa.graph.names import folded
from vqa.library import Library
from vqa.reasoning.answer import check_fields
from vqa.web.media import Media
from vqa.web.suggestions import suggest
from vqa.web.uploads import Uploads

QUERY_SECONDS = 10
QUERY_ROWS = 10_000


class QuestionLine(BaseModel, extra="allow"):
    video: str
    question: str
    id: str | int | None = None
    choices: list[str] | None = None
    start: float | str | None = None
    end: float | str | None = None
    history: list[Any] | None = None
    now: float | str | None = None
    source: Source | None = None
    model: str = "auto"
    explain: bool = False


class CypherQuery(BaseModel):
    query: str
    params: dict[str, Any] | None = None


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def routes(library: Library, media: Media, uploads: Uploads, asker: ThreadPoolExecutor) -> APIRouter:
    """Questions take turns on `asker`: they are bound by the interpreter, and a queue is fairer than threads."""
    api = APIRouter(prefix="/api")

    @api.post("/ask")
    async def ask(line: QuestionLine) -> Response:
        """Answer a question about a video that is already in the library."""

        def answer() -> dict[str, Any]:
            check_fields(line.model_extra or ())
            video = library.video(line.video, line.source)
            options = line.model_dump(include={"start", "end", "history", "now", "model", "explain"})
            return library.ask(video.id, line.question, line.choices, source=video.source, **options).to_dict()

        return _json({"id": line.id} | await asyncio.wrap_future(asker.submit(answer)))

    @api.post("/cypher")
    def cypher(body: CypherQuery) -> Response:
        """Run a read-only query, and return its `columns` and `rows`."""
        return _json(library.cypher(body.query, body.params, timeout=QUERY_SECONDS, max_rows=QUERY_ROWS))

    @api.get("/cypher/examples")
    def cypher_examples() -> Response:
        """The example queries, by name."""
        return _json(examples())

    @api.get("/search")
    def search(q: str, limit: Annotated[int, Query(ge=1, le=200)] = 10, source: Source | None = None) -> Response:
        """Moments across the library, best first."""
        return _json(library.search(q, limit, source=source))

    @api.get("/videos")
    def videos(
        name: str = "", offset: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 48
    ) -> Response:
        """One page of the videos whose name contains `name`, and their `total`."""
        found = [video for video in library.videos() if folded(name) in folded(video.name)]
        return _json({"total": len(found), "videos": found[offset : offset + limit]})

    @api.get("/videos/{video:path}/description")
    def description(video: str) -> Response:
        """A `summary`, with the `chapters`, `shots`, `people` and `events`."""
        return _json(library.describe((about := library.video(video)).id, about.source))

    @api.get("/videos/{video:path}/transcript")
    def transcript(video: str) -> Response:
        """What is said, in time order."""
        lines = library.transcript((about := library.video(video)).id, about.source)
        return _json([msgspec.structs.asdict(line) for line in lines])

    @api.get("/videos/{video:path}/thumbnail")
    def thumbnail(video: str) -> Response:
        """A small JPEG."""
        return FileResponse(media.thumbnail(library.video(video)))

    @api.get("/videos/{video:path}/file")
    def file(video: str, convert: bool = False) -> Response:
        """The video in a form that browsers play, or 202 and the `progress` while a copy is made."""
        if path := media.playable(about := library.video(video), convert=convert):
            return FileResponse(
                path, media_type="video/webm" if path.suffix.lower() in (".webm", ".mkv") else "video/mp4"
            )
        return _json({"progress": media.progress.get(about.id, 0)}, 202)

    # Last, since a title may have slashes.
    @api.get("/videos/{video:path}")
    def graph(video: str) -> Response:
        """A video's `graph`, its timeline's `lanes`, `suggestions` for questions, and whether it `has_file`."""
        found = library.graph((about := library.video(video)).id, about.source)
        extras = {"lanes": lanes(found), "suggestions": suggest(found), "has_file": bool(library.file(about))}
        return _json({"graph": found} | extras)

    @api.post("/uploads")
    async def upload(name: str, request: Request) -> Response:
        """Add the video that is the request's body, and return its job."""
        return _json(await uploads.receive(name, int(request.headers.get("content-length", 0)), request.stream()), 202)

    @api.get("/uploads")
    def jobs() -> Response:
        """How far each upload has been read, and the limit on their size."""
        return _json({"jobs": uploads.jobs(), "megabytes": uploads.megabytes})

    return api
