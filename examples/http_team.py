"""Example: a team on a Kedalio server, driven with plain HTTP.

With `kedalio serve` running: `KEDALIO_TOKEN=$(kedalio token create) python examples/http_team.py`.
"""

import json
import os
from typing import Any
from urllib.request import Request, urlopen

API = os.environ.get("KEDALIO_URL", "http://127.0.0.1:7700") + "/api/v1"


def call_api(token: str, path: str, body: object = None) -> Any:
    """Posts the body, or without one, gets the path."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(API + path, data, headers)) as response:
        return json.load(response)


def as_run(run: dict[str, str], path: str = "", body: object = None) -> Any:
    """Each run has a token of its own, which is good for its subtree only."""
    return call_api(run["token"], f"/runs/{run['id']}{path}", body)


rules = {"allow": ["Bash(make:*)"], "deny": ["Bash(git push:*)"]}
team = {"brief": "Make the tests pass", "engine": "external", "delegation": rules}
lead = call_api(os.environ["KEDALIO_TOKEN"], "/teams", team)["lead"]

# An empty delegation allows only the baseline: reading, and read-only commands.
child = as_run(lead, "/children", {"brief": "Fix the parser", "delegation": {}})
print(f"The child has ${as_run(child)['available']}.")

# Around each model call: reserve the most that it can cost, then book what it did cost.
as_run(child, "/holds", {"id": "model-1", "max": "0.40"})
as_run(child, "/spend", {"id": "model-1", "cost": "0.03"})

for number, command in enumerate(["git status", "make test", "git -C . push"]):
    call = {"id": f"tool-{number}", "tool": "Bash", "input": {"command": command}}
    ruling = as_run(child, "/calls", call)
    print(f"{command}: {ruling['verdict']}")
    if ruling["request"]:
        request = f"/requests/{ruling['request']}"
        call_api(lead["token"], f"{request}/answer", {"answer": "allow"})
        print(f"  The lead's answer: {call_api(child['token'], f'{request}?wait=60')['state']}")

as_run(child, "/finish", {"summary": "Fixed"})
print(f"The lead has ${as_run(lead)['available']}.")
as_run(lead, "/finish", {"summary": "The tests pass"})
