/** What the embedder is asked about a call. */

import type { Reason } from "../records.js";
import type { Request } from "../request.js";

/** A call that the rules neither allow nor deny. */
export interface Question {
  readonly tool: string;
  readonly input: Record<string, unknown>;
  /** In a team it can be "serious", which only a passkey allows. */
  readonly verdict: "ask" | "serious";
  readonly reasons: Reason[];
  /** In an embedded team, the request that it opened. An answer given there stands. */
  readonly request: Request | null;
  /** In any team, that request's id. */
  readonly requestId: string | null;
  /** Aborts when the agent gives up the call. */
  readonly signal: AbortSignal;
}

/** Only `true` allows the call. On a server, it only lets the request wait for its answer. */
export type OnAsk = (question: Question) => boolean | Promise<boolean>;

/** An `onAsk` that lets a request climb, until something else answers it. */
export async function waitForAnswer({ request, requestId, signal }: Question): Promise<boolean> {
  return request ? request.wait({ signal }) : requestId !== null;
}

/** @internal Whether `onAsk` says yes. It rejects at an abort, even if `onAsk` goes on. */
export async function allows(onAsk: OnAsk | undefined, question: Question): Promise<boolean> {
  const answer: unknown = await unlessAborted(question.signal, async () => onAsk?.(question));
  return answer === true;
}

/** @internal */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener("abort", abort);
    work()
      .finally(() => signal.removeEventListener("abort", abort))
      .then(resolve, reject);
  });
}
