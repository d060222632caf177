/** Decides an agent's tool calls with a chain or a run, and asks the embedder about the rest. */

import { realpathSync } from "node:fs";

import { type Call, Chain } from "../chain.js";
import type { Context } from "../context.js";
import { KedalioError } from "../errors.js";
import { wasm } from "../native.js";
import type { Reason } from "../records.js";
import * as values from "../values.js";
import { locationOf, type PathRules } from "./location.js";
import { type AsTool, ToolMapping } from "./mapping.js";
import type { Price } from "./prices.js";
import { allows, type OnAsk, type Question, waitForAnswer } from "./questions.js";
import type { AnyRun, Eventually, RequestEnd } from "./runs.js";

/** The options that every adapter has. */
export interface AdapterOptions {
  /**
   * Gets each question, and returns true to allow it. With none, an embedded run's call is refused,
   * and a server's waits for its answer. Any error refuses the call.
   */
  readonly onAsk?: OnAsk | undefined;
  /** What each tool is judged as. One that is not named here is judged under its own name. */
  readonly asTools?: Readonly<Record<string, AsTool>> | undefined;
  /** Prices in place of the built-in ones, on an embedded team. A server has its own. */
  readonly prices?: Iterable<Price> | undefined;
}

/** @internal */
export const ADAPTER_KEYS = ["onAsk", "asTools", "prices"] as const;

/** Gives the call's directory, or nothing for the context's own. */
type Cwd = () => Eventually<string | undefined>;

/** @internal */
export abstract class Judge {
  readonly mapping: ToolMapping;
  protected readonly onAsk: OnAsk | undefined;

  constructor({ onAsk, asTools }: { onAsk?: unknown; asTools?: unknown }) {
    if (onAsk !== undefined && typeof onAsk !== "function") {
      throw values.wrongType("onAsk", "a function", onAsk);
    }
    this.onAsk = onAsk as OnAsk | undefined;
    this.mapping = new ToolMapping(asTools);
  }

  /** What the agent is told, or null if the call may run. It never rejects. */
  async refusal(
    tool: string,
    input: unknown,
    cwd: Cwd,
    signal: AbortSignal,
  ): Promise<string | null> {
    try {
      const [call, context] = [this.mapping.judgedAs(tool, input), await this.context()];
      const here = (await cwd()) ?? context.cwd ?? context.worktree;
      const refusal = await this.decide(call, context, here, signal);
      signal.throwIfAborted();
      return refusal;
    } catch (error) {
      if (signal.aborted) return "Not run: the call was given up.";
      if (error instanceof KedalioError) return `Not run: ${error.message}.`;
      // The error's text is the embedder's, and is not for the model to read.
      console.error("Kedalio refused a call, because deciding it failed:", error);
      return "Not run: deciding this call failed.";
    }
  }

  abstract context(): Eventually<Context>;

  /** Whether the agent may take another step. */
  abstract isLive(): Eventually<boolean>;

  protected abstract decide(
    call: Call,
    context: Context,
    cwd: string,
    signal: AbortSignal,
  ): Promise<string | null>;
}

/** @internal */
export class ChainJudge extends Judge {
  readonly #chain: Chain;
  readonly #context: Context;

  constructor(chain: Chain, context: Context, options: object) {
    super(options);
    this.#chain = chain;
    this.#context = context;
  }

  context(): Context {
    return this.#context;
  }

  isLive(): boolean {
    return true;
  }

  protected async decide(
    call: Call,
    context: Context,
    cwd: string,
    signal: AbortSignal,
  ): Promise<string | null> {
    const rules: PathRules = (use) => use(Chain.compiledOf("run", this.#chain).native);
    const place = await locationOf(rules, call, context, cwd);
    const { verdict, reasons } = this.#chain.check(call.tool, call.input, { ...context, ...place });
    // A chain has no owner to confirm a serious call, so nobody is asked about one.
    if (verdict !== "ask") return verdict === "allow" ? null : denial(reasons);
    const question = { ...copyOf(call), verdict, reasons, request: null, requestId: null, signal };
    return (await allows(this.onAsk, question)) ? null : denial(reasons);
  }
}

/** @internal */
export class RunJudge extends Judge {
  readonly #run: AnyRun;
  #context: Context | undefined;

  constructor(run: AnyRun, options: object) {
    super(options);
    this.#run = run;
  }

  async context(): Promise<Context> {
    return (this.#context ??= withRealWorktree(await this.#run.context()));
  }

  isLive(): Eventually<boolean> {
    return this.#run.isLive();
  }

  protected async decide(
    call: Call,
    context: Context,
    cwd: string,
    signal: AbortSignal,
  ): Promise<string | null> {
    const run = this.#run;
    const place = await locationOf(pathRules(await run.hiddenPaths()), call, context, cwd);
    signal.throwIfAborted();
    const { verdict, reasons, open } = await run.call(call, place);
    if (open === null) return verdict === "allow" ? null : denial(reasons);
    const question: Question = {
      ...copyOf(call),
      verdict: verdict === "serious" ? verdict : "ask",
      reasons,
      request: open.embedded,
      requestId: open.id,
      signal,
    };
    const onAsk = this.onAsk ?? (run.isEmbedded ? undefined : waitForAnswer);
    let end: RequestEnd;
    try {
      if (await allows(onAsk, question)) await open.allow(signal);
    } finally {
      // Nothing waits for a request once its call is over, also after an error or an abort.
      end = await open.close();
    }
    return end.state === "allowed" && (await run.isLive()) ? null : denial(reasons, end.note);
  }
}

function pathRules(hiddenPaths: string): PathRules {
  return (use) => {
    const chain = wasm.pathRules(hiddenPaths);
    try {
      return use(chain);
    } finally {
      chain.free();
    }
  };
}

/** Links are followed to real paths, so rules must anchor at one. */
function withRealWorktree(context: Context): Context {
  const { worktree } = context;
  if (realPath(worktree) === worktree) return context;
  const why = `its worktree ${worktree} is not the real path of a folder on this machine`;
  throw values.badValue("run", `${why}; give the team \`realpathSync(folder)\` as its worktree`);
}

/** @internal */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function copyOf({ tool, input }: Call): Pick<Question, "tool" | "input"> {
  return { tool, input: structuredClone(input) as values.Fields };
}

function denial(reasons: Reason[], note?: string | null): string {
  const lines = reasons.map(({ part, text, rule }) => `${part}: ${text}${rule ? `: ${rule}` : ""}`);
  return [note ? `Denied. Note: ${note}` : "Denied.", ...lines].join("\n");
}
