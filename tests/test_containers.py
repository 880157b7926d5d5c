"""The commands and settings in the Dockerfile and the compose file, run on loopback with no container.

The image's folders become temporary ones, and the system's PostgreSQL and Caddy stand in for their images.
"""

import asyncio
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import yaml

import fairdice_client as fairdice
from fairdice_cli.serve_options import serve_parser
from tests.support.needs import ROOT, program
from tests.support.network import NO_RELAY, free_port, ticket

DEPLOY = ROOT / "examples/deploy"
LOOPBACK_ONLY = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"


def shell(command, **options):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def dot_env(folder):
    """What the manual's commands write."""
    commands = re.search(r"^cat > \.env.*?^EOF$", (ROOT / "docs/deployment.md").read_text(), re.DOTALL | re.MULTILINE)
    program("openssl")
    shell(commands[0], cwd=folder)
    return dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())


def compose_file(variables):
    text = re.sub(r"\$\{(\w+):\?[^}]*\}", lambda found: variables[found[1]], (DEPLOY / "compose.yaml").read_text())
    return yaml.safe_load(text)


def build_image(root):
    """Follows the Dockerfile under `root`. Gives its environment, and its other instructions by name."""
    text = re.sub(r"/(opt|var/lib)/fairdice", rf"{root}\g<0>", (DEPLOY / "Dockerfile").read_text())
    text = text.replace("-o 10001 -g 10001", f"-o {os.getuid()} -g {os.getgid()}")
    sent = re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    (source := root / "source").mkdir()
    building = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment, others = {}, {}
    for instruction, rest in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
        if instruction == "COPY" and not rest.startswith("--from"):
            *names, target = rest.split()
            assert set(names) <= set(sent)
            for name in names:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / target)
        elif instruction == "RUN":
            shell(rest, cwd=source, env=building)
        elif instruction == "ENV":
            environment |= dict(pair.split("=") for pair in rest.replace("$PATH", os.defpath).split())
        else:
            others[instruction] = rest
    shutil.rmtree(source)  # The last stage does not have it.
    return environment, others


@contextmanager
def running(command, environment):
    with subprocess.Popen(command, env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(succeeds):
    for _ in range(300):
        with suppress(OSError):
            if succeeds():
                return
        time.sleep(0.1)
    raise TimeoutError


def test_every_variable_is_a_setting_of_serve():
    named = set(
        re.findall(r"FAIRDICE_(\w+)", (DEPLOY / "Dockerfile").read_text() + (DEPLOY / "compose.yaml").read_text())
    )
    assert named and named <= {name.upper() for name in vars(serve_parser(None).read([]))}


@pytest.mark.slow
def test_the_house_serves_a_site_through_the_proxy_and_a_restart(postgres, tmp_path, monkeypatch):
    port, url = free_port(), f"https://localhost:{free_port()}"
    variables = dot_env(tmp_path) | {"DOMAIN": url[8:], "WEBHOOK": f"http://127.0.0.1:{free_port()}/webhook"}
    compose = compose_file(variables)
    house, database, proxy = (compose["services"][name] for name in ("house", "database", "proxy"))
    assert (DEPLOY / house["build"]["context"] / house["build"]["dockerfile"]).samefile(DEPLOY / "Dockerfile")

    user, password = (database["environment"][f"POSTGRES_{name}"] for name in ("USER", "PASSWORD"))
    for statement in (f"CREATE USER {user} PASSWORD '{password}'", f"CREATE DATABASE {user} OWNER {user}"):
        postgres.sql(postgres.new_database(), statement)
    shell(
        database["healthcheck"]["test"].replace("5432", str(postgres.port)).replace("pg_isready", program("pg_isready"))
    )

    environment, image = build_image(tmp_path)
    for name in house["secrets"]:
        (tmp_path / name).write_text(variables[compose["secrets"][name]["environment"]])
    for name, value in house["environment"].items():
        environment[name] = value.replace("/run/secrets", str(tmp_path)).replace(
            "@database:5432", f"@127.0.0.1:{postgres.port}"
        )
    upstream = f"house:{environment['FAIRDICE_PORT']}"
    environment |= {"FAIRDICE_HOST": "127.0.0.1", "FAIRDICE_PORT": str(port), "FAIRDICE_RELAY": NO_RELAY}
    serve = json.loads(image["ENTRYPOINT"]) + json.loads(image["CMD"])

    def is_healthy():
        check = image["HEALTHCHECK"].partition(" CMD ")[2]
        return subprocess.run(check, shell=True, env=environment, capture_output=True).returncode == 0

    def through_proxy(path):
        trust = ssl.create_default_context(cafile=authority)
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        )
        with direct.open(url + path, timeout=30) as reply:
            return reply.read().decode()

    caddyfile = (DEPLOY / "Caddyfile").read_text().replace(upstream, f"127.0.0.1:{port}")
    (tmp_path / "Caddyfile").write_text(LOOPBACK_ONLY + caddyfile)
    authority = tmp_path / ".local/share/caddy/pki/authorities/local/root.crt"
    caddy = [program("caddy"), "run", "--config", tmp_path / "Caddyfile"]

    async def play(first):
        tickets = [ticket(variables["TICKET_SECRET"].encode(), sub=name) for name in ("ada", "bo")]
        async with fairdice.enter(url, tickets[0]) as ada, fairdice.enter(url, tickets[1]) as bo:
            await ada.roll()
            first.terminate()
            assert await asyncio.to_thread(first.wait, 30) == 0
            stack.enter_context(running(serve, environment))
            await bo.roll()
            assert ada.table.id in await asyncio.to_thread(shell, "fairdice tables", env=environment)
            await ada.stop()
            return await bo.result()

    assert not is_healthy()
    with ExitStack() as stack:
        first = stack.enter_context(running(serve, environment))
        stack.enter_context(running(caddy, proxy["environment"] | {"HOME": str(tmp_path)}))
        wait_until(is_healthy)
        wait_until(lambda: "fairdice-board" in through_proxy("/static/board.js"))
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        monkeypatch.setenv("no_proxy", "localhost")
        assert asyncio.run(play(first)).rolls == 2
        assert shell("fairdice key show", env=environment).strip() in through_proxy("/keys")
    (volume,) = house["volumes"]
    assert Path(f"{tmp_path}{volume.partition(':')[2]}", "keys.json").exists()
