"""Counts each HTTP request against its caller's address."""

import asyncio
from collections.abc import Container

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from fairdice_protocol.log.errors import RuleError

from ..access.addresses import Caller, Gate
from ..metrics import Metrics
from .replies import is_api_path, problem, refusal

_PAGE_COST = 0.1  # A page is several files, each ready in memory, and a whole club may share one address.
_OVERRUN_SECONDS = 0.25


class AddressLimits:
    """ASGI middleware. It leaves the caller in the request's state."""

    def __init__(
        self, app: ASGIApp, gate: Gate, metrics: Metrics, pages: Container[str], probes: Container[str]
    ) -> None:
        self._app = app
        self._gate = gate
        self._metrics = metrics
        self._pages = pages
        self._probes = probes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state, path = scope["state"], scope["path"]
        cost = _PAGE_COST if path in self._pages else 1
        if caller := state.get("caller"):  # Its connection was counted when it was made.
            await self._serve(caller, caller.request(cost), scope, receive, send)
        elif path in self._probes:  # A proxy's own check must not be turned away with its visitors.
            await self._app(scope, receive, send)
        else:
            address = self._gate.address_behind(state["peer"], Headers(scope=scope).items())
            caller = state["caller"] = self._gate.caller(address)
            try:
                await self._serve(caller, caller.arrive(cost), scope, receive, send)
            finally:
                caller.connections -= 1

    async def _serve(self, caller: Caller, error: RuleError | None, scope: Scope, receive: Receive, send: Send) -> None:
        if error is None:
            await self._app(scope, receive, send)
            return
        self._metrics.refusals.labels(error.code).inc()
        if caller.is_overrun:  # Answered now, it would be back at once.
            await asyncio.sleep(_OVERRUN_SECONDS)
        refuse = problem if is_api_path(scope["path"]) else refusal
        await refuse(error, headers={"Connection": "close", "Retry-After": "1"})(scope, receive, send)
