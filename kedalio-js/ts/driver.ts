/** Drives a team's state machine, with a clock, and wakes those who wait for it to change. */

import { guarded, type wasm } from "./native.js";
import * as values from "./values.js";

/** Gives the time. */
export type Clock = () => values.Instant;

export interface WaitOptions {
  /** Milliseconds of real time, whatever the team's clock says. By default there is no limit. */
  readonly timeout?: number | undefined;
  /** Rejects the wait, with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

/** A waiter looks this often, since nothing says when a caller's clock has moved. */
const POLL_MILLISECONDS = 250;

/** @internal Twelve random letters and digits. */
export function randomName(): string {
  const [bits = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  return bits.toString(36).padStart(12, "0").slice(-12);
}

/** @internal The caller's clock, as a function that gives checked milliseconds. */
export function checkedClock(clock: unknown): () => number {
  if (clock === undefined) return () => Date.now();
  if (typeof clock !== "function") throw values.wrongType("clock", "a function", clock);
  return () => values.instant("clock", (clock as Clock)());
}

/** @internal */
export interface Patience {
  readonly giveUp: number;
  readonly signal: AbortSignal | undefined;
}

/** @internal */
export function patience(options: unknown): Patience {
  const { timeout = Infinity, signal } = values.options(options, ["timeout", "signal"]);
  if (typeof timeout !== "number") throw values.wrongType("timeout", "a number", timeout);
  if (!(timeout >= 0)) throw values.badValue("timeout", "give zero or more milliseconds");
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw values.wrongType("signal", "an AbortSignal", signal);
  }
  signal?.throwIfAborted();
  return { giveUp: performance.now() + timeout, signal };
}

/** @internal */
export class Driver {
  /** Its runs and requests by id, so that there is one object for each. */
  readonly handles = new Map<string, object>();
  readonly lead: string;
  readonly #machine: wasm.Machine;
  readonly #clock: () => number;
  readonly #waiters = new Set<() => void>();
  // A team that is restored twice from one snapshot must not repeat an id.
  readonly #idSuffix = `-${randomName()}`;
  #idCount = 0;
  #eventsSeen = 0;

  constructor(machine: wasm.Machine, clock: () => number) {
    this.lead = guarded(() => machine.lead());
    this.#machine = machine;
    this.#clock = clock;
  }

  /** Ids that differ at their start are the quickest to compare. */
  newId(): string {
    return String(++this.#idCount) + this.#idSuffix;
  }

  /** A number by which the module's quickest methods know a run. */
  slot(run: string): number {
    return guarded(() => this.#machine.slot(run));
  }

  /** Runs `work` under the rules of `guarded`. The caller's clock is read before, not within it. */
  use<T>(work: (machine: wasm.Machine, now: number) => T): T {
    const now = this.#clock();
    try {
      return guarded(() => work(this.#machine, now));
    } finally {
      if (this.#waiters.size > 0) this.#wakeIfChanged();
    }
  }

  /** Gives one of the core's commands, whose fields are checked already, and returns its reply. */
  command(type: string, fields: object): unknown {
    const command = (): string => JSON.stringify({ type, ...fields });
    return JSON.parse(this.use((machine, now) => machine.handle(now, command())));
  }

  /** One of the views of `Machine::query`. */
  query(view: string, id = ""): unknown {
    return JSON.parse(this.use((machine, now) => machine.query(now, view, id)));
  }

  /** Resolves when `isOver` is true, or at the time-out. */
  async wait(isOver: () => boolean, { giveUp, signal }: Patience): Promise<void> {
    while (!isOver() && performance.now() < giveUp) {
      signal?.throwIfAborted();
      this.#eventsSeen = guarded(() => this.#machine.eventCount());
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          signal?.removeEventListener("abort", wake);
          this.#waiters.delete(wake);
          resolve();
        };
        const timer = setTimeout(wake, Math.min(giveUp - performance.now(), POLL_MILLISECONDS));
        signal?.addEventListener("abort", wake);
        this.#waiters.add(wake);
      });
      signal?.throwIfAborted();
    }
  }

  #wakeIfChanged(): void {
    if (guarded(() => this.#machine.eventCount()) === this.#eventsSeen) return;
    for (const wake of this.#waiters) wake();
  }
}
