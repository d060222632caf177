"""Tests that the three examples print the same, and that the code in the docs runs."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, run_page

STORY = (ROOT / "examples/team.out").read_text()


def output(*command: str | Path, env: dict[str, str]) -> str:
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(scope="module")
def programs() -> dict[str, str]:
    # The same features as the workspace's tests, so that their build is reused.
    build = "cargo build --locked --workspace --bins --examples --message-format=json"
    messages = map(json.loads, subprocess.check_output(build.split(), cwd=ROOT).splitlines())
    return {
        built["target"]["name"]: built["executable"]
        for built in messages
        if built.get("executable")
    }


def test_the_python_example() -> None:
    assert output(sys.executable, ROOT / "examples/team.py", env={}) == STORY


def test_the_rust_example(programs: dict[str, str]) -> None:
    assert output(programs["team"], env={}) == STORY


def test_the_http_example(programs: dict[str, str], tmp_path: Path) -> None:
    env = {"HOME": str(tmp_path), "KEDALIO_DATA": str(tmp_path / "data")}
    serve = [programs["kedalio"], "serve", "--no-host", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            (url,) = re.findall(r"http://\S+", server.stdout.readline())
            token = output(programs["kedalio"], "token", "create", env=env).strip()
            env = {"KEDALIO_URL": url, "KEDALIO_TOKEN": token}
            assert output(sys.executable, ROOT / "examples/http_team.py", env=env) == STORY
        finally:
            server.terminate()


@pytest.mark.parametrize("page", ["docs/embedding.md", "kedalio-py/README.md"])
def test_the_python_in_a_page_runs(page: str) -> None:
    assert "team" in run_page(page)


def test_the_python_in_the_readme_runs() -> None:
    names = run_page("README.md")
    assert ("team" in names) == ("```python" in (ROOT / "README.md").read_text())
