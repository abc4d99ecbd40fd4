"""The routes: `POST /answer`, `GET /health`, `GET /model`, the page, and those of documents."""

import codecs
import contextlib
import logging
import mimetypes
import traceback
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ValidationError

from qa_models.answerer import Answerer, MinScore
from qa_models.documents.collection import Documents
from qa_models.errors import InputError
from qa_models.serving import schema
from qa_models.serving.admission import Admission, Limits
from qa_models.serving.documents import DocumentsService
from qa_models.serving.hosts import HostCheck
from qa_models.serving.schema import Body, Description, Health, Question, Refusal
from qa_models.serving.service import ModelService

_logger = logging.getLogger(__name__)

_PAGE = Path(__file__).with_name("page")
# The browser itself then refuses other hosts, and any script that came in with a user's text.
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'"}
# Windows takes these from its registry, which may say text/plain, and a browser refuses that.
_PAGE_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_FAILED = "The model failed. The server's log says where."
_REFUSALS = {
    400: "The body is not JSON, or the Host header is not allowed.",
    408: "The body did not arrive in time.",
    413: "The body is too large.",
    422: "A field is missing, unknown or out of range, or the model cannot read the text.",
    500: "The model failed.",
    503: "The queue is full, or the server is stopping.",
}


def create_app(
    served: Answerer | Documents,
    limits: Limits | None = None,
    *,
    hosts: Sequence[str] = (),
    min_score: MinScore = "auto",
    name: str | None = None,
) -> FastAPI:
    """Warms `served` up, and returns the ASGI app that serves it.

    Args:
        served: A model, or a collection of documents with its model.
        limits: What the server holds at most.
        hosts: What a `Host` header may name besides loopback, each from `hosts.host_pattern`.
        min_score: For a request that gives none.
        name: The model's, as the user typed it.
    """
    served.threshold(min_score)  # One that the model cannot meet is refused now.
    service = DocumentsService(served) if isinstance(served, Documents) else ModelService(served)
    dataset = service.describe().dataset
    # FastAPI's own documentation pages load their scripts from other hosts.
    app = FastAPI(title="qa-models", version="1", docs_url=None, redoc_url=None)
    app.add_middleware(HostCheck, hosts=hosts)
    admission = app.state.admission = Admission(limits or Limits())
    app.state.while_serving = contextlib.nullcontext

    def post(
        reply: Callable[[Any], Awaitable[BaseModel]], body_type: type[Body], reply_type: type
    ) -> None:
        # It takes the bare request, since FastAPI would read a body of any size before calling it.
        async def route(request: Request) -> BaseModel:
            async with admission.admit(request) as body:
                query = _parse(body, body_type)
                if isinstance(query, Question) and "min_score" not in query.model_fields_set:
                    query = query.model_copy(update={"min_score": min_score})
                try:
                    return await reply(query)
                except InputError as error:
                    raise HTTPException(422, str(error)) from None
                except Exception as error:
                    _log_failure(error)
                    raise HTTPException(500, _FAILED) from None

        content = {"application/json": {"schema": body_type.model_json_schema()}}
        app.post(
            f"/{reply.__name__}",
            name=reply.__name__,
            description=reply.__doc__,
            response_model=reply_type,
            openapi_extra={"requestBody": {"required": True, "content": content}},
            responses={n: {"model": Refusal, "description": why} for n, why in _REFUSALS.items()},
        )(route)

    if isinstance(service, DocumentsService):
        post(service.answer, schema.DocumentsQuestion, schema.DocumentsReply)
        post(service.search, schema.Search, schema.Hits)
        post(service.text, schema.TextQuery, schema.Text)
        app.get("/documents")(service.folder)
        app.state.while_serving = service.watcher.running
    else:
        post(service.answer, schema.Query, schema.Reply)

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> Health:
        """Replies at once, however busy the model is."""
        return Health(status="ok", dataset=dataset)

    @app.get("/model")
    async def describe() -> Description:
        """Says what is served."""
        return service.describe().model_copy(update={"name": name})

    @app.head("/", include_in_schema=False)
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    for suffix, media_type in _PAGE_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _log_failure(error: Exception) -> None:
    """Logs the traceback without its message, which may quote the client's text."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    _logger.error("The model raised %s on a request:\n%s", type(error).__name__, frames)


def _parse(body: bytearray, body_type: type[Body]) -> Body:
    """Reads the body as JSON whatever its stated type, so that a plain `curl -d` works."""
    try:
        return body_type.model_validate_json(body.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        faults = error.errors(include_input=False)[:5]
    status = 400 if faults[0]["type"] == "json_invalid" else 422
    raise HTTPException(status, " ".join(map(_reason, faults)))


def _reason(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "value_error":  # One of our own checks, whose message names the field.
        return str(fault["ctx"]["error"])
    return f"{(fault['loc'] or ['body'])[0]!s:.80}: {fault['msg']}."
