"""Builds the SDK options under which Claude Code runs only the calls that Kedalio allows."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import claude_agent_sdk as sdk

from kedalio import Chain, Context, Run, ServerRun, _native, values
from kedalio.adapters import AsTool, OnAsk, Price
from kedalio.adapters._budget import Budget
from kedalio.adapters._judge import Judge, RunJudge
from kedalio.adapters._runs import run_of
from kedalio.agent_sdk._judges import ChainJudge
from kedalio.agent_sdk._provider import OTHER_ROUTES, Provider
from kedalio.agent_sdk._proxy import Proxy
from kedalio.values import Json

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Close to the longest that a JavaScript timer can wait: 23 days. A call that waits longer fails.
_HOOK_TIMEOUT_SECONDS = 2_000_000

# Left out are the engine's own agents, skills, timers, worktrees, messages and second shell.
_TOOLS = "Bash Read Edit Write Glob Grep NotebookEdit TaskStop WebFetch WebSearch"

# Each could run something undecided, or make the engine drop the options that prevent it.
_RESERVED = (
    "allowed_tools",
    "can_use_tool",
    "extra_args",
    "permission_mode",
    "permission_prompt_tool_name",
    "plugins",
    "setting_sources",
    "settings",
    "skills",
)


def governed(
    authority: Chain | Run | ServerRun,
    options: sdk.ClaudeAgentOptions | None = None,
    *,
    on_ask: OnAsk | None = None,
    as_tools: Mapping[str, AsTool] | None = None,
    prices: Iterable[Price] | None = None,
    worktree: values.AnyPath | None = None,
    **context: Unpack[Context],
) -> sdk.ClaudeAgentOptions:
    """A copy of `options` under which `authority` decides every tool call.

    Under a run, every model call is held and booked too, by a proxy that lives as long as the copy.

    Args:
        authority: A chain, or the run that the agent is.
        options: Your own, such as the model. Those that bear on permissions are refused.
        on_ask: Gets each `Question`, and returns True to allow it. An error refuses the call.
        as_tools: What each of your own tools is judged as, by its full name.
        prices: Those that replace the built-in ones, on an embedded team.
        worktree: Where a chain's agent works: by default the options' `cwd`, or this process's.
        **context: More about that place, as in `Context`. A run has its own.
    """
    options = sdk.ClaudeAgentOptions() if options is None else options
    _check(options)
    # With this, a call that the hook never saw still comes to `can_use_tool`.
    settings: Json = {"permissions": {"ask": ["*"]}}
    judge: Judge
    if isinstance(authority, Chain):
        if prices is not None:
            raise values.bad_value("prices", "a chain has no budget; use a team's run")
        where = _chain_context(options, worktree, context)
        judge, proxy = ChainJudge(authority, where, on_ask, as_tools), None
    elif isinstance(authority, Run | ServerRun):
        if worktree is not None or context:
            argument = next(iter(context), "worktree")
            raise values.bad_value(argument, "a run has its own context; give this to its team")
        run = run_of("authority", authority)
        judge = RunJudge(run, on_ask, as_tools)
        proxy = Proxy(Provider({**os.environ, **options.env}), Budget(run, prices))
        options = replace(options, env=options.env | proxy.variables)
        # The engine's own configuration can set variables too, and only settings outrank it.
        settings["env"] = {**dict.fromkeys(OTHER_ROUTES, ""), "ANTHROPIC_BASE_URL": proxy.url}
    else:
        raise values.wrong_type("authority", "a Chain or a run, such as team.lead", authority)

    gate, hooks = _Gate(judge, proxy), options.hooks or {}
    hook = sdk.HookMatcher(hooks=[gate.decide], timeout=_HOOK_TIMEOUT_SECONDS, on_failure="block")
    return replace(
        options,
        cwd=options.cwd or judge.context["worktree"],
        tools=_TOOLS.split() if options.tools is None else options.tools,
        hooks={**hooks, "PreToolUse": [*hooks.get("PreToolUse", []), hook]},
        can_use_tool=gate.release,
        permission_mode="default",
        settings=json.dumps(settings),
        # A repository's settings could run hooks, start servers and redirect the model's traffic.
        setting_sources=[],
        strict_mcp_config=True,
        extra_args={"disable-slash-commands": None},
        # Otherwise `@/any/path` in a prompt sends that file to the model with no call.
        verbatim_prompts=True,
    )


def _check(options: object) -> None:
    if not isinstance(options, sdk.ClaudeAgentOptions):
        raise values.wrong_type("options", "ClaudeAgentOptions", options)
    reserved = [name for name in _RESERVED if getattr(options, name)]
    if "PermissionRequest" in (options.hooks or {}):
        reserved.append("a PermissionRequest hook")
    if reserved:
        why = f"{', '.join(reserved)} could let calls pass undecided; write rules instead"
        raise values.bad_value("options", why)


def _chain_context(options: sdk.ClaudeAgentOptions, worktree: object, context: Context) -> Json:
    named = options.cwd or Path() if worktree is None else worktree
    if not isinstance(named, str | os.PathLike):
        raise values.wrong_type("worktree", "a str or a Path", named)
    # The engine reports real paths, so rules must anchor at one.
    home = options.env.get("HOME") or Path.home()
    return _native.checked_context(Path(named).resolve(), {"home": home, **context})


class _Gate:
    """Decides in the hook, which alone knows the directory. Only `release` lets a call run."""

    def __init__(self, judge: Judge, proxy: Proxy | None) -> None:
        self._judge, self._proxy = judge, proxy
        self._allowed: dict[str | None, tuple[str, Json]] = {}

    async def decide(self, hook: Any, _id: str | None, _context: object) -> sdk.HookJSONOutput:
        id, tool, input = hook["tool_use_id"], hook["tool_name"], hook["tool_input"]
        self._allowed.pop(id, None)
        refusal = await self._judge.refusal(tool, input, hook["cwd"])
        if refusal is None:
            self._allowed[id] = tool, input
        return {
            "continue_": refusal is None or await self._judge.is_live(),
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                # "ask" sends the call on to `release`, whatever other hooks and settings say.
                "permissionDecision": "ask" if refusal is None else "deny",
                "permissionDecisionReason": refusal or "Kedalio allows this call.",
            },
        }

    async def release(
        self, tool: str, _input: Json, context: sdk.ToolPermissionContext
    ) -> sdk.PermissionResult:
        decided_tool, decided_input = self._allowed.pop(context.tool_use_id, (None, None))
        if decided_tool != tool:
            return sdk.PermissionResultDeny(message="Kedalio has not decided this call.")
        if tool == "WebSearch" and self._proxy is not None:
            self._proxy.allow_search()
        # What runs is what was decided, even if another hook has rewritten it since.
        return sdk.PermissionResultAllow(updated_input=decided_input)
