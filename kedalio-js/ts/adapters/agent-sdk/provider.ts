/** Sends one agent's model calls on to its provider, each under a hold. */

import type { IncomingHttpHeaders, ServerResponse } from "node:http";

import { ForbiddenError, LimitError } from "../../errors.js";
import { neverConnected } from "../../http.js";
import { guarded, type wasm } from "../../native.js";
import type { Budget, HeldCall } from "../budget.js";
import type { Upstream } from "./environment.js";

export const CALL_PATH = "/v1/messages";
export const COUNT_PATH = "/v1/messages/count_tokens";

const COUNT_TIMEOUT_MILLISECONDS = 20_000;
/** Headers that belong to one connection, or that choose who pays. */
const NOT_FORWARDED = new Set([
  ...["accept-encoding", "anthropic-workspace-id", "authorization", "connection"],
  ...["content-encoding", "content-length", "expect", "host", "keep-alive", "location"],
  ...["transfer-encoding", "upgrade", "x-api-key"],
]);

/** What the engine's request has beside its body. */
export interface Head {
  readonly headers: IncomingHttpHeaders;
  readonly isBeta: boolean;
  /** Aborts when the engine hangs up. */
  readonly signal: AbortSignal;
}

export class MeteredProvider {
  readonly #budget: Budget;
  readonly #upstream: Upstream;
  #maySearch = false;

  constructor(budget: Budget, upstream: Upstream) {
    this.#budget = budget;
    this.#upstream = upstream;
  }

  /** A search takes its query off the machine, so none is sent until the rules have allowed one. */
  permitSearches(): void {
    this.#maySearch = true;
  }

  async answer(path: string, head: Head, body: Uint8Array, output: ServerResponse): Promise<void> {
    const call = guarded(() => this.#budget.meter.readRequest(body));
    if (!this.#maySearch && guarded(() => call.hasSearches())) {
      throw new ForbiddenError("the run's rules have allowed no web search", { code: "forbidden" });
    }
    if (path === COUNT_PATH) {
      const counted = await this.#post(
        COUNT_PATH,
        head,
        guarded(() => call.countBody()),
      );
      passOn(counted, await counted.arrayBuffer(), output);
      return;
    }
    const held = await this.#hold(call, head);
    try {
      await this.#relay(call, held, head, output);
    } finally {
      await held.settle();
    }
  }

  /** The provider counts the prompt only where its bound is loose, or is too much for the run. */
  async #hold(call: wasm.ModelCall, head: Head): Promise<HeldCall> {
    try {
      if (!guarded(() => call.isLoose())) return await this.#budget.hold(call, head.signal);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
    }
    const signal = AbortSignal.any([head.signal, AbortSignal.timeout(COUNT_TIMEOUT_MILLISECONDS)]);
    const tokens = await this.#post(
      COUNT_PATH,
      { ...head, signal },
      guarded(() => call.countBody()),
    )
      .then(async (counted) => ((await counted.json()) as { input_tokens?: unknown }).input_tokens)
      .catch(() => undefined);
    if (typeof tokens === "number" && tokens > 0) guarded(() => call.counted(tokens));
    return this.#budget.hold(call, head.signal);
  }

  async #relay(
    call: wasm.ModelCall,
    held: HeldCall,
    head: Head,
    output: ServerResponse,
  ): Promise<void> {
    const wasAborted = head.signal.aborted;
    const response = await this.#post(
      CALL_PATH,
      head,
      guarded(() => call.body()),
    ).catch((error: unknown) => {
      if (wasAborted || neverConnected(error)) guarded(() => call.notSent());
      throw error;
    });
    if (!response.ok) {
      const body = await response.arrayBuffer();
      guarded(() => call.refused(response.status, new Uint8Array(body)));
      await held.settle();
      passOn(response, body, output);
      return;
    }
    guarded(() => call.begin(response.headers.get("content-type") ?? ""));
    output.writeHead(response.status, forwarded(response.headers));
    // The cost is booked before the engine sees the end, and so before it asks again.
    for await (const chunk of response.body ?? []) {
      if (guarded(() => call.read(chunk))) {
        await held.settle();
        // The blank line that ends the last event may not have come yet.
        return void output.end(Buffer.concat([chunk, Buffer.from("\n\n")]));
      }
      output.write(chunk);
    }
    await held.settle();
    output.end();
  }

  #post(path: string, { headers, isBeta, signal }: Head, body: Uint8Array): Promise<Response> {
    const { url, credential } = this.#upstream;
    return fetch(`${url}${path}${isBeta ? "?beta=true" : ""}`, {
      method: "POST",
      headers: { ...forwarded(Object.entries(headers)), ...credential },
      body: body as Uint8Array<ArrayBuffer>,
      redirect: "manual",
      signal,
    });
  }
}

function forwarded(headers: Iterable<[string, unknown]>): Record<string, string> {
  const kept = [...headers].filter(([name]) => !NOT_FORWARDED.has(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}

/** Passes on a response that is not billed by its tokens: a count or an error. */
function passOn(response: Response, body: ArrayBuffer, output: ServerResponse): void {
  // An engine would try a refused key again for minutes, and the refusal may quote the key.
  if (response.status === 401) {
    throw new ForbiddenError("the provider refused the API key", { code: "unauthenticated" });
  }
  output.writeHead(response.status, forwarded(response.headers)).end(Buffer.from(body));
}
