"""The HTTP routes."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.signing import PublishedKeys
from fairdice_protocol.log.wire import encode

from ..access.addresses import Gate
from ..config import Config
from ..metrics import Metrics
from ..storage.base import Store, StoreFailed
from ..storage.keys import Keys
from .api.routes import Api
from .counters import published
from .downloads import Downloads
from .limits import AddressLimits
from .notation import notation_routes
from .pages import page_reply
from .replies import JSON, plain, refusal, reply
from .reviews import Reviews

_PROBES = ("/livez", "/readyz", "/healthz", "/metrics")


def make_app(
    config: Config,
    store: Store,
    keys: Keys,
    gate: Gate,
    metrics: Metrics,
    downloads: Downloads,
    api: Api,
    trouble: Callable[[], str | None],
) -> Starlette:
    """`trouble` says why new players should be sent to another node."""

    async def live(request: Request) -> Response:
        return plain(HTTPStatus.OK, "ok")

    async def ready(request: Request) -> Response:
        return plain(HTTPStatus.SERVICE_UNAVAILABLE, why) if (why := trouble()) else plain(HTTPStatus.OK, "ok")

    async def measurements(request: Request) -> Response:
        if not gate.may_see_metrics(request.state.peer, request.headers.items()):
            return plain(HTTPStatus.NOT_FOUND, "Metrics are shown only to the networks in --metrics-from.")
        return reply(generate_latest(metrics.registry), CONTENT_TYPE_PLAIN_0_0_4)

    async def public_keys(request: Request) -> Response:
        return reply(encode(PublishedKeys(keys.current.public, keys.successions)), JSON)

    async def counters(request: Request) -> Response:
        return reply(encode(published(await store.read_counters())), JSON)

    async def refused(request: Request, error: Exception) -> Response:
        if not isinstance(error, RuleError):
            return plain(HTTPStatus.SERVICE_UNAVAILABLE, "The database cannot be read.")
        metrics.refusals.labels(error.code).inc()
        return refusal(error)

    files = (
        ("/proofs", ".proof.json", downloads.proof),
        ("/records", ".record.json", downloads.record),
        ("/matches", ".mat", downloads.match),
    )
    routes = [
        Route("/livez", live),
        Route("/readyz", ready),
        Route("/healthz", ready),
        Route("/metrics", measurements),
        Route("/keys", public_keys),
        Route("/counters", counters),
        Route("/reviews/{id:uuid}", Reviews(config.review, downloads).serve),
        *notation_routes(),
        *(Route(f"{folder}/{{id:uuid}}{end}", serve) for folder, suffix, serve in files for end in ("", suffix)),
        *(Route(path, partial(page_reply, page)) for path, page in config.pages.items()),
    ]
    middleware = [
        Middleware(AddressLimits, gate, metrics, config.pages, _PROBES),
        # No reply depends on a cookie, so any page may read what its own ticket opens.
        Middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "HEAD"], allow_headers=["Authorization"]),
        Middleware(api.in_front_of),
    ]
    app = Starlette(routes=routes, middleware=middleware, exception_handlers={RuleError: refused, StoreFailed: refused})
    app.router.redirect_slashes = False  # Behind a proxy, it would send an HTTPS visitor to HTTP.
    return app
