"""The official MCP SDK as a client of the connector. It fails unless every step holds.

Arguments: the server's public address, the `kedalio` program and its data folder.
SESSION_COOKIE is the owner's, with which this plays their browser.
"""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

TIMEOUT = 90


class Browser:
    """The signed-in owner, who lets the client in."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.consents: list[asyncio.Task[None]] = []

    async def open(self, url: str) -> None:
        self.consents.append(asyncio.create_task(self.consent(url)))

    async def consent(self, url: str) -> None:
        signed_in = {"Cookie": os.environ["SESSION_COOKIE"]}
        async with httpx2.AsyncClient(timeout=TIMEOUT) as http:
            page = (await http.get(url)).headers["location"]
            assert page.startswith(f"{self.origin}/oauth/authorize?"), page
            assert "The SDK" in (await http.get(page, headers=signed_in)).text
            allow = {"answer": "allow", "scope": "work"}
            callback = (await http.post(page, data=allow, headers=signed_in)).headers["location"]
            assert httpx2.URL(callback).host in ("127.0.0.1", "localhost"), callback
            await http.get(callback)


async def call_every_tool(client: Client, origin: str) -> None:
    uncalled = {tool.name for tool in (await client.list_tools()).tools}

    async def call(tool: str, **arguments: object) -> Any:
        uncalled.discard(tool)
        result = await client.call_tool(tool, arguments)
        [content] = result.content
        assert isinstance(content, TextContent)
        assert not result.is_error, f"{tool}: {content.text}"
        body = json.loads(content.text)
        assert body["link"].startswith(f"{origin}/"), body
        return body

    await call("kedalio_project_set", name="personal/blog", repository="https://forge.example/a/b")
    assert len((await call("kedalio_projects"))["projects"]) == 2
    team = (await call("work_start", project="site", brief="Tidy up", budget=2.5))["team"]
    assert (await call("work_status", team=team))["budget"] == "2.50"
    await call("work_message", agent=team, text="Mind the docs")
    assert (await call("work_stop", team=team))["state"] == "stopped"
    again = await call("work_continue", agent=team, brief="Now the tests", budget=1)
    assert again["budget"] == "3.50"
    assert (await call("work_stop", team=team))["state"] == "stopped"
    await call("work_propose", project="site", brief="Update the dependencies")
    assert len((await call("work_proposals"))["proposals"]) == 1
    assert len((await call("work_waiting"))["proposals"]) == 1
    report = await call("work_report", so_far=True)
    assert [entry["team"] for entry in report["teams"]] == [team]

    when = {"cron": "0 8 * * 1-5"}
    preview = await call("tasks_schedule_preview", when=when)
    added = await call("tasks_assignment_add", project="site", brief="Check health", when=when)
    assert added["when"] == preview["when"]
    assert " 08:00 " in added["next"]
    name = added["assignment"]
    listed = await call("tasks_assignment_list")
    assert [entry["assignment"] for entry in listed["assignments"]] == [name]
    assert (await call("tasks_assignment_run", assignment=name))["state"] == "waiting"
    assert (await call("tasks_assignment_pause", assignment=name))["state"] == "paused"
    assert (await call("tasks_assignment_resume", assignment=name))["state"] == "active"
    edited = await call("tasks_assignment_edit", assignment=name, when={"cron": "daily at 9"})
    assert " 09:00 " in edited["next"]
    assert (await call("tasks_backlog_add", project="site", briefs=["One", "Two"]))["waiting"] == 2
    assert (await call("tasks_assignment_close", assignment=name))["state"] == "closed"
    assert not uncalled, uncalled


async def main(origin: str, program: str, data: str) -> None:
    browser = Browser(origin)
    answers: list[tuple[int, str]] = []

    async def note(response: httpx2.Response) -> None:
        if response.request.url.path == "/mcp":
            token = response.request.headers.get("authorization", "").removeprefix("Bearer ")
            answers.append((response.status_code, token))

    auth = BrowserAuth("The SDK", open_url=browser.open)
    hooks = {"response": [note]}
    async with httpx2.AsyncClient(auth=auth, timeout=TIMEOUT, event_hooks=hooks) as http:
        async with Client(streamable_http_client(f"{origin}/mcp", http_client=http)) as client:
            assert answers[0] == (401, "")
            assert client.protocol_version == "2026-07-28"
            await call_every_tool(client, origin)

            _, first = answers[-1]
            async with httpx2.AsyncClient(timeout=TIMEOUT) as plain:
                await plain.post(f"{origin}/oauth/revoke", data={"token": first})
            assert not (await client.call_tool("kedalio_projects", {})).is_error
            assert answers[-2] == (401, first)
            assert answers[-1][1] != first

        earlier = streamable_http_client(f"{origin}/mcp", http_client=http)
        async with Client(earlier, mode="legacy") as client:
            assert client.protocol_version == "2025-11-25"
            assert not (await client.call_tool("kedalio_projects", {})).is_error
    assert len(await asyncio.gather(*browser.consents)) == 1, "a refresh takes no new consent"

    local = StdioServerParameters(command=program, args=["mcp", "--propose", "--data", data])
    async with Client(local) as client:
        assert not (await client.call_tool("work_status", {})).is_error
        assert (await client.call_tool("work_start", {"project": "site", "brief": "Go"})).is_error


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 2 * TIMEOUT))
