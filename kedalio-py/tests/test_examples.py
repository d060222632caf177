"""Tests that the three examples print the same, and that the code in the docs runs."""

import sys

import pytest

from programs import built_programs, output
from support import ROOT, run_page

STORY = (ROOT / "examples/team.out").read_text()


def test_the_python_example() -> None:
    assert output(sys.executable, ROOT / "examples/team.py", env={}) == STORY


def test_the_rust_example() -> None:
    assert output(built_programs()["team"], env={}) == STORY


def test_the_http_example(server: tuple[str, str]) -> None:
    env = dict(zip(("KEDALIO_URL", "KEDALIO_TOKEN"), server, strict=True))
    assert output(sys.executable, ROOT / "examples/http_team.py", env=env) == STORY


@pytest.mark.parametrize("page", ["docs/embedding.md", "kedalio-py/README.md"])
def test_the_python_in_a_page_runs(page: str) -> None:
    assert "team" in run_page(page)


def test_the_python_in_the_readme_runs() -> None:
    names = run_page("README.md")
    assert ("team" in names) == ("```python" in (ROOT / "README.md").read_text())
