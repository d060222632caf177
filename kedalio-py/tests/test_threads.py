"""Tests of sharing teams and chains between threads."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from kedalio import Chain, LimitError, Run, Team
from support import START, Clock, ask, bash

# Only a failing test waits this long.
TIMEOUT = 60


def test_threads_cannot_overdraw_a_budget(team: Team, clock: Clock) -> None:
    def spend_a_dime(_: int) -> None:
        with suppress(LimitError):
            team.lead.spend("0.09", id=team.lead.hold("0.15"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(spend_a_dime, range(200)))
    assert Decimal(8) < team.spent <= 10
    assert Team.replay(team.events(), clock=clock).snapshot() == team.snapshot()


def test_each_letter_goes_to_one_reader(team: Team) -> None:
    def write_and_read(number: int) -> list[str | None]:
        team.lead.send(str(number))
        return [mail.body for mail in team.lead.read()]

    with ThreadPoolExecutor(8) as pool:
        read = [body for bodies in pool.map(write_and_read, range(200)) for body in bodies]
    assert sorted(map(str, read)) == sorted(map(str, range(200)))


def test_a_clock_may_wait_for_another_thread_that_uses_the_team() -> None:
    pending_teams: list[Team] = []

    def clock() -> datetime:
        if pending_teams:
            pool.submit(Team.stop, pending_teams.pop()).result(TIMEOUT)
        return START

    with ThreadPoolExecutor(1) as pool:
        team = Team("x", clock=clock)
        lead = team.lead
        pending_teams.append(team)
        assert lead.state == "stopped"


def test_a_clock_that_raises_leaves_the_team_usable() -> None:
    times = [START] * 9
    team = Team("x", clock=lambda: times[0])
    times.clear()
    with pytest.raises(IndexError):
        team.stop()
    times.append(START)
    assert team.state == "working"


def test_waiting_ends_with_an_answer_from_another_thread(team: Team, child: Run) -> None:
    def lead() -> None:
        for mail in team.lead.wait_for_mail(timeout=TIMEOUT):
            assert mail.request
            mail.request.answer("allow", by=team.lead)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(lead)
        assert ask(child, "make").wait(timeout=TIMEOUT)


def test_waiting_ends_when_the_clock_moves_or_patience_does(child: Run, clock: Clock) -> None:
    request = ask(child, "make")
    assert not request.wait(timeout=timedelta(0))
    with ThreadPoolExecutor(1) as pool:
        allowed = pool.submit(request.wait, timeout=TIMEOUT)
        clock.advance(days=1)
        assert (allowed.result(), request.state) == (False, "withdrawn")


def test_a_run_waits_for_its_childs_money(team: Team, child: Run) -> None:
    assert not team.lead.wait_for_money(9, timeout=0)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(child.finish)
        assert team.lead.wait_for_money(9, timeout=TIMEOUT)
    assert not team.lead.wait_for_money(11)
    assert team.state == "out_of_budget"


def test_threads_share_a_chain() -> None:
    chain, calls = Chain([{"deny": ["Bash(rm:*)"]}]), [bash("ls"), bash("rm x")] * 50
    with ThreadPoolExecutor(4) as pool:
        for batch in pool.map(lambda _: chain.check_many(calls, worktree="/app"), range(8)):
            assert [decision.verdict for decision in batch] == ["allow", "deny"] * 50
