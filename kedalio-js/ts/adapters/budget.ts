/** The hard budget: a hold before each model call, and its cost booked after it. */

import { ConflictError, LimitError, ServerError } from "../errors.js";
import { guarded, parsed, wasm } from "../native.js";
import * as values from "../values.js";
import { pricesJson } from "./prices.js";
import { unlessAborted } from "./questions.js";
import type { AnyRun } from "./runs.js";

/** What all of one run's agents in this program have held or spent. */
interface Ledger {
  /** For each call in flight, a promise of its end. */
  readonly open: Set<Promise<void>>;
  /** Costs by the id of their hold, until the run has them. */
  readonly unbooked: Map<string, object>;
  /** The end of the latest attempt to hold. They take turns, so that `open` is whole. */
  holding: Promise<unknown>;
}

const ledgers = new WeakMap<AnyRun, Ledger>();
const NOTHING_SPENT = { cost: "0" };

/** A model call that is held. Unless it is told how it went, it is booked at its worst case. */
export interface HeldCall {
  readonly outputLimit: number;
  /** Books it and frees the call. It never rejects, and does nothing the second time. */
  settle(): Promise<void>;
}

/** Meters one agent's model calls on its run. */
export class Budget {
  readonly meter: wasm.Meter;
  readonly #run: AnyRun;
  readonly #ledger: Ledger;

  constructor(run: AnyRun, prices: unknown) {
    if (prices !== undefined && !run.isEmbedded) {
      throw values.badValue("prices", "a server has its own; use `kedalio price add`");
    }
    const written = pricesJson(prices);
    this.meter = guarded(() => new wasm.Meter(written));
    this.#run = run;
    this.#ledger = ledgers.get(run) ?? {
      open: new Set(),
      unbooked: new Map(),
      holding: Promise.resolve(),
    };
    ledgers.set(run, this.#ledger);
  }

  /** Holds a call's worst case, or throws `LimitError`. */
  async hold(call: wasm.ModelCall, signal = new AbortController().signal): Promise<HeldCall> {
    const ledger = this.#ledger;
    for (;;) {
      let others: Promise<void>[] = [];
      const attempt = ledger.holding.then(() => {
        signal.throwIfAborted();
        others = [...ledger.open];
        return this.#holdOnce(call);
      });
      ledger.holding = attempt.catch(() => undefined);
      try {
        return await attempt;
      } catch (error) {
        if (!(error instanceof LimitError) || others.length === 0) throw error;
      }
      // The run's other calls hold more than they will cost.
      await unlessAborted(signal, () => Promise.race(others));
    }
  }

  async #holdOnce(call: wasm.ModelCall): Promise<HeldCall> {
    const [run, id, { open, unbooked }] = [this.#run, crypto.randomUUID(), this.#ledger];
    for (const earlier of unbooked.keys()) await this.#book(earlier);
    let allowance: string;
    try {
      allowance = await run.holdCall(id, this.meter, call);
    } catch (error) {
      // Only the answer may have been lost.
      if (error instanceof ServerError) unbooked.set(id, NOTHING_SPENT);
      throw error;
    }
    const outputLimit = guarded(() => call.grant(run.id, allowance));
    let settled: Promise<void> | undefined;
    let end: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    open.add(ended);
    const settle = async (): Promise<void> => {
      try {
        unbooked.set(id, parsed(() => this.meter.settle(call)) as object);
        call.free();
        await this.#book(id);
      } catch (error) {
        console.error("Kedalio could not book a model call, so its money stays held:", error);
      }
      open.delete(ended);
      end();
    };
    return { outputLimit, settle: () => (settled ??= settle()) };
  }

  async #book(id: string): Promise<void> {
    const { unbooked } = this.#ledger;
    const settlement = unbooked.get(id);
    try {
      if (settlement) await this.#run.spend(id, settlement);
    } catch (error) {
      // Its id is booked at another figure, so trying again would only block the rest.
      if (!(error instanceof ConflictError && error.code === "conflict")) throw error;
    }
    unbooked.delete(id);
  }
}
