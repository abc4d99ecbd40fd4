"""The routes: `POST /answer`, `GET /health` and the page."""

import codecs
import logging
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from qa_models.answerer import Answerer
from qa_models.errors import InputError
from qa_models.serving.admission import Admission, Limits
from qa_models.serving.batcher import Batcher
from qa_models.serving.schema import Health, Query, Refusal, Reply

_logger = logging.getLogger(__name__)

_PAGE = Path(__file__).with_name("page")
# The browser itself then refuses other hosts, and any script that came in with a user's text.
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'"}
_REFUSALS = {
    400: "The body is not JSON.",
    408: "The body did not arrive in time.",
    413: "The body is too large.",
    422: "A field is missing, unknown or out of range, or the model cannot read the text.",
    500: "The model failed.",
    503: "The queue is full.",
}


def create_app(model: Answerer, limits: Limits | None = None) -> FastAPI:
    """Returns the ASGI app that serves `model`."""
    # FastAPI's own documentation pages load their scripts from other hosts.
    app = FastAPI(title="qa-models", version="1", docs_url=None, redoc_url=None)
    admission, batcher = Admission(limits or Limits()), Batcher(model)
    content = {"application/json": {"schema": Query.model_json_schema()}}

    # It takes the bare request, since FastAPI would read a body of any size before calling it.
    @app.post(
        "/answer",
        openapi_extra={"requestBody": {"required": True, "content": content}},
        responses={code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()},
    )
    async def answer(request: Request) -> Reply:
        """Answers a question about a passage or a story."""
        async with admission.admit(request) as body:
            query = _parse(body)
            try:
                return await batcher.reply(query)
            except InputError as error:
                raise HTTPException(422, str(error)) from None
            except Exception:
                _logger.exception("The model failed on a request.")
                raise HTTPException(500, "The model failed. The server's log says why.") from None

    @app.get("/health")
    async def health() -> Health:
        """Replies at once, however busy the model is."""
        return Health(status="ok", dataset=model.dataset)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _parse(body: bytearray) -> Query:
    """Reads the body as JSON whatever its stated type, so that a plain `curl -d` works."""
    try:
        return Query.model_validate_json(body.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        faults = error.errors(include_input=False)[:5]
    status = 400 if faults[0]["type"] == "json_invalid" else 422
    reasons = (f"{(fault['loc'] or ['body'])[0]!s:.80}: {fault['msg']}." for fault in faults)
    raise HTTPException(status, " ".join(reasons))
