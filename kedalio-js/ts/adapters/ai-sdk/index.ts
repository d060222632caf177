/** Puts an agent of Vercel's AI SDK under a team's run: its tool calls, and a hard budget. */

import { resolve } from "node:path";

import type { LanguageModel } from "ai";

import type { Run } from "../../run.js";
import type { ServerRun } from "../../server-run.js";
import * as values from "../../values.js";
import { Budget } from "../budget.js";
import { ADAPTER_KEYS, type AdapterOptions, RunJudge } from "../judge.js";
import { anyRun } from "../runs.js";
import { metered } from "./model.js";
import { gated } from "./tools.js";

export * from "../shared.js";
export { ToolRefusedError } from "./tools.js";

export interface GovernedOptions extends AdapterOptions {
  /** Where your tools' relative paths start, or a function that tells. By default, the run's. */
  readonly cwd?: string | (() => string | Promise<string>) | undefined;
}

type Prepare = (given: values.Fields) => unknown;

/**
 * A copy of `settings` under which `run` decides every tool call, and pays for every model call.
 * Give it to `generateText`, `streamText` or `new ToolLoopAgent`.
 */
export function governed<Settings extends { readonly model: LanguageModel }>(
  run: Run | ServerRun,
  settings: Settings,
  options?: GovernedOptions,
): Settings {
  const given = values.plain("settings", settings);
  const governor = new Governor(run, values.options(options, [...ADAPTER_KEYS, "cwd"]));
  if (given.model === undefined) throw values.wrongType("model", "a provider's model", given.model);
  // `prepareCall` may bring more tools.
  if (!given.prepareCall) governor.judge.mapping.checkNames(Object.keys(given.tools ?? {}));
  return governor.settings(given) as unknown as Settings;
}

class Governor {
  readonly judge: RunJudge;
  readonly #budget: Budget;
  readonly #cwd: () => Promise<string | undefined>;
  /** What each model, tool and function that was made here stands for. */
  readonly #originals = new WeakMap<object, unknown>();

  constructor(run: unknown, options: values.Fields) {
    const { cwd, prices } = options;
    if (cwd !== undefined && typeof cwd !== "function") values.text("cwd", cwd);
    this.judge = new RunJudge(anyRun(run), options);
    this.#budget = new Budget(anyRun(run), prices);
    this.#cwd = async () => {
      const folder = typeof cwd === "function" ? await (cwd as () => unknown)() : cwd;
      return cwd === undefined ? undefined : resolve(values.text("cwd", folder));
    };
  }

  settings(given: values.Fields): values.Fields {
    if (given.experimental_toolCallers) {
      throw values.badValue("experimental_toolCallers", "it could let calls pass undecided");
    }
    const { tools, prepareStep, prepareCall } = given;
    return {
      ...this.#withModel(given),
      // Each call is then judged on the disk that the one before it has left.
      toolCallConcurrency: given.toolCallConcurrency ?? 1,
      ...(tools ? { tools: this.#tools(tools) } : {}),
      ...this.#prepare("prepareStep", prepareStep, (step) => this.#withModel(step)),
      ...this.#prepare("prepareCall", prepareCall, (call) => this.settings(call)),
    };
  }

  #withModel(settings: values.Fields): values.Fields {
    const model = this.#original(settings.model);
    if (model === undefined) return settings;
    if (typeof model !== "object" || !model || !("doGenerate" in model)) {
      throw values.wrongType("model", 'a model from a provider, such as anthropic("NAME")', model);
    }
    const wrapped = metered(this.#budget, this.judge, model as Exclude<LanguageModel, string>);
    return { ...settings, model: this.#made(wrapped, model) };
  }

  #tools(tools: unknown): values.Fields {
    const entries = Object.entries(values.plain("tools", tools)).map(([name, given]) => {
      const tool = this.#original(given);
      const wrapped = gated(name, tool, (input, signal) =>
        this.judge.refusal(name, input, this.#cwd, signal),
      );
      return [name, this.#made(wrapped, tool)] as const;
    });
    return Object.fromEntries(entries);
  }

  /** A callback that can swap the model. It sees the plain one, so that none is metered twice. */
  #prepare(name: string, given: unknown, govern: (result: values.Fields) => object): object {
    const prepare = this.#original(given);
    if (prepare === undefined) return {};
    if (typeof prepare !== "function") throw values.wrongType(name, "a function", prepare);
    const wrapped: Prepare = async (present) => {
      const result = await (prepare as Prepare)({
        ...present,
        model: this.#original(present.model),
      });
      return result ? govern({ ...result }) : undefined;
    };
    return { [name]: this.#made(wrapped, prepare) };
  }

  #made<T extends object>(made: T, original: unknown): T {
    this.#originals.set(made, original);
    return made;
  }

  #original(value: unknown): unknown {
    return this.#originals.get(value as object) ?? value;
  }
}
