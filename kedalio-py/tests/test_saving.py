"""Tests of snapshots, replays and pickles, whole and damaged."""

import json
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

import pytest

from kedalio import ArgumentError, RefusalError, Run, SnapshotError, Team
from support import START, Clock, ask, bash

WRONG_VALUES: list[object] = [None, 0, 2**32 - 1, True, "t-2", "t-9", "owner", "9" * 19, [], {}]


@pytest.fixture
def busy(team: Team, child: Run) -> Team:
    child.hold("0.40", id="m")
    ask(child, "make a").answer("session", by=team.lead)
    ask(child, "make b")
    other = team.lead.start("Other", key="k")
    other.spend(5)
    return team


def test_a_restored_team_goes_on_where_it_was(busy: Team, clock: Clock) -> None:
    restored = Team.restore(busy.snapshot().encode(), clock=clock)
    assert restored.run("t-2").call(*bash("make a"))
    clock.advance(minutes=5)
    assert [request.holder for request in restored.pending] == ["owner"]
    assert restored.snapshot() == busy.snapshot()
    assert [event.type for event in restored.events()] == ["request_held"]


def test_events_rebuild_the_team(busy: Team, clock: Clock) -> None:
    events = busy.events()
    held = events[3]
    assert (held.type, held.at) == ("held", START)
    assert held.data == {"run": "t-2", "id": "m", "max": "0.40"}
    assert busy.events(3) == events[3:]
    for log in (events, [f"{event.line}\r\n" for event in events]):
        assert Team.replay(log, clock=clock).snapshot() == busy.snapshot()


def test_a_log_with_a_deferred_request_replays(team: Team, child: Run, clock: Clock) -> None:
    request = ask(child, "make a")
    deferred = {"type": "request_deferred", "at": START.isoformat(), "request": request.id}
    log = [event.line for event in team.events()] + [json.dumps(deferred)]
    replayed = Team.replay(log, clock=clock)
    replayed.pending[0].answer("allow")
    [mail] = replayed.run(child.id).inbox
    assert (mail.kind, mail.request and mail.request.state) == ("answered", "allowed")


def test_a_pickle_keeps_a_team_and_its_handles_together(busy: Team) -> None:
    ruling = busy.run("t-2").call(*bash("make c"))
    team, copied = pickle.loads(pickle.dumps((busy, ruling)))
    assert (team.snapshot(), team.events()) == (busy.snapshot(), busy.events())
    copied.request.answer("allow", by=team.lead)
    assert (len(team.pending), len(busy.pending)) == (1, 2)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: b"\xff" + text.encode(),
        lambda text: "[" * 100_000,
        lambda text: text.replace('"spent":"5.00"', '"spent":"0.00"', 1),
        lambda text: text.replace('"holder":"t-1"', '"holder":"t-2"'),
        lambda text: text.replace('"delegation":{}', '"delegatiom":{}'),
    ],
)
def test_a_damaged_snapshot_is_refused(busy: Team, damage: Callable[[str], str]) -> None:
    with pytest.raises(SnapshotError, match="`snapshot`"):
        Team.restore(damage(busy.snapshot()))


def test_a_damaged_log_is_refused(busy: Team) -> None:
    lines = [event.line for event in busy.events()]
    with pytest.raises(SnapshotError, match="missing or out of order"):
        Team.replay(lines[:2] + lines[3:])
    with pytest.raises(SnapshotError, match=r"`events\[2\]`"):
        Team.replay([*lines[:2], lines[2][:-1]])


def damages(value: Any) -> Iterator[Any]:
    """The value with each of its parts, in turn, replaced by each wrong value."""
    yield from WRONG_VALUES
    if isinstance(value, dict):
        for key, part in value.items():
            yield from ({**value, key: damaged} for damaged in damages(part))
    elif isinstance(value, list):
        for at, part in enumerate(value):
            yield from ([*value[:at], damaged, *value[at + 1 :]] for damaged in damages(part))


def use_to_the_end(team: Team, clock: Clock) -> None:
    for run in team.runs:
        with suppress(RefusalError, ArgumentError):
            run.read()
            run.call(*bash("make z"))
            run.start("More")
        with suppress(RefusalError, ArgumentError):
            run.resume(cost=9)
    clock.now += timedelta(days=2)
    assert not any(run.is_live for run in team.runs)
    assert not team.pending


def test_whatever_one_value_is_changed_to_the_team_is_refused_or_works(busy: Team) -> None:
    accepted = 0
    for snapshot in damages(json.loads(busy.snapshot())):
        clock = Clock()
        with suppress(SnapshotError):
            use_to_the_end(Team.restore(json.dumps(snapshot), clock=clock), clock)
            accepted += 1
    assert accepted


def test_an_unpickled_team_adds_to_the_events_that_it_had(busy: Team) -> None:
    copied, count = pickle.loads(pickle.dumps(busy)), len(busy.events())
    for team in (busy, copied):
        team.lead.hold(1, id="later")
    for start in (0, count - 1, count, count + 1, count + 9):
        assert copied.events(start) == busy.events(start)


def test_no_default_id_repeats_in_a_copy_a_fork_or_another_process() -> None:
    program = """
import os, pickle, kedalio
team = kedalio.Team("x")
print(team.lead.hold(1), flush=True)
for copy in (kedalio.Team.restore(team.snapshot()), pickle.loads(pickle.dumps(team))):
    print(copy.lead.hold(1), flush=True)
if os.fork():
    os.wait()
print(team.lead.hold(1))
"""
    printed = [subprocess.check_output([sys.executable, "-c", program]) for _ in range(2)]
    assert len(set(b"".join(printed).split())) == 10
