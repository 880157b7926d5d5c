"""Builds the server's parts, runs them and stops them. It is the only module that knows them all."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import batched
from ssl import SSLContext
from typing import Any, Self

from websockets import CloseCode

from fairdice_protocol.log.kind import HousePolicy
from fairdice_protocol.log.wire import encode
from fairdice_protocol.messages import VERSION, Hello

from .access.addresses import Gate
from .access.admission import Admission
from .access.grants import Grants
from .access.guests import Guests
from .access.holders import Holders
from .access.listings import Listings
from .access.pairing import Queue
from .access.quota import OpenTableQuota
from .access.reading import Reading
from .access.site_calls import SiteCalls
from .access.tickets import TicketChecker
from .beacons import Relays
from .config import CannotStart, Config
from .metrics import Metrics
from .pacer import Pacer
from .referees import load_referees
from .rooms.attendance import Attendance
from .rooms.backlog import Backlogs
from .rooms.commands import Commands
from .rooms.deadlines import Deadlines
from .rooms.fair_time import FairTime
from .rooms.needs import Needs
from .rooms.pending import Pending
from .rooms.publisher import Publisher
from .rooms.registry import Rooms
from .rooms.reports import Reporter
from .rooms.rollback import Rollbacks
from .rooms.room import OpenRoom, open_room
from .sockets.connection import Connection, Sockets
from .sockets.frames import text_frames
from .sockets.session import Services
from .storage.base import StoreFailed
from .storage.clock import HouseClock
from .storage.committer import Committer
from .storage.keys import Keys, key_file
from .storage.opening import open_store
from .storage.sites import SiteStore
from .web.api.operations import Operations
from .web.api.routes import Api
from .web.app import make_app
from .web.downloads import Downloads
from .web.http_connection import HttpConnection, HttpService
from .web.webhooks import Webhooks

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.25
_STOP_SECONDS = 2.0
_CONNECTIONS_AT_A_TIME = 1000


class Server:
    """Serves for the length of an `async with` block. Open tables stay open, and go on at the next start.

    A house that cannot keep its rules must not stay up. If committing or timekeeping breaks down, the server stops
    serving, the block is interrupted, and the `async with` raises what went wrong.
    """

    url: str
    local_url: str  # For this machine's own programs: with TLS, another port, on loopback and without it.

    def __init__(self, config: Config) -> None:
        self.config = config
        self.clock = HouseClock(config.clock)
        self.gate = Gate(config)
        self.tickets = TicketChecker(config.ticket_secret, config.ticket_key_files, self.clock.reference_seconds)
        self.metrics = Metrics()
        hook = config.webhook, config.webhook_secret
        self._webhooks = None if hook == (None, None) else Webhooks(*hook, self.clock, self.metrics)
        self._reporter = Reporter(sends_webhooks=self._webhooks is not None)
        self._open_room: OpenRoom = open_room
        self._pacer = Pacer()
        self._loops: list[Callable[[], Coroutine[Any, Any, None]]] = [self._keep_connections]
        self._listeners: list[asyncio.Server] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._draining = False
        self._failure: BaseException | None = None

    async def __aenter__(self) -> Self:
        config = self.config
        async with AsyncExitStack() as stack:
            try:
                await self._open_storage(stack)
                publisher = self._build_rooms()
                self._build_access_and_sockets()
                await self.committer.begin(publisher)
            except (OSError, StoreFailed) as error:
                raise CannotStart(f"cannot use the data in {config.data}: {error}") from None
            self._host: asyncio.Task[Any] | None = None
            self._tasks = [asyncio.create_task(self.committer.run(publisher))]
            self._tasks += [asyncio.create_task(run()) for run in self._loops]
            for task in self._tasks:
                task.add_done_callback(self._note_failure)
            stack.push_async_callback(self._stop)
            self.url = await self._listen(config.host, config.port, config.tls)
            self.local_url = await self._listen("127.0.0.1", 0, None) if config.tls else self.url
            self._stack, self._host = stack.pop_all(), asyncio.current_task()
        return self

    async def __aexit__(self, *exception: object) -> None:
        host, self._host = self._host, None
        if self._failure and host:
            host.uncancel()
        await self._stack.aclose()
        if self._failure:
            raise self._failure from None

    @property
    def house_key(self) -> str:
        return self.keys.current.public

    def trouble(self) -> str | None:
        """Why new players should be sent to another node."""
        if self._draining:
            return "This node is stopping."
        return None if self.committer.is_fresh else "The database cannot be written."

    async def serve_until(self, stop: asyncio.Event, drain: float = 0) -> None:
        """Once `stop` is set it serves on for `drain` seconds, not ready, so that a balancer can turn away first."""
        await stop.wait()
        self._draining = True
        logger.info("draining", extra={"connections": len(self.sockets.connections), "seconds": drain})
        await asyncio.sleep(drain)

    async def _open_storage(self, stack: AsyncExitStack) -> None:
        config = self.config
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.store = await open_store(config.data, config.database)
        stack.push_async_callback(self.store.close)
        self.keys = await Keys.for_store(key_file(config.data, config.keys), self.store)
        self.committer = Committer(self.store, self.clock, self._pacer, self.metrics)

    def _build_rooms(self) -> Publisher:
        load_referees(self.config.referees)
        config, store, committer, metrics = self.config, self.store, self.committer, self.metrics
        pending = self.pending = Pending(committer, shared=store.shared)
        fair_time = FairTime(committer, pending, metrics, round(1000 * config.grace))
        backlogs, relays = Backlogs(self._pacer), Relays(config.relays)
        rooms = self.rooms = Rooms(
            store, self.keys, committer, pending, fair_time, backlogs, self._pacer, metrics,
            HousePolicy(config.limits.chain_links, config.beacon_key, config.referees), self._open_room,
        )  # fmt: skip
        attendance = self._attendance = Attendance(
            committer, pending, rooms, fair_time, backlogs, config.limits.spectators, store
        )
        self._commands = Commands(committer, pending, rooms, fair_time, config.limits)
        needs = Needs(lambda beacon: relays.fetch(*beacon))
        self._deadlines = Deadlines(
            store, committer, pending, rooms, attendance, fair_time, backlogs, needs, round(1000 * config.linger)
        )
        self._loops += self._deadlines.keep_checking, self._deadlines.keep_waking
        metrics.rooms.set_function(rooms.live.__len__)
        metrics.ready.set_function(lambda: self.trouble() is None)
        metrics.clock_error.labels("machine").set_function(lambda: self.clock.local_error / 1000)
        metrics.clock_error.labels("reference").set_function(lambda: self.clock.reference_error / 1000)
        return Publisher(
            store, self.keys, committer, pending, rooms, attendance, backlogs, self._reporter, metrics, text_frames
        )

    def _build_access_and_sockets(self) -> None:
        config, store, keys, committer = self.config, self.store, self.keys, self.committer
        pending, rooms, attendance, metrics = self.pending, self.rooms, self._attendance, self.metrics
        grants = Grants(store, committer, pending)
        sites = SiteStore(store)
        listings = Listings(sites, rooms, pending, grants, self._reporter)
        reading = Reading(config, rooms, grants, self.tickets, listings)
        queue = self.queue = Queue(rooms, pending)
        rollbacks = Rollbacks(store, pending, rooms, metrics)
        holders = Holders(rooms, pending, attendance, rollbacks, grants, reading, self.tickets, listings)
        quota = OpenTableQuota(store, keys, committer)
        guests = Guests(config, quota, committer, pending, rooms, attendance, grants, reading, queue, holders)
        self._admission = Admission(config, committer, attendance, self._commands, reading, queue, holders, guests)
        services = Services(self._admission, attendance, self._commands, config.limits.message_rate)
        hello = text_frames([encode(Hello(VERSION, keys.current.public, keys.successions))])
        self.sockets = Sockets(config, self.gate, committer, metrics, services, hello)
        metrics.connections.set_function(self.sockets.connections.__len__)
        downloads = Downloads(store, keys, committer, pending, rooms, reading, self._pacer)
        calls = SiteCalls(sites, committer, pending, rooms, self._commands, listings)
        api = Api(Operations(calls, downloads), self.tickets, metrics)
        app = make_app(config, store, keys, self.gate, metrics, downloads, api, self.trouble)
        self.http = HttpService(app, self.sockets.accept, config, self.gate, self._pacer)
        if config.takes_tickets:
            self._loops.append(listings.keep_sweeping)
        if self._webhooks:
            self._loops.append(partial(self._webhooks.keep_delivering, sites))
        if store.shared:
            self._build_cluster()

    def _build_cluster(self) -> None:
        from .access.shared_queue import SharedQueue  # These need the extra `postgres`.
        from .rooms.cluster import Cluster
        from .storage.cluster_store import ClusterStore
        from .storage.postgres import PostgresStore

        assert isinstance(self.store, PostgresStore)
        store = ClusterStore(self.store)
        cluster = Cluster(store, self.committer, self.pending, self._attendance, self.rooms.live)
        self._attendance.on_change = cluster.note_change
        self._deadlines.on_overdue = cluster.look_up_soon
        self.queue.on_change = cluster.share_lobby_soon
        self._loops.append(partial(cluster.run, SharedQueue(self.queue, store, self.store, self.committer).share))

    async def _listen(self, host: str, port: int, tls: SSLContext | None) -> str:
        handshake = self.config.greeting_timeout if tls else None
        try:
            listener = await asyncio.get_running_loop().create_server(
                partial(HttpConnection, self.http), host, port, backlog=4096, ssl=tls, ssl_handshake_timeout=handshake
            )
        except OSError as error:
            raise CannotStart(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        self._listeners.append(listener)
        scheme, name = "https" if tls else "http", f"[{host}]" if ":" in host else host
        return f"{scheme}://{name}:{listener.sockets[0].getsockname()[1]}"

    def _connections(self) -> list[Connection | HttpConnection]:
        return [*self.sockets.connections, *self.http.connections]

    async def _keep_connections(self) -> None:
        before = time.monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            now = time.monotonic()
            self.gate.forget_the_departed()
            for some in batched(self._connections(), _CONNECTIONS_AT_A_TIME, strict=False):
                await asyncio.sleep(0)
                for connection in some:
                    try:
                        connection.tick(now, now - before)
                    except Exception:  # asyncio's TLS transport raises once it has closed.
                        logger.debug("dropping a connection that could not be checked", exc_info=True)
                        connection.abort()
            before = now

    def _note_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and not self._failure:
            self._failure = task.exception()
            logger.critical("the server cannot go on", exc_info=self._failure)
            self._hang_up()
            if self._host:
                self._host.cancel()

    async def _stop(self) -> None:
        for listener in self._listeners:
            listener.close()
        committing, *others = self._tasks
        for task in others:  # First, so that the seats stay on record as having been here.
            task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if committing.done() else _STOP_SECONDS):
                self.committer.heartbeat()
                await self.committer.flush()
                for connection in list(self.sockets.connections):
                    connection.close(CloseCode.GOING_AWAY)
                await self.committer.flush()
        self._hang_up()
        self._admission.stop()
        self.rooms.stop()
        self.http.stop()
        committing.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _hang_up(self) -> None:
        for listener in self._listeners:
            listener.close()
        for connection in self._connections():
            connection.abort()
