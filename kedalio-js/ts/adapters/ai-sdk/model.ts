/** A model whose every call is held first, and booked however it ends. */

import { APICallError, wrapLanguageModel } from "ai";

import { causes, neverConnected } from "../../http.js";
import { guarded, type wasm } from "../../native.js";
import type { Budget, HeldCall } from "../budget.js";
import type { Judge } from "../judge.js";
import { description, reportedUsage, sealOf } from "./description.js";
import { bounded, limitedTo, outputAsked } from "./settings.js";
import type { CallOptions, Generated, Model, StreamPart } from "./types.js";

/** What a provider's package throws before it sends anything. */
const NOT_SENT = ["LoadAPIKey", "LoadSetting", "InvalidArgument", "UnsupportedFunctionality"].map(
  (name) => `AI_${name}Error`,
);

export function metered(
  budget: Budget,
  judge: Judge,
  given: Parameters<typeof wrapLanguageModel>[0]["model"],
): Model {
  return wrapLanguageModel({
    model: given,
    middleware: {
      async transformParams({ params }) {
        // Where no tool call could be decided, the embedder hears of it before anything is spent.
        if (params.tools?.length) await judge.context();
        return params;
      },
      async wrapGenerate({ model, params }) {
        const call = await MeteredCall.hold(budget, model, params);
        const result = await call.send((limited) => model.doGenerate(limited));
        try {
          for (const part of result.content) call.hear(part);
          call.finish(result);
        } finally {
          await call.settle();
        }
        return result;
      },
      async wrapStream({ model, params }) {
        const call = await MeteredCall.hold(budget, model, params);
        const result = await call.send((limited) => model.doStream(limited));
        return { ...result, stream: relayed(result.stream, call) };
      },
    },
  });
}

/** It reads on whether or not anyone listens, so that an abandoned stream is booked too. */
function relayed(
  source: ReadableStream<StreamPart>,
  call: MeteredCall,
): ReadableStream<StreamPart> {
  const reader = source.getReader();
  let isCancelled = false;
  const relay = async (output: ReadableStreamDefaultController<StreamPart>): Promise<void> => {
    // The end waits for the booking, since the next call can start as soon as it is seen.
    const last: StreamPart[] = [];
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        const part = next.value;
        call.hear(part);
        if (part.type === "finish") call.finish(part);
        if (part.type === "finish" || last.length > 0) last.push(part);
        else if (!isCancelled) output.enqueue(part);
      }
    } finally {
      await call.settle();
    }
    if (isCancelled) return;
    for (const part of last) output.enqueue(part);
    output.close();
  };
  return new ReadableStream({
    start(output) {
      relay(output).catch((error: unknown) => output.error(error));
    },
    async cancel(reason) {
      isCancelled = true;
      await reader.cancel(reason).finally(() => call.settle());
    },
  });
}

class MeteredCall {
  readonly #native: wasm.ModelCall;
  readonly #held: HeldCall;
  readonly #limited: CallOptions;
  readonly #seals = new Set<string>();

  private constructor(native: wasm.ModelCall, held: HeldCall, limited: CallOptions) {
    this.#native = native;
    this.#held = held;
    this.#limited = limited;
  }

  static async hold(budget: Budget, model: Model, params: CallOptions): Promise<MeteredCall> {
    const call = bounded(model, params);
    const described = description(model.modelId, call, outputAsked(model, call));
    const native = guarded(() => budget.meter.describe(described));
    const held = await budget.hold(native, call.abortSignal);
    return new MeteredCall(native, held, limitedTo(model, call, held.outputLimit));
  }

  /** Settles the call if no response begins. */
  async send<T>(send: (limited: CallOptions) => PromiseLike<T>): Promise<T> {
    const signal = this.#limited.abortSignal;
    const wasAborted = signal?.aborted === true;
    try {
      signal?.throwIfAborted();
      return await send(this.#limited);
    } catch (error) {
      const [cause] = causes(error);
      const status = APICallError.isInstance(error) ? (error.statusCode ?? 0) : 0;
      const isUnsent = wasAborted || neverConnected(error) || NOT_SENT.includes(cause?.name ?? "");
      if (status >= 400) guarded(() => this.#native.refused(status));
      else if (isUnsent) guarded(() => this.#native.notSent());
      await this.settle();
      throw error;
    }
  }

  hear(part: StreamPart | Generated["content"][number]): void {
    const isThinking = part.type.startsWith("reasoning") && "providerMetadata" in part;
    const seal = isThinking ? sealOf(part.providerMetadata) : undefined;
    if (seal !== undefined) this.#seals.add(seal);
  }

  finish(end: Pick<Generated, "usage" | "finishReason">): void {
    const usage = reportedUsage(end, this.#seals);
    if (usage !== undefined) guarded(() => this.#native.report(usage));
  }

  settle(): Promise<void> {
    return this.#held.settle();
  }
}
