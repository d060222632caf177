"""Shared pytest fixtures: a clock, a team and a child run."""

import pytest

from kedalio import Delegation, Run, Team
from support import Clock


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
