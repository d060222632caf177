"""Builds the SDK options under which Claude Code runs only the calls that Kedalio allows."""

from __future__ import annotations

import json
import logging
import math
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import claude_agent_sdk as sdk

from kedalio import Chain, Context, KedalioError, Run, _native, values
from kedalio.agent_sdk._judges import ChainJudge, Judge, OnAsk, RunJudge
from kedalio.values import Json

if TYPE_CHECKING:
    from typing_extensions import Unpack

_log = logging.getLogger("kedalio")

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
    authority: Chain | Run,
    options: sdk.ClaudeAgentOptions | None = None,
    *,
    on_ask: OnAsk | None = None,
    worktree: values.AnyPath | None = None,
    **context: Unpack[Context],
) -> sdk.ClaudeAgentOptions:
    """A copy of `options` under which `authority` decides every tool call.

    Args:
        authority: A chain, or the run of a team that the agent is.
        options: Your own, such as the model. Those that bear on permissions are refused.
        on_ask: Gets each `Question`, and returns True to allow it. Without one, and on any error,
            the call is refused.
        worktree: Where a chain's agent works: by default the options' `cwd`, or this process's.
        **context: More about that place, as in `Context`. A run has its own.
    """
    options = sdk.ClaudeAgentOptions() if options is None else options
    _check(options, on_ask)
    cap = options.max_budget_usd
    judge: Judge
    if isinstance(authority, Chain):
        named = options.cwd or Path() if worktree is None else worktree
        if not isinstance(named, str | PathLike):
            raise values.wrong_type("worktree", "a str or a Path", named)
        # The engine reports real paths, so rules must anchor at one.
        home = options.env.get("HOME") or Path.home()
        where = _native.checked_context(Path(named).resolve(), {"home": home, **context})
        judge = ChainJudge(authority, where, on_ask)
    elif isinstance(authority, Run):
        _check_run(authority, worktree, context)
        judge = RunJudge(authority, on_ask)
        cap = min(float(authority.available), math.inf if cap is None else cap)
    else:
        raise values.wrong_type("authority", "a Chain or a Run, such as team.lead", authority)

    gate, hooks = _Gate(judge), options.hooks or {}
    hook = sdk.HookMatcher(hooks=[gate.decide], timeout=_HOOK_TIMEOUT_SECONDS, on_failure="block")
    return replace(
        options,
        cwd=options.cwd or judge.context["worktree"],
        tools=_TOOLS.split() if options.tools is None else options.tools,
        max_budget_usd=cap,
        hooks={**hooks, "PreToolUse": [*hooks.get("PreToolUse", []), hook]},
        can_use_tool=gate.release,
        permission_mode="default",
        # With this, a call that the hook never saw still comes to `can_use_tool`.
        settings=json.dumps({"permissions": {"ask": ["*"]}}),
        # A repository's settings could run hooks, start servers and redirect the model's traffic.
        setting_sources=[],
        strict_mcp_config=True,
        extra_args={"disable-slash-commands": None},
        # Otherwise `@/any/path` in a prompt sends that file to the model with no call.
        verbatim_prompts=True,
    )


def _check(options: object, on_ask: object) -> None:
    if not isinstance(options, sdk.ClaudeAgentOptions):
        raise values.wrong_type("options", "ClaudeAgentOptions", options)
    if on_ask is not None and not callable(on_ask):
        raise values.wrong_type("on_ask", "a function", on_ask)
    reserved = [name for name in _RESERVED if getattr(options, name)]
    if "PermissionRequest" in (options.hooks or {}):
        reserved.append("a PermissionRequest hook")
    if reserved:
        why = f"{', '.join(reserved)} could let calls pass undecided; write rules instead"
        raise values.bad_value("options", why)


def _check_run(run: Run, worktree: object, context: Context) -> None:
    if worktree is not None or context:
        argument = next(iter(context), "worktree")
        raise values.bad_value(argument, "a run has its own context; give this to its team")
    if not run.worktree.is_dir() or run.worktree != run.worktree.resolve():
        why = f"its worktree {run.worktree} is not the real path of a folder"
        raise values.bad_value("authority", f"{why}; give the team `worktree=path.resolve()`")
    if not run.is_live or not run.available:
        why = f"{run.id} has ended or has no money available; fund or resume it"
        raise values.bad_value("authority", why)


class _Gate:
    """Decides in the hook, which alone knows the directory. Only `release` lets a call run."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._allowed: dict[str | None, tuple[str, Json]] = {}

    async def decide(self, hook: Any, _id: str | None, _context: object) -> sdk.HookJSONOutput:
        try:
            id, tool, input = hook["tool_use_id"], hook["tool_name"], hook["tool_input"]
            self._allowed.pop(id, None)
            refusal = await self._judge.refusal(tool, input, hook["cwd"])
            if refusal is None:
                self._allowed[id] = tool, input
        except KedalioError as error:
            refusal = f"Not run: {error}."
        except Exception:
            # The error's text is the embedder's, and is not for the model to read.
            _log.exception("a call was refused, because deciding it failed")
            refusal = "Not run: deciding this call failed."
        return {
            "continue_": self._judge.is_live(),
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
        # What runs is what was decided, even if another hook has rewritten it since.
        return sdk.PermissionResultAllow(updated_input=decided_input)
