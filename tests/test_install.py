"""The product works where users put it: in a fresh environment, away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.needs import ROOT, program


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_passes_once_installed(source, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    else:
        shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "node_modules"))
        git = [program("git"), "-C", "copy", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in ("init", "add .", "commit -m copy"):
            run(*git, *step.split())
        requirement = f"git+{(tmp_path / 'copy').as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    run(sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--no-compile", requirement)
    assert "Every roll checked" in run("env/bin/fairdice", "demo", "--out", "out")
    assert "verified" in run("env/bin/fairdice", "audit", "out")
    assert list((tmp_path / "out").glob("*.proof.json"))
