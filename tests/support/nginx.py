"""nginx, with the manual's own configuration, in front of some nodes on loopback."""

import re
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.support.needs import ROOT, program
from tests.support.network import free_port


def certificate(folder):
    """Writes cert.pem and key.pem for 127.0.0.1, and gives a client's context that trusts them."""
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    )
    command = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "cert.pem")


@contextmanager
def nginx(folder, node_ports):
    """Needs `certificate(folder)`. Gives its URL."""
    port, site, ports = free_port(), (ROOT / "examples/deploy/nginx.conf").read_text(), iter(node_ports)
    site = re.sub(r"127\.0\.0\.1:876\d", lambda found: f"127.0.0.1:{next(ports)}", site)
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/fairdice/", f"{folder}/")
    temporary = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{ worker_connections 4096; }}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {temporary} {site} }}")
    with subprocess.Popen([program("nginx"), "-c", folder / "nginx.conf", "-e", folder / "nginx.log"]) as process:
        try:
            for _ in range(500):
                assert process.poll() is None, (folder / "nginx.log").read_text()
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()
