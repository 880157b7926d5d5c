"""A PostgreSQL server of the test's own, from the system's binaries."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from tests.support.needs import program
from tests.support.network import free_port


class Postgres:
    def __init__(self, parent=None, environment=None):
        self._parent, self._environment = parent, environment or {}

    def __enter__(self):
        self._bin = Path(program("pg_ctl")).resolve().parent
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL will not run as root.
        self.folder, self.port = tempfile.mkdtemp(prefix="fairdice-pg-", dir=self._parent), free_port()
        if self._user:
            shutil.chown(self.folder, "nobody")
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C", "data")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c shared_buffers=64MB"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "immediate")

    def revive(self):
        """A full disk may or may not have stopped it."""
        if not Path(self.folder, "data/postmaster.pid").exists():
            self.start()

    def processes(self):
        postmaster = psutil.Process(int(Path(self.folder, "data/postmaster.pid").read_text().split()[0]))
        return [postmaster, *postmaster.children()]

    def new_database(self):
        name = f"house_{secrets.token_hex(4)}"
        self.sql(self._url("postgres"), f"CREATE DATABASE {name}")
        return self._url(name)

    def sql(self, url, statement):
        return self._run("psql", "-XAtc", statement, url).strip()

    def _url(self, name):
        return f"postgresql://test:hunter2@127.0.0.1:{self.port}/{name}"

    def _run(self, name, *arguments):
        environment = {"PATH": os.environ["PATH"], **self._environment}
        run = subprocess.run(
            [self._bin / name, *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
            **self._user,
        )
        assert run.returncode == 0, run.stderr
        return run.stdout
