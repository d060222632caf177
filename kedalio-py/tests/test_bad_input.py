"""Tests that a bad argument raises one of Kedalio's exceptions, which names it."""

import inspect
import itertools
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

import pytest

import kedalio
from kedalio import ArgumentError, ArgumentTypeError, Chain, Delegation, KedalioError, Run, Team
from support import ask, bash

NAIVE = datetime(2027, 1, 4)  # noqa: DTZ001
LONE = "\ud800"
EXPECTED = (
    ArgumentError,
    ArgumentTypeError,
    kedalio.PolicyError,
    kedalio.RefusalError,
    kedalio.SnapshotError,
)


def check(input: object, **context: object) -> object:
    untyped: Any = Chain([])
    return untyped.check("Bash", input, **{"worktree": "/app", **context})


def nested(levels: int, width: int) -> dict[str, object]:
    value: list[object] = []
    for _ in range(levels):
        value = [value] * width
    return {"command": "ls", "more": value}


def cyclic() -> dict[str, object]:
    value: dict[str, object] = {"command": "ls"}
    value["self"] = value
    return value


WRONG_TYPES: list[tuple[str, Callable[[Any], object]]] = [
    ("allow", lambda api: api.Delegation(allow="Bash(ls)")),
    ("deny[1]", lambda api: api.Delegation(deny=["Read", 1])),
    ("baseline", lambda api: api.Delegation(baseline="no")),
    ("levels", lambda api: api.Chain(Delegation())),
    ("levels[0]", lambda api: api.Chain(["Bash"])),
    ("calls[0]", lambda api: api.Chain([]).check_many(["ls"], worktree="/app")),
    ("input", lambda api: check("ls")),
    ("input", lambda api: check({"command": b"ls"})),
    ("input", lambda api: check({1: "ls"})),
    ("protected", lambda api: check({"command": "ls"}, protected="main")),
    ("protectd", lambda api: check({"command": "ls"}, protectd=["main"])),
    ("cost", lambda api: api.Team("x", cost=10.5)),
    ("cost", lambda api: api.Team("x").lead.spend(True)),
    ("max", lambda api: api.Team("x").lead.hold(0.1)),
    ("depth", lambda api: api.Team("x", depth="3")),
    ("deadline", lambda api: api.Team("x", deadline=60)),
    ("budget", lambda api: api.Team("x", budget=5)),
    ("worktree", lambda api: api.Team("x", protected=["main"])),
    ("clock", lambda api: api.Team("x", clock=lambda: 0.0)),
    ("home", lambda api: api.Team("x").lead.call(*bash("ls"), home="/")),
    ("sources[0]", lambda api: api.lint(None)),
    ("snapshot", lambda api: api.Team.restore({})),
]

BAD_VALUES: list[tuple[str, Callable[[], object]]] = [
    ("deny[0]", lambda: Delegation(deny=[LONE])),
    ("input", lambda: check({"command": LONE})),
    ("input", lambda: check({})),
    ("input", lambda: check({"command": "ls", "timeout": float("nan")})),
    ("input", lambda: check({"command": "x" * 2**21})),
    ("input", lambda: check({"command": "$(" * 20_000})),
    ("input", lambda: check(cyclic())),
    ("input", lambda: check(nested(100_000, 1))),
    ("input", lambda: check(nested(60, 2))),
    ("input", lambda: Team("x").lead.call("Bash", cyclic())),
    ("settings", lambda: Delegation.from_dict(cyclic())),
    ("calls[1]", lambda: Chain([]).check_many([bash("ls"), ("Read", {})], worktree="/app")),
    ("worktree", lambda: check({"command": "ls"}, worktree="app")),
    ("cwd", lambda: check({"command": "ls"}, cwd="src")),
    ("brief", lambda: Team(LONE)),
    ("id", lambda: Team("x", id="My team")),
    ("cost", lambda: Team("x", cost=-1)),
    ("cost", lambda: Team("x", cost=Decimal("NaN"))),
    ("cost", lambda: Team("x", cost=Decimal("1E+999999999"))),
    ("cost", lambda: Team("x", cost=Decimal(1) / 3)),
    ("agents", lambda: Team("x", agents=2**64)),
    ("deadline", lambda: Team("x", deadline=NAIVE)),
    ("deadline", lambda: Team("x", deadline=timedelta(days=-1))),
    ("answer_within", lambda: Team("x", answer_within=timedelta.max)),
    ("clock", lambda: Team("x", clock=lambda: NAIVE)),
    ("clock", lambda: Team("x", clock=lambda: datetime.max.replace(tzinfo=timezone.utc))),
    ("by", lambda: Team("x", id="t").lead.stop(by=Team("x", id="t").lead)),
]


@pytest.mark.parametrize(("argument", "mistake"), WRONG_TYPES)
def test_a_wrong_type_names_its_argument(argument: str, mistake: Callable[[Any], object]) -> None:
    with pytest.raises(ArgumentTypeError) as raised:
        mistake(kedalio)
    assert raised.value.argument == argument
    assert f"`{argument}`" in str(raised.value)


@pytest.mark.parametrize(("argument", "mistake"), BAD_VALUES)
def test_a_bad_value_names_its_argument(argument: str, mistake: Callable[[], object]) -> None:
    with pytest.raises(ArgumentError) as raised:
        mistake()
    assert raised.value.argument == argument
    assert f"`{argument}`" in str(raised.value)


def test_a_bad_timeout_leaves_the_run_as_it_was(team: Team, child: Run) -> None:
    with pytest.raises(ArgumentError, match="`timeout`"):
        child.wait_for_mail(timeout=-1)
    assert child.state == "working"


def test_the_deepest_input_that_is_taken_can_be_saved(team: Team) -> None:
    team.lead.call("mcp__x__y", nested(62, 1))
    assert Team.restore(team.snapshot()).request("t-q1").input == nested(62, 1)
    assert Team.replay(team.events()).request("t-q1").input == nested(62, 1)


def test_any_argument_of_any_function_raises_only_the_packages_errors(
    team: Team, child: Run
) -> None:
    odd = (object(), None, LONE, "", "\0", b"x", -1, 10**5000, 1.5, NAIVE, [[LONE]], cyclic())
    chain, request = Chain([]), ask(child, "make")
    sound = {
        **dict.fromkeys(("brief", "text", "path", "snapshot"), "x"),
        **dict.fromkeys(("max", "cost", "needs"), "0.01"),
        **dict(zip(("tool", "input"), bash("ls"), strict=True)),
        **{"worktree": "/srv/app", "chain": chain, "levels": [], "calls": [], "timeout": 0},
        **{"answer": "deny", "by": team.lead, "events": []},
    }
    functions: list[Any] = [Team, Chain, Delegation, kedalio.suggest, kedalio.paths]
    for subject in (chain, Delegation(), request, child, team):
        functions += [
            method for name, method in inspect.getmembers(subject, callable) if name[0] != "_"
        ]
    for function in functions:
        parameters = inspect.signature(function).parameters
        given = {name: value for name, value in sound.items() if name in parameters}
        for name, value in itertools.product(parameters, odd):
            with suppress(*EXPECTED):
                if name != "timeout" or value not in (None, 1.5):
                    function(**given | {"cwd" if name in ("context", "place") else name: value})


def test_every_exception_derives_from_the_base() -> None:
    errors = [getattr(kedalio, name) for name in kedalio.__all__ if name.endswith("Error")]
    assert all(issubclass(error, KedalioError) for error in errors)
