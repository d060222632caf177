/** Decides in the hook, which alone knows the directory. Only `release` lets a call run. */

import type { CanUseTool, HookCallback, PreToolUseHookInput } from "@anthropic-ai/claude-agent-sdk";

import type { Judge } from "../judge.js";
import type { MeteredProvider } from "./provider.js";

export class Gate {
  readonly #judge: Judge;
  /** The proxy serves it for as long as this gate is in use. */
  readonly #provider: MeteredProvider | undefined;
  readonly #allowed = new Map<string, { tool: string; input: Record<string, unknown> }>();

  constructor(judge: Judge, provider?: MeteredProvider) {
    this.#judge = judge;
    this.#provider = provider;
  }

  readonly decide: HookCallback = async (hook, _id, { signal }) => {
    const { tool_use_id: id, tool_name: tool, tool_input, cwd } = hook as PreToolUseHookInput;
    // The embedder's own hooks may be given the same object.
    const input = structuredClone(tool_input) as Record<string, unknown>;
    this.#allowed.delete(id);
    const refusal = await this.#judge.refusal(tool, input, () => cwd, signal);
    if (refusal === null) this.#allowed.set(id, { tool, input });
    return {
      continue: refusal === null || (await this.#isLive()),
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        // "ask" sends the call on to `release`, whatever other hooks and settings say.
        permissionDecision: refusal === null ? "ask" : "deny",
        permissionDecisionReason: refusal ?? "Kedalio allows this call.",
      },
    };
  };

  readonly release: CanUseTool = (tool, _input, { toolUseID }) => {
    const decided = this.#allowed.get(toolUseID);
    this.#allowed.delete(toolUseID);
    if (decided?.tool !== tool) {
      return Promise.resolve({ behavior: "deny", message: "Kedalio has not decided this call." });
    }
    if (tool === "WebSearch") this.#provider?.permitSearches();
    // What runs is what was decided, even if another hook has rewritten it since.
    return Promise.resolve({ behavior: "allow", updatedInput: decided.input });
  };

  async #isLive(): Promise<boolean> {
    try {
      return await this.#judge.isLive();
    } catch {
      return false;
    }
  }
}
