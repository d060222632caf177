"""A team to test an adapter on, embedded or on a real server, seen from its owner's side."""

import json
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from kedalio import ServerRun, Team

RULES = {
    "allow": ["Bash(touch:*)", "Edit(*.txt)"],
    "serious": ["Bash(mkdir serious)"],
    "deny": ["Bash(touch denied)", "Read(secret)"],
}


def _name(holder: object) -> str:
    return "owner" if holder == "owner" else "lead"


class EmbeddedTeam:
    def __init__(self, work: Path, cost: str = "10") -> None:
        self._team = Team("Lead", delegation=RULES, worktree=work, cost=cost)
        self.lead: Any = self._team.lead

    def start_child(self, cost: str | None = None) -> Any:
        return self.lead.start("Work", delegation={}, cost=cost)

    def ledger(self) -> tuple[Any, Any]:
        """What is spent, and what is held."""
        return self.lead.spent, self.lead.held

    def waiting(self) -> list[tuple[str, str, str]]:
        """The id, the command and the holder of each request that a call waits for."""
        return [(it.id, it.input["command"], _name(it.holder)) for it in self._team.pending]

    def pass_up(self, request: str) -> None:
        self._team.request(request).pass_up(by=self.lead)

    def answer(self, request: str, answer: Any) -> None:
        self._team.request(request).answer(answer, note="I said so.")


class ServerTeam:
    def __init__(self, server: tuple[str, str], work: Path, cost: str = "10") -> None:
        self._url, self._owner = server
        spec = {"brief": "Lead", "engine": "external", "delegation": RULES}
        team = {**spec, "budget": {"cost": cost}, "context": {"worktree": str(work)}}
        lead = self.send("/teams", team)["lead"]
        self.token: str = lead["token"]
        self.lead: Any = ServerRun(self._url, lead["id"], self.token)

    def send(self, path: str, body: object = None, token: str | None = None) -> Any:
        headers = {"Authorization": f"Bearer {token or self._owner}"}
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self._url}/api/v1{path}", data, headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    def start_child(self, cost: str | None = None) -> Any:
        spec = {"brief": "Work", "delegation": {}, "budget": {"cost": cost} if cost else {}}
        child = self.send(f"/runs/{self.lead.id}/children", spec, self.token)
        return ServerRun(self._url, child["id"], child["token"])

    def ledger(self) -> tuple[Any, Any]:
        lead = self.send(f"/runs/{self.lead.id}")
        return Decimal(lead["spent"]), Decimal(lead["held"])

    def pending(self) -> list[Any]:
        team = self.send(f"/runs/{self.lead.id}")["team"]
        return list(self.send(f"/requests?state=pending&team={team}")["items"])

    def waiting(self) -> list[tuple[str, str, str]]:
        waiting = (it for it in self.pending() if not it.get("deferred"))
        return [(it["id"], it["call"]["input"]["command"], _name(it["holder"])) for it in waiting]

    def pass_up(self, request: str) -> None:
        self.send(f"/requests/{request}/pass", {}, self.token)

    def answer(self, request: str, answer: Any) -> None:
        self.send(f"/requests/{request}/answer", {"answer": answer, "note": "I said so."})


AnyTeam = EmbeddedTeam | ServerTeam
NewTeam = Callable[..., AnyTeam]


def eventually(look: Callable[[], Any]) -> Any:
    give_up = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return found


def files_in(work: Path) -> set[str]:
    return {path.name for path in work.iterdir()}
