"""One value of every public class, and a script that pickles them as a release's fixture.

With a released package installed, `python pickle_samples.py` writes `pickles/VERSION.pickle`. It
contains the values, and what that release read from their public attributes.
"""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from claude_agent_sdk import ResultMessage

import kedalio
from kedalio import Chain, Delegation, KedalioError, Reason, Request, Run, Schedule, Team
from kedalio.agent_sdk import Meter, Question
from support import Clock, ask, bash

PICKLES = Path(__file__).with_name("pickles")


def result(total: float) -> ResultMessage:
    return ResultMessage("success", 1, 1, False, 1, "session", total_cost_usd=total)


def raised(fail: Callable[[], object]) -> KedalioError:
    try:
        fail()
    except KedalioError as error:
        return error
    raise AssertionError("nothing was raised")


def samples() -> dict[str, Any]:
    """The values by the names of their classes."""
    rules = Delegation(
        allow=["Bash(make:*)", "bash"], serious=["Bash(deploy:*)"], deny=["Bash(curl:*)"]
    )
    chain = Chain([rules, Delegation(allow=["Bash"])], owner={"ask": ["Bash(make clean)"]})
    decision = chain.check(*bash("make; curl a > b; git push"), worktree="/app", protected=["main"])

    clock = Clock()
    team = Team("Ship it", delegation=rules, id="t", clock=clock, worktree="/app")
    child = team.lead.start("Fix the parser", delegation=Delegation(), cost=3)
    child.hold("0.40", id="m")
    child.send("Mind the tests", by=team.lead)
    ask(child, "make a").answer("session", by=team.lead)
    ask(child, "make b").answer("deny", by=team.lead, note="Not now")
    ask(child, "make c").pass_up(by=team.lead, note="Yours")
    ask(child, "deploy")
    clock.advance(minutes=1)
    ruling = child.call(*bash("make d"))
    assert ruling.request
    meter = Meter(child)
    meter.book(result(0.1))
    other = team.lead.start("Write the docs")
    other.finish("Written")

    values = [
        *(rules, chain, decision, decision.reasons[0], decision.parts[0]),
        kedalio.suggest(Chain([]), [bash("cargo test")], worktree="/app")[0],
        kedalio.lint({"allow": ["Bash(sudo:*)"]})[0],
        Schedule("0 8 * * 1-5", "Europe/Rome"),
        *(team, child, child.budget, child.tokens, child.inbox[0], team.events()[-1], meter),
        *(ruling, ruling.request, ruling.request.trail[0]),
        Question(*bash("make d"), ruling.verdict, ruling.reasons, ruling.request),
        raised(lambda: child.spend("lots")),
        raised(lambda: team.events(True)),
        raised(lambda: other.call(*bash("make"))),
        raised(lambda: team.lead.stop(by=child)),
        raised(lambda: child.hold(100)),
        raised(lambda: team.run("t-9")),
        raised(lambda: Delegation(deny=["Bash("])),
        raised(lambda: Team.restore("{")),
        kedalio.ServerError("No answer"),
        kedalio.InternalError("A bug"),
        kedalio.RefusalError("Refused", code="conflict"),
        KedalioError("Failed", code="invalid"),
    ]
    return {type(value).__name__: value for value in values}


def attributes(value: Any, *, is_nested: bool = False) -> object:
    """Every public attribute, as plain data, except those that version 0.1.0 lacked."""
    if isinstance(value, list | tuple):
        return [attributes(item, is_nested=True) for item in value]
    if isinstance(value, Run | Request) and is_nested:
        return value.id
    if not type(value).__module__.startswith("kedalio"):
        return value
    skipped = ("kind", "fields") if isinstance(value, Reason) else ("tokens",)
    names = [name for name in dir(value) if not name.startswith("_") and name not in skipped]
    found = {name: getattr(value, name) for name in names}
    if isinstance(value, Team):
        found["events"] = value.events()
        opened = {event.data["request"] for event in value.events() if event.type == "request_held"}
        found["requests"] = [attributes(value.request(id)) for id in sorted(opened)]
        found["runs"] = [attributes(run) for run in value.runs]
    return {
        name: attributes(item, is_nested=True) for name, item in found.items() if not callable(item)
    }


if __name__ == "__main__":
    values = samples()
    expected = {name: attributes(value) for name, value in values.items()}
    (PICKLES / f"{kedalio.__version__}.pickle").write_bytes(pickle.dumps((values, expected)))
