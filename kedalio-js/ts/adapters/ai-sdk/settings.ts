/** Refuses the settings of a model call that a hold would not cover, and sets its output limit. */

import { ArgumentError } from "../../errors.js";
import type { CallOptions, Model, ProviderOptions } from "./types.js";

/** The options of a call, of any provider, that change neither its rates nor its limits. */
const FREE = new Set([
  ...["allowedTools", "cacheControl", "disableParallelToolUse", "effort", "forceReasoning"],
  ...["include", "includePings", "inferenceGeo", "instructions", "logitBias", "logprobs"],
  ...["metadata", "midConversationSystemMessages", "parallelToolCalls", "promptCacheKey"],
  ...["promptCacheRetention", "reasoningEffort", "reasoningSummary", "safetyIdentifier"],
  ...["sendReasoning", "strictJsonSchema", "structuredOutputMode", "systemMessageMode"],
  ...["textVerbosity", "toolStreaming", "truncation", "user"],
]);
/** The same for a tool, and for what the embedder writes in a prompt. */
const FREE_IN_PROMPT = new Set([
  ...["cacheControl", "cache_control", "citations", "context", "eagerInputStreaming", "effort"],
  ...["imageDetail", "name", "title"],
]);
/** Options that are harmless with these values only. */
const FIXED: Record<string, unknown[] | undefined> = {
  reasoningMode: ["standard"],
  serviceTier: ["default", "standard_only"],
  speed: ["standard"],
  store: [false],
};
/** Anthropic's least, and its package's default. */
const THINKING_TOKENS_MIN = 1_024;

interface Thinking {
  type?: string;
  budgetTokens?: number;
}

function unbounded(what: string, remedy = "leave it out"): ArgumentError {
  const message = `Kedalio cannot bound the cost of a model call with ${what}; ${remedy}`;
  return new ArgumentError(message, { code: "unbounded", argument: "model" });
}

/** Whether it is of Anthropic's own package, also on another cloud. */
function isAnthropic(model: Model): boolean {
  return model.provider.split(".").includes("anthropic");
}

function isOpenAi(model: Model): boolean {
  return /^(openai|azure)\./.test(model.provider);
}

function checkOptions(
  options: ProviderOptions,
  isFree: (space: string, name: string) => boolean,
): void {
  for (const [space, fields] of Object.entries(options ?? {})) {
    for (const [name, value] of Object.entries(fields)) {
      if (value == null || isFree(space, name) || FIXED[name]?.includes(value)) continue;
      throw unbounded(`the provider option \`${space}.${name}\``);
    }
  }
}

/** The call with whatever would cost more than its hold switched off. It throws for the rest. */
export function bounded(model: Model, call: CallOptions): CallOptions {
  checkOptions(
    call.providerOptions,
    (space, name) =>
      FREE.has(name) ||
      // Other packages take this one too, and add its budget to the limit in their own way.
      (space === "anthropic" && name === "thinking" && (isAnthropic(model) || isOpenAi(model))),
  );
  const inPrompt = (_: string, name: string): boolean => FREE_IN_PROMPT.has(name);
  for (const tool of call.tools ?? []) {
    if (tool.type !== "function") throw unbounded(`the provider's tool \`${tool.name}\``);
    checkOptions(tool.providerOptions, inPrompt);
  }
  for (const { role, content, providerOptions } of call.prompt) {
    if (role !== "system" && role !== "user") continue;
    checkOptions(providerOptions, inPrompt);
    if (role === "user") for (const part of content) checkOptions(part.providerOptions, inPrompt);
  }

  const reasons = !["provider-default", "none", undefined].includes(call.reasoning);
  if (isAnthropic(model)) {
    // For an older model, the package would add a thinking budget of its own to the limit.
    const isOpen = reasons && thinkingOf(call) === undefined;
    return isOpen ? withOptions(call, "anthropic", { thinking: { type: "adaptive" } }) : call;
  }
  if (isOpenAi(model)) {
    // Stored reasoning is sent by its id, which says nothing of its size. A project's own tier may
    // cost more than the default one.
    const fixed = { store: false, serviceTier: "default" };
    const options = model.provider.endsWith(".responses") ? fixed : { serviceTier: "default" };
    return withOptions(
      call,
      call.providerOptions?.azure && model.provider.startsWith("azure") ? "azure" : "openai",
      options,
    );
  }
  if (reasons) throw unbounded(`\`reasoning\` on ${model.provider}`);
  return call;
}

/** All the output that the call asks for, if it sets a limit. */
export function outputAsked(model: Model, call: CallOptions): number | undefined {
  return call.maxOutputTokens && call.maxOutputTokens + thinkingBudget(model, call);
}

/** The call with at most `limit` tokens of output, thinking included. */
export function limitedTo(model: Model, call: CallOptions, limit: number): CallOptions {
  const asked = thinkingBudget(model, call);
  if (asked === 0) return { ...call, maxOutputTokens: limit };
  const budgetTokens = asked < limit ? asked : limit - Math.ceil(limit / 4);
  const fitted = withOptions(call, "anthropic", {
    thinking: { ...thinkingOf(call), budgetTokens },
  });
  return { ...fitted, maxOutputTokens: limit - budgetTokens };
}

/** What Anthropic's package adds to `maxOutputTokens`. */
function thinkingBudget(model: Model, call: CallOptions): number {
  const thinking = isAnthropic(model) ? thinkingOf(call) : undefined;
  if (thinking?.type !== "enabled") return 0;
  return Math.max(thinking.budgetTokens ?? THINKING_TOKENS_MIN, 0);
}

function thinkingOf(call: CallOptions): Thinking | undefined {
  return (call.providerOptions?.anthropic?.thinking ?? undefined) as Thinking | undefined;
}

function withOptions(
  call: CallOptions,
  space: string,
  options: NonNullable<ProviderOptions>[string],
): CallOptions {
  const { providerOptions: all } = call;
  return { ...call, providerOptions: { ...all, [space]: { ...all?.[space], ...options } } };
}
