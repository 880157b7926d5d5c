"""PgBouncer on loopback, with the settings that Debian ships, in front of a test's PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.needs import program
from tests.support.network import free_port


@contextmanager
def pgbouncer(url, **settings):
    """Gives the URL of the same database through the pooler."""
    direct, port = urlsplit(url), free_port()
    where = {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings = where | {"auth_type": "md5", "auth_file": "users.txt"} | settings
    lines = ["[databases]", f"{direct.path[1:]} = host=127.0.0.1 port={direct.port}", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    with tempfile.TemporaryDirectory(prefix="fairdice-pgbouncer-") as folder:
        Path(folder, "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        Path(folder, "users.txt").write_text(f'"{direct.username}" "{direct.password}"\n')
        user = {"user": "nobody"} if os.geteuid() == 0 else {}  # It will not run as root.
        if user:
            shutil.chown(folder, "nobody")
        command = [program("pgbouncer"), "--", "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, **user) as process:
            try:
                output = ""
                while "process up" not in output:
                    output += (line := process.stderr.readline())
                    assert line, output
                yield url.replace(f":{direct.port}/", f":{port}/")
            finally:
                process.kill()
