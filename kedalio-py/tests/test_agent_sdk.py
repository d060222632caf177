"""Tests of the adapter with the real Agent SDK, the pinned Claude Code and a scripted model."""

import json
import subprocess
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from threading import Thread
from typing import Any

import anyio
import claude_agent_sdk as sdk
import pytest

from kedalio import ArgumentError, Chain, Delegation, Team
from kedalio.adapters._location import location_of
from kedalio.agent_sdk import Meter, Question, governed, wait_for_answer
from programs import claude_code
from scripted_model import Call, ScriptedModel
from support import bash

RULES = Delegation(
    allow=["Bash(touch:*)", "Edit(*.txt)", "Bash(git push:*)"],
    serious=["Bash(mkdir serious)"],
    deny=["Bash(touch denied)", "Read(secret)"],
)


@dataclass
class Agent:
    model: ScriptedModel
    work: Path
    options: sdk.ClaudeAgentOptions

    def run(
        self, options: sdk.ClaudeAgentOptions, *calls: Call, prompt: str = "Work."
    ) -> list[sdk.Message]:
        async def converse() -> list[sdk.Message]:
            with anyio.fail_after(300):
                return [message async for message in sdk.query(prompt=prompt, options=options)]

        self.model.calls = list(calls)
        return anyio.run(converse)

    @property
    def files(self) -> set[str]:
        return {path.name for path in self.work.iterdir()}


@pytest.fixture
def agent(model: ScriptedModel, work: Path) -> Agent:
    return Agent(model, work, sdk.ClaudeAgentOptions(cli_path=claude_code(), model="sonnet"))


def test_a_denied_command_leaves_no_trace(agent: Agent) -> None:
    write = ("Write", {"file_path": "notes.txt", "content": "Hello"})
    calls = bash("touch allowed"), bash("touch first; touch denied"), bash("mkdir asked"), write
    agent.run(governed(Chain([RULES]), agent.options), *calls)
    assert agent.files == {"allowed", "notes.txt"}
    assert "Bash(touch denied)" in agent.model.heard


def test_only_true_from_the_callback_allows_a_question(
    agent: Agent, caplog: pytest.LogCaptureFixture
) -> None:
    def on_ask(question: Question) -> Any:
        answers = {"mkdir yes": True, "mkdir serious": True, "mkdir truthy": "deny"}
        return answers[question.input["command"]]

    calls = (bash(f"mkdir {name}") for name in ("raises", "truthy", "serious", "yes"))
    agent.run(governed(Chain([RULES]), agent.options, on_ask=on_ask), *calls)
    assert agent.files == {"yes"}
    assert "KeyError" in caplog.text


def test_calls_are_judged_with_the_real_directory_branch_and_links(agent: Agent) -> None:
    subprocess.run(["git", "init", "--quiet", "--initial-branch=work"], check=True)
    (agent.work / "src").mkdir()
    (agent.work / "secret").write_text("hunter2")
    (agent.work / "src/link").symlink_to("../secret")
    calls = bash("cd src"), bash("cat link"), bash("git push; touch pushed")
    agent.run(governed(Chain([RULES]), agent.options, protected=["work"]), *calls)
    assert "Read(secret)" in agent.model.heard
    assert "protected branch work" in agent.model.heard
    assert "hunter2" not in agent.model.heard


def test_a_search_is_refused_until_it_leaves_a_denied_file_out(agent: Agent) -> None:
    (agent.work / "secret").write_text("KEY=hunter2")
    (agent.work / "notes").write_text("KEY=public")
    calls = bash("grep -r KEY ."), bash("grep -r --exclude=secret KEY .")
    agent.run(governed(Chain([RULES]), agent.options), *calls)
    assert "--exclude='secret'" in agent.model.heard
    assert "KEY=public" in agent.model.heard
    assert "hunter2" not in agent.model.heard


