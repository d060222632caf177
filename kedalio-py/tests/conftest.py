"""Shared pytest fixtures: teams, a server, and a scripted model with a place for its agent."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from threading import Thread
from unittest.mock import patch

import pytest

from kedalio import Delegation, Run, Team
from programs import serving
from scripted_model import KEY, ScriptedModel
from support import Clock
from teams import EmbeddedTeam, NewTeam, ServerTeam

_NO_TELEMETRY = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}
# A framework may read these as it is imported.
os.environ.update(_NO_TELEMETRY)


@pytest.fixture
def clock() -> Clock:
    return Clock()


@pytest.fixture
def team(clock: Clock) -> Team:
    rules = Delegation(allow=["Bash(make:*)"], serious=["Bash(deploy:*)"], deny=["Bash(curl:*)"])
    return Team("Make the tests pass", delegation=rules, id="t", clock=clock, worktree="/srv/app")


@pytest.fixture
def child(team: Team) -> Run:
    return team.lead.start("Fix the parser", delegation=Delegation())


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[str, str]]:
    with serving(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture
def work(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    work = tmp_path.resolve() / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    return work


@pytest.fixture(params=["embedded", "server"])
def new_team(request: pytest.FixtureRequest, server: tuple[str, str], work: Path) -> NewTeam:
    if request.param == "server":
        return partial(ServerTeam, server, work)
    return partial(EmbeddedTeam, work)


@pytest.fixture
def model(tmp_path: Path, work: Path) -> Iterator[ScriptedModel]:
    """Frameworks and engines take this process's whole environment, so it is replaced."""
    home = tmp_path.resolve() / "home"
    home.mkdir()
    with ScriptedModel() as model:
        environment = {
            "PATH": os.defpath,
            "HOME": str(home),
            "CLAUDE_CODE_TMPDIR": str(home),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "OPENAI_API_KEY": KEY,
        }
        Thread(target=model.serve_forever, args=[0.01]).start()
        with patch.dict(os.environ, environment | _NO_TELEMETRY, clear=True):
            yield model
        model.go_on.set()
        model.shutdown()
