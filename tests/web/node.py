"""Runs an expression in Node, with a module of the pages as `m` and a JSON value as `given`."""

import json
import subprocess

from fairdice_web.site import STATIC
from tests.support.needs import program


def in_node(module, body, given):
    script = f"""import * as m from {json.dumps((STATIC / module).as_uri())}; import fs from "node:fs";
        const given = JSON.parse(fs.readFileSync(0, "utf8")); console.log(JSON.stringify(await ({body})));"""
    node = subprocess.run(
        [program("node"), "--input-type=module", "-e", script],
        input=json.dumps(given),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert node.returncode == 0, node.stderr
    return json.loads(node.stdout)
