"""A TCP proxy on loopback that delays everything, as a distant server would. It does not limit bandwidth."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from threading import Thread
from urllib.parse import urlsplit

ROUND_TRIP = 0.1


@contextmanager
def slow_link(url: str, round_trip: float = ROUND_TRIP) -> Iterator[str]:
    """Gives an address that leads to `url`. A new connection costs one round trip more, for TCP's handshake.

    It runs in a thread of its own, so that synchronous and asynchronous code can both use it.
    """
    target = urlsplit(url)
    listening: Future[int] = Future()
    finished: Future[None] = Future()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, asyncio.CancelledError):
            await asyncio.sleep(round_trip)
            far_reader, far_writer = await asyncio.open_connection(target.hostname, target.port)
            with closing(far_writer):
                await asyncio.gather(
                    _carry(reader, far_writer, round_trip / 2), _carry(far_reader, writer, round_trip / 2)
                )

    async def serve() -> None:
        with closing(await asyncio.start_server(connect, "127.0.0.1", 0)) as server:
            listening.set_result(server.sockets[0].getsockname()[1])
            await asyncio.wrap_future(finished)

    thread = Thread(target=asyncio.run, args=[serve()])
    thread.start()
    try:
        yield f"http://127.0.0.1:{listening.result(timeout=10)}"
    finally:
        finished.set_result(None)
        thread.join()


async def _carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    """Each chunk arrives `delay` after it was read, however many are on the way."""
    clock = asyncio.get_running_loop().time
    in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def read() -> None:
        with suppress(OSError):
            while chunk := await source.read(1 << 16):
                in_flight.put_nowait((clock() + delay, chunk))
        in_flight.put_nowait((clock() + delay, b""))

    async def deliver() -> None:
        while not sink.is_closing():
            due, chunk = await in_flight.get()
            await asyncio.sleep(due - clock())
            if chunk:
                sink.write(chunk)
            else:
                sink.close()

    await asyncio.gather(read(), deliver())
