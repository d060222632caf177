/** Tools that run only the calls that Kedalio allows. */

import type { ToolExecutionOptions } from "ai";

import * as values from "../../values.js";

type Options = ToolExecutionOptions<unknown>;
type Execute = (input: unknown, options: Options) => unknown;

/** Gives what the model is told, or null if the call may run. */
export type Decide = (input: unknown, signal: AbortSignal) => Promise<string | null>;

/** The error of a call that has not run. The model reads its message. */
export class ToolRefusedError extends Error {
  override readonly name = "ToolRefusedError";
}

/**
 * @internal The decision is made in `execute` and not in `toolApproval`, which comes before the
 * step's earlier calls have changed the disk, has no signal, and stays free for the embedder.
 */
export function gated(name: string, tool: unknown, decide: Decide): object {
  const { type, execute } = (tool ?? {}) as { type?: unknown; execute?: Execute };
  if (type === "provider") {
    const why = "a provider defines it, so its cost has no bound; write a tool of your own";
    throw values.badValue(`tools.${name}`, why);
  }
  if (typeof execute !== "function") {
    throw values.badValue(`tools.${name}`, "it has no `execute`, so its calls would be undecided");
  }
  const start = async (input: unknown, options: Options): Promise<unknown> => {
    const refusal = await decide(input, options.abortSignal ?? new AbortController().signal);
    options.abortSignal?.throwIfAborted();
    if (refusal !== null) throw new ToolRefusedError(refusal);
    return execute.call(tool, input, options);
  };
  async function* streamed(input: unknown, options: Options): AsyncGenerator {
    yield* (await start(input, options)) as AsyncIterable<unknown>;
  }
  async function whole(input: unknown, options: Options): Promise<unknown> {
    let output = await start(input, options);
    if (typeof output !== "object" || !output || !(Symbol.asyncIterator in output)) return output;
    for await (const latest of output as AsyncIterable<unknown>) output = latest;
    return output;
  }
  // The SDK must see at once whether a tool streams, which is before the decision.
  const isGenerator = Object.prototype.toString.call(execute) === "[object AsyncGeneratorFunction]";
  return { ...(tool as object), execute: isGenerator ? streamed : whole };
}
