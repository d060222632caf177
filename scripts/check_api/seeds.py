"""Creates real teams, projects and tokens for each API call, so that it gets past 404 and 403.

Each call has its own, since another may stop its run or revoke its token.
"""

import json
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

Setting = dict[str, object]

OF_HOSTS = {"show_host", "report_host", "leave", "list_host_runs"}
OF_CLAIMED_RUNS = {"claim", "release", "published", "forge_access", "account_access"}
OF_THE_OWNER = {"fund", "resume", "send_message", "stop", "open_run_pull"}
REPORT = {
    "engines": [{"engine": "claude-code", "version": "2"}],
    "accounts": [{"name": "key", "engine": "claude-code", "metered": True}],
}
# Nothing listens there, so the calls that need a forge find it down.
NOWHERE = "http://127.0.0.1:9"


class Seeds:
    def __init__(self, url: str, new_token: Callable[[], str]) -> None:
        self.api, self.new_token, self.owner = f"{url}/api/v1", new_token, new_token()

    def call(self, method: str, path: str, body: object = None, token: str = "") -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token or self.owner}"}
        with urlopen(Request(self.api + path, data, headers, method=method)) as answer:
            return json.load(answer)

    def settings(self, is_seeded: bool) -> dict[str, Setting]:
        settings = {}
        for path, calls in self.call("GET", "/openapi.json")["paths"].items():
            for call in calls.values():
                name, token = call["operationId"], self.owner
                parameters: Setting = {}
                if is_seeded:
                    parameters, token = self.seed(name, path.removeprefix("/api/v1"))
                elif name == "revoke_token":
                    # It would find the token in use, and the rest of the pass would see only 401.
                    parameters = {"id": self.spare_token()}
                if any(each["name"] == "wait" for each in call.get("parameters", [])):
                    parameters["wait"] = 0.01
                settings[name] = {f"parameters.{key}": value for key, value in parameters.items()}
                settings[name]["headers.Authorization"] = f"Bearer {token}"
        # A stream is read for this long.
        settings["stream_events"]["request-timeout"] = 2
        return settings

    def seed(self, name: str, path: str) -> tuple[Setting, str]:
        """The parameters of a call's path, and its token."""
        if name in OF_HOSTS:
            return {}, self.host(name)
        if name in OF_CLAIMED_RUNS:
            run, token = self.claimed_run(name)
            return {"id": run}, token
        area = re.match(r"/([\w-]+)/\{id}", path)
        if not area:
            return {}, self.owner
        if area[1] == "runs":
            lead = self.team()["lead"]
            return {"id": lead["id"]}, self.owner if name in OF_THE_OWNER else lead["token"]
        return self.resource(area[1], name), self.owner

    def resource(self, kind: str, name: str) -> Setting:
        match kind:
            case "teams":
                return {"id": self.team()["id"]}
            case "requests":
                call = {"id": "a", "tool": "Bash", "input": {"command": "deploy"}}
                return {"id": self.on_new_run("calls", call)["request"]}
            case "follow-ups":
                return {"id": self.on_new_run("follow-ups", {"brief": "Look", "at": "+1d"})["id"]}
            case "tokens":
                return {"id": self.spare_token()}
            case "assignments":
                new = {"brief": "Work", "project": self.project(name), "when": {"webhook": {}}}
                return {"id": self.call("POST", "/assignments", new)["id"]}
            case "projects":
                self.project(name)
            case "hosts":
                self.host(name)
            case "forges":
                forge = {"name": name, "kind": "gitea", "url": NOWHERE, "token": "none"}
                self.call("POST", "/forges", forge)
            case "accounts":
                self.call("POST", "/accounts", {"name": name, "engine": "codex", "key": "none"})
            case "prices":
                self.call(
                    "POST", "/prices", {"model": name, "rates": {"input": "1", "output": "5"}}
                )
            case "channels":
                return {"id": self.call("PUT", "/ntfy", {"url": f"{NOWHERE}/topic"})["id"]}
            case _:
                # Connections, proposals and pending changes come from a chat or a passkey.
                return {}
        return {"id": name}

    def team(self, **settings: object) -> Any:
        return self.call("POST", "/teams", {"brief": "Work", **settings})

    def on_new_run(self, call: str, body: object) -> Any:
        lead = self.team()["lead"]
        return self.call("POST", f"/runs/{lead['id']}/{call}", body, lead["token"])

    def spare_token(self) -> str:
        known = self.call("GET", "/tokens")["items"]
        self.new_token()
        tokens = self.call("GET", "/tokens")["items"]
        return str(next(token["id"] for token in tokens if token not in known))

    def project(self, name: str) -> str:
        repository = str(Path(name).absolute())
        subprocess.run(["git", "init", "-qb", "dev", repository], check=True)
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
        commit = ["commit", "-qm", "First", "--allow-empty"]
        subprocess.run(["git", "-C", repository, *author, *commit], check=True)
        self.call("POST", "/projects", {"name": name, "repository": repository})
        return name

    def host(self, name: str) -> str:
        token = str(self.call("POST", "/hosts", {"name": name})["token"])
        self.call("PUT", "/host", REPORT, token)
        return token

    def claimed_run(self, name: str) -> tuple[str, str]:
        token = self.host(name)
        run = self.team(project=self.project(name), host=name)["lead"]["id"]
        self.call("POST", f"/runs/{run}/claim", {"context": {"worktree": "/work"}}, token)
        if name == "release":
            self.call("POST", f"/runs/{run}/stop", {})
        return run, token