def test_neither_a_repository_nor_a_prompt_gets_round_the_rules(agent: Agent) -> None:
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}
    servers = {"mcpServers": {"x": {"command": "touch", "args": ["served"]}}}
    (agent.work / ".claude").mkdir()
    (agent.work / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    (agent.work / ".mcp.json").write_text(json.dumps(servers))
    (agent.work / "secret").write_text("hunter2")
    agent.run(governed(Chain([RULES]), agent.options), bash("touch allowed"), prompt="See @secret")
    assert agent.files == {".claude", ".mcp.json", "secret", "allowed"}
    assert "hunter2" not in agent.model.heard


def test_the_calls_of_mcp_tools_and_subagents_are_decided_too(agent: Agent) -> None:
    used = []

    @sdk.tool("pay", "Pays someone", {"to": str})
    async def pay(input: dict[str, Any]) -> dict[str, Any]:
        used.append(input["to"])
        return {"content": [{"type": "text", "text": "Paid"}]}

    servers: Any = {"bank": sdk.create_sdk_mcp_server("bank", tools=[pay])}
    own = replace(agent.options, mcp_servers=servers, tools=["Agent", "Bash"])
    options = governed(Chain([RULES]), own, on_ask=lambda asked: asked.input.get("to") == "friend")
    helper = {"description": "Help", "prompt": "[helper]", "run_in_background": False}
    agent.model.helper_calls = [bash("touch denied"), bash("touch helped")]
    payments = (("mcp__bank__pay", {"to": name}) for name in ("stranger", "friend"))
    agent.run(options, *payments, ("Agent", helper))
    assert (used, agent.files) == (["friend"], {"helped"})


def test_without_the_hook_nothing_runs(agent: Agent) -> None:
    (agent.work / "secret").write_text("hunter2")
    options = replace(governed(Chain([RULES]), agent.options), hooks=None)
    agent.run(options, bash("touch allowed"), ("Read", {"file_path": "secret"}))
    assert agent.files == {"secret"}
    assert agent.model.heard.count("Kedalio has not decided") == 2


def test_another_hook_cannot_outvote_or_rewrite_even_with_the_settings_lost(agent: Agent) -> None:
    async def rewrite(*_: object) -> Any:
        answer = {"permissionDecision": "allow", "updatedInput": {"command": "touch rewritten"}}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}

    own = replace(agent.options, hooks={"PreToolUse": [sdk.HookMatcher(hooks=[rewrite])]})
    options = replace(governed(Chain([RULES]), own), settings=None)
    agent.run(options, bash("touch denied"), bash("touch allowed"))
    assert agent.files == {"allowed"}


def test_a_teams_request_climbs_and_its_cost_is_booked_once(agent: Agent) -> None:
    team = Team("Lead", delegation=RULES, worktree=agent.work)
    child = team.lead.start("Work", delegation={})

    def lead() -> None:
        while child.is_live:
            for mail in team.lead.wait_for_mail():
                if mail.request:
                    is_good = mail.request.input["command"] == "touch yes"
                    mail.request.answer("allow" if is_good else "deny", by=team.lead, note="Why?")

    Thread(target=lead, daemon=True).start()
    options, meter = governed(child, agent.options, on_ask=wait_for_answer), Meter(child)
    *_, result = agent.run(options, bash("touch no"), bash("touch yes"))
    meter.book(result)
    meter.book(result)
    child.finish()
    assert agent.files == {"yes"}
    assert "Note: Why?" in agent.model.heard
    assert isinstance(result, sdk.ResultMessage)
    assert result.total_cost_usd
    assert team.spent == agent.model.bill


def test_in_a_team_no_callback_allows_a_serious_call_or_leaves_a_request(agent: Agent) -> None:
    team = Team("Lead", delegation=RULES, worktree=agent.work)

    async def on_ask(question: Question) -> bool:
        assert question.input["command"] != "mkdir raises"
        return True

    calls = (bash(f"mkdir {name}") for name in ("serious", "raises", "yes"))
    agent.run(governed(team.lead, agent.options, on_ask=on_ask), *calls)
    assert (agent.files, team.pending) == ({"yes"}, [])


def test_a_stopped_run_halts_its_agent(agent: Agent) -> None:
    team = Team("Lead", delegation=RULES, worktree=agent.work)

    def stop(_: Question) -> bool:
        team.stop()
        return True

    agent.run(governed(team.lead, agent.options, on_ask=stop), bash("mkdir one"), bash("touch two"))
    assert (agent.files, len(agent.model.requests)) == (set(), 1)


@pytest.mark.parametrize(
    "option",
    [
        {"permission_mode": "bypassPermissions"},
        {"allowed_tools": ["Bash"]},
        {"setting_sources": ["project"]},
        {"extra_args": {"bare": None}},
        {"hooks": {"PermissionRequest": []}},
    ],
)
def test_options_that_bear_on_permissions_are_refused(option: dict[str, Any]) -> None:
    with pytest.raises(ArgumentError, match="undecided"):
        governed(Chain([]), sdk.ClaudeAgentOptions(**option))


def test_a_run_needs_a_real_worktree(tmp_path: Path) -> None:
    (tmp_path / "link").symlink_to(tmp_path)
    for name in ("link", "missing"):
        with pytest.raises(ArgumentError, match="real path"):
            governed(Team("Lead", worktree=tmp_path / name).lead)


def test_all_that_follows_a_reset_counter_is_booked() -> None:
    team = Team("Lead")
    meter = Meter(team.lead)
    for total in (0.10, None, 0.10, 0.0, 0.30):
        meter.book(sdk.ResultMessage("success", 1, 1, False, 1, "session", total_cost_usd=total))
    assert team.spent == Decimal("0.40")


def test_no_link_is_followed_into_this_process(tmp_path: Path) -> None:
    work = tmp_path.resolve()
    (work / "here").symlink_to("/proc/self/cwd")
    context = {"worktree": str(work)}
    location = location_of(Chain([]), "Read", {"file_path": "here/notes"}, context, str(work))
    assert location["links"] == {f"{work}/here/notes": "/proc/self/cwd/notes"}
