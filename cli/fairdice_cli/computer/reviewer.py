"""Reviews a match for the server, in a process that yields the processor to everything else."""

import asyncio
import json
import os
import sys
from contextlib import suppress

from fairdice_protocol.verdict import Verdict
from fairdice_server.config import CannotReview

_LOWEST_PRIORITY = 19


async def review_in_process(mat: str) -> bytes:
    pipe = asyncio.subprocess.PIPE
    command = sys.executable, "-m", "fairdice_cli", "review", "-", "--json", "--jobs", "1"
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe)
    try:
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, process.pid, _LOWEST_PRIORITY)
        review, complaints = await process.communicate(mat.encode())
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if not process.returncode:
        return review
    if process.returncode == Verdict.UNREADABLE and review:  # An engine that fails has this status too, but no reply.
        raise CannotReview(json.loads(review)["noFigures"])
    complaint = complaints.decode(errors="replace").strip()
    raise RuntimeError(f"fairdice review ended with status {process.returncode}: {complaint}")
