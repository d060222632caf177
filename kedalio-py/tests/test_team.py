"""Tests of a team's runs, money, requests and inboxes."""

import copy
import dataclasses
import gc
import weakref
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest

from kedalio import (
    ArgumentError,
    Budget,
    ConflictError,
    ForbiddenError,
    LimitError,
    Money,
    NotFoundError,
    Ruling,
    Run,
    Team,
    Tokens,
)
from support import START, Clock, ask, bash


def test_a_team_has_the_default_budget_or_the_named_one(team: Team, clock: Clock) -> None:
    assert team.lead.budget == Budget(Decimal(10), 3, 4, 20, START + timedelta(days=1))
    end = datetime(2027, 1, 4, 12, tzinfo=timezone(timedelta(hours=2)))
    for deadline in (end, timedelta(hours=2), "2h"):
        named = Team("x", cost=3, depth=2, concurrent=5, agents=6, deadline=deadline, clock=clock)
        assert named.lead.budget == Budget(Decimal(3), 2, 5, 6, end)


def test_without_a_clock_the_time_is_real() -> None:
    before = datetime.now(timezone.utc)
    assert before <= Team("x").lead.started_at <= datetime.now(timezone.utc)


def test_money_is_exact_and_comes_back(team: Team, child: Run) -> None:
    hold = child.hold(Decimal("4E-1"))
    assert (child.held, child.available) == (Decimal("0.40"), Decimal("2.10"))
    child.spend(Decimal("1E-9"), id=hold)
    child.finish("Fixed")
    assert (team.spent, team.lead.available) == (Decimal("1E-9"), Decimal("9.999999999"))
    assert (child.state, child.summary, child.ended_at) == ("done", "Fixed", START)


def test_a_limit_says_whose_it_is_and_changes_nothing(team: Team, child: Run) -> None:
    before = team.snapshot()
    with pytest.raises(LimitError) as raised:
        child.hold(3)
    error = raised.value
    assert (error.code, error.limit, error.run, error.left) == ("cost", "cost", child.id, "$2.50")
    assert team.snapshot() == before


def test_a_repeat_takes_effect_once(team: Team) -> None:
    assert team.lead.start("x", key="k") == team.lead.start("x", key="k")
    team.lead.spend(1, id="m")
    team.lead.spend("1.00", id="m")
    assert team.spent == 1
    with pytest.raises(ConflictError):
        team.lead.spend(2, id="m")


def test_a_run_that_ran_out_is_funded_and_resumed(team: Team, child: Run) -> None:
    child.spend("2.50")
    assert not child.is_live
    child.resume(cost=1, by=team.lead)
    child.fund(cost=1, deadline="48h")
    assert child.state == "working"
    assert (child.available, team.lead.budget.cost) == (Decimal(2), Decimal(11))


def test_a_silent_holder_loses_the_request_with_no_command(
    team: Team, child: Run, clock: Clock
) -> None:
    request = ask(child, "make")
    assert (team.pending, request.holder) == ([request], team.lead)
    assert team.tick() == request.due == START + timedelta(minutes=5)
    clock.advance(minutes=5)
    with pytest.raises(ForbiddenError):
        request.answer("allow", by=team.lead)
    assert [(step.holder, step.cause) for step in request.trail] == [
        (team.lead, "opened"),
        ("owner", "timed_out"),
    ]


def test_a_clock_that_is_set_back_does_not_move_the_team(team: Team, clock: Clock) -> None:
    clock.advance(hours=-1)
    assert team.lead.start("x").started_at == START


def test_the_deadline_ends_every_run(team: Team, child: Run, clock: Clock) -> None:
    clock.advance(days=1)
    assert (team.state, child.state, team.tick()) == ("expired", "expired", None)


def test_answers_cover_what_they_say(team: Team, child: Run) -> None:
    ask(child, "make a").answer("session", by=team.lead)
    assert child.call(*bash("make a"))
    assert child.check(*bash("make a")).verdict == "ask"

    request = ask(child, "make b")
    request.pass_up(by=team.lead, note="Yours")
    request.answer("deny", note="Not now")
    assert (request.wait(), request.note, request.answered_by) == (False, "Not now", "owner")
    assert child.call(*bash("make b")).verdict == "deny"


def test_a_serious_request_takes_a_passkey(child: Run) -> None:
    request = ask(child, "deploy")
    with pytest.raises(ForbiddenError) as raised:
        request.answer("allow")
    assert (raised.value.code, request.serious) == ("passkey", True)
    request.answer("allow", passkey="laptop")
    assert request.wait()


