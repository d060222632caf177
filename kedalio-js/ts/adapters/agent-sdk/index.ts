/** Puts an agent of the Claude Agent SDK under a chain, or under a team's run and its budget. */

import { homedir } from "node:os";

import type { Options } from "@anthropic-ai/claude-agent-sdk";

import { Chain } from "../../chain.js";
import { type Context, CONTEXT_KEYS, contextWire } from "../../context.js";
import { parsed, wasm } from "../../native.js";
import type { Run } from "../../run.js";
import type { ServerRun } from "../../server-run.js";
import * as values from "../../values.js";
import { Budget } from "../budget.js";
import { ADAPTER_KEYS, type AdapterOptions, ChainJudge, realPath, RunJudge } from "../judge.js";
import { anyRun } from "../runs.js";
import { throughProxy, upstreamOf } from "./environment.js";
import { Gate } from "./gate.js";
import { MeteredProvider } from "./provider.js";
import { serve } from "./proxy.js";

export * from "../shared.js";

export interface GovernedOptions extends AdapterOptions {
  /** Where a chain's agent works. Its `worktree` is by default the agent's `cwd`. A run has its own. */
  readonly context?: Partial<Context> | undefined;
}

/** Close to the longest that a timer can wait: 23 days. A call that waits longer fails. */
const HOOK_TIMEOUT_SECONDS = 2_000_000;
/** Left out are the engine's own agents, skills, timers, worktrees, messages and second shell. */
const TOOLS = "Bash Read Edit Write Glob Grep NotebookEdit TaskStop WebFetch WebSearch";
/** Each could run something undecided, or make the engine drop the options that prevent it. */
const RESERVED = [
  "allowDangerouslySkipPermissions",
  "allowedTools",
  "canUseTool",
  "extraArgs",
  "managedSettings",
  "permissionMode",
  "permissionPrompts",
  "permissionPromptToolName",
  "plugins",
  "settings",
  "settingSources",
  "skills",
  "spawnClaudeCodeProcess",
  "toolAliases",
] as const satisfies (keyof Options)[];

/**
 * A copy of `sdkOptions` under which `run` decides every tool call. Unless it is only a chain, it
 * also pays for every model call.
 */
export async function governed(
  run: Chain | Run | ServerRun,
  sdkOptions: Options = {},
  options?: GovernedOptions,
): Promise<Options> {
  const own = { ...values.plain("sdkOptions", sdkOptions) } as Options;
  const given = values.options(options, [...ADAPTER_KEYS, "context"]);
  checkReserved(own);
  if (run instanceof Chain) {
    if (given.prices) throw values.badValue("prices", "a chain has no budget; give a run");
    const context = chainContext(own, given.context);
    return gatedBy(new Gate(new ChainJudge(run, context, given)), own, context);
  }
  const any = anyRun(run, "a Chain, a Run such as team.lead, or a ServerRun");
  if (given.context) throw values.badValue("context", "a run has its own; give this to its team");
  const [judge, env] = [new RunJudge(any, given), own.env ?? process.env];
  const provider = new MeteredProvider(new Budget(any, given.prices), upstreamOf(env));
  const context = await judge.context();
  const { url, token } = await serve(provider);
  return gatedBy(
    new Gate(judge, provider),
    { ...own, env: throughProxy(env, url, token) },
    context,
  );
}

function checkReserved(own: Options): void {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : !!value);
  const reserved: string[] = RESERVED.filter((name) => isSet(own[name]));
  if (own.hooks?.PermissionRequest) reserved.push("a PermissionRequest hook");
  if (reserved.length > 0) {
    const why = `${reserved.join(", ")} could let calls pass undecided; write rules instead`;
    throw values.badValue("sdkOptions", why);
  }
}

function chainContext(own: Options, given: unknown): Context {
  const context = values.options(given, CONTEXT_KEYS, "context");
  const named = values.text("worktree", context.worktree ?? own.cwd ?? ".");
  // The engine reports real paths, so rules must anchor at one.
  const worktree = realPath(named);
  if (worktree === undefined) throw values.badValue("worktree", `${named} does not exist`);
  const where = contextWire({ home: own.env?.HOME ?? homedir(), ...context, worktree });
  return parsed(() => wasm.checkedContext(where)) as Context;
}

function gatedBy(gate: Gate, own: Options, context: Context): Options {
  const hook = { hooks: [gate.decide], timeout: HOOK_TIMEOUT_SECONDS, onFailure: "block" as const };
  return {
    ...own,
    cwd: own.cwd ?? context.worktree,
    tools: own.tools ?? TOOLS.split(" "),
    hooks: { ...own.hooks, PreToolUse: [...(own.hooks?.PreToolUse ?? []), hook] },
    canUseTool: gate.release,
    permissionMode: "default",
    // With this, a call that the hook never saw still comes to `canUseTool`.
    settings: { permissions: { ask: ["*"] } },
    settingsDelivery: own.settingsDelivery ?? "initialize",
    // A repository's settings could run hooks, start servers and redirect the model's traffic.
    settingSources: [],
    strictMcpConfig: true,
    extraArgs: { "disable-slash-commands": null },
    // Otherwise `@/any/path` in a prompt sends that file to the model with no call.
    verbatimPrompts: true,
  };
}