def test_govern_replaces_only_what_it_names(team: Team, child: Run) -> None:
    request = ask(child, "make clean")
    team.govern(owner={"deny": ["Bash(make clean)"]})
    team.govern(protected=["main"])
    assert request.state == "denied"
    assert team.lead.check(*bash("make clean")).verdict == "deny"
    assert team.lead.check(*bash("git push"), branch="main").verdict == "serious"


def test_mail_is_read_once(team: Team, child: Run) -> None:
    child.send("Hurry", by=team.lead)
    assert [(entry.kind, entry.sender, entry.body) for entry in child.read()] == [
        ("message", team.lead, "Hurry")
    ]
    request = ask(child, "make")
    assert [entry.request for entry in team.lead.inbox] == [request]
    child.rest("Fixed")
    (result,) = team.lead.wait_for_mail()
    assert (result.kind, result.sender, result.body) == ("result", child, "Fixed")
    assert (child.read(), team.lead.read()) == ([], [])


def test_a_child_inherits_its_place_or_gets_its_own(team: Team, child: Run) -> None:
    assert child.worktree == Path("/srv/app")
    assert team.lead.start("x", worktree=Path("/srv/other")).worktree == Path("/srv/other")
    guarded = team.lead.start("x", protected=["main"])
    assert guarded.check(*bash("git push origin main")).verdict == "serious"


def test_a_run_has_no_say_above_itself(team: Team, child: Run) -> None:
    with pytest.raises(ForbiddenError):
        team.lead.stop(by=child)
    team.stop("Enough")
    assert [(run.state, run.summary) for run in team.runs] == [("stopped", "Enough")] * 2


def test_runs_and_requests_are_found_by_id(team: Team, child: Run) -> None:
    request = ask(child, "make")
    assert (team.id, team.run(child.id), team.request(request.id)) == ("t", child, request)
    assert (request.run, (request.tool, request.input)) == (child, bash("make"))
    assert (child.parent, team.lead.parent) == (team.lead, None)
    with pytest.raises(NotFoundError):
        team.run("t-9")


def test_reprs_tell_the_state(team: Team, child: Run) -> None:
    request = ask(child, "make")
    assert repr(team) == "<Team t: working, 2 run(s), $0.00 of $10.00 spent>"
    assert repr(child) == "<Run t-2 'Fix the parser': waiting, $2.50 available>"
    assert repr(request) == "<Request t-q1 for 'Bash' {'command': 'make'}: pending, with t-1>"


@pytest.mark.parametrize(
    ("amount", "held"),
    [
        (Decimal("1E-9"), "0.000000001"),
        (Decimal("0.5E+1"), "5"),
        (Decimal("0E-20"), "0"),
        (Decimal("0.2500000000000"), "0.25"),
        (3, "3"),
        ("$1,5", "1.5"),
    ],
)
def test_every_form_of_an_amount_is_held_exactly(team: Team, amount: Money, held: str) -> None:
    team.lead.hold(amount)
    assert team.lead.held == Decimal(held)


def test_a_ruling_is_a_whole_record_before_its_reasons_are_read(child: Run) -> None:
    def ruling() -> Ruling:
        return child.call(*bash("curl x"))

    whole = Ruling("deny", ruling().reasons, None)
    assert [reason.rule for reason in whole.reasons] == ["Bash(curl:*)"]
    assert ruling() == copy.copy(ruling()) == dataclasses.replace(ruling()) == whole
    assert (hash(ruling()), repr(ruling())) == (hash(whole), repr(whole))
    assert not hasattr(ruling(), "reason")


def test_a_team_takes_a_limit_on_tokens_and_its_runs_count_them() -> None:
    team = Team("x", tokens=5_000_000_000)
    assert team.events()[0].data["charter"]["tokens"] == 5_000_000_000
    child, counted = team.lead.start("y"), {"input": 70, "output": 9}
    team._driver.command(
        "settle_call", run=child.id, id="m", cost="0", estimate=False, tokens=counted
    )
    assert team.lead.tokens == child.tokens == Tokens(input=70, output=9, free=0)
    with pytest.raises(ArgumentError, match="tokens"):
        Team("x", tokens=0)


def test_a_team_that_its_clock_refers_to_is_collected() -> None:
    class Loop(Clock):
        team: Team

    loop = Loop()
    loop.team = Team("x", clock=loop)
    team = weakref.ref(loop.team)
    del loop
    gc.collect()
    assert team() is None
