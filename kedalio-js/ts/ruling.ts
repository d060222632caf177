/** `Ruling`: the verdict on a run's call. */

import type { Driver } from "./driver.js";
import type { Reason, Verdict } from "./records.js";
import { Request } from "./request.js";

const VERDICTS = ["allow", "ask", "serious", "deny"] as const;

/** @internal */
export function verdictAt(index: number): Verdict {
  return VERDICTS[index] ?? "deny";
}

/** The verdict on a run's call. Run the call only if it is `allowed`, or its request is. */
export class Ruling {
  readonly verdict: Verdict;
  /** Whether the verdict is "allow". */
  readonly allowed: boolean;
  /** What the call waits for, after "ask" or "serious". */
  readonly request: Request | null;
  readonly #written: string;

  /** @internal `written` is as `src/machine.rs` writes a ruling. */
  constructor(driver: Driver, written: string) {
    this.verdict = verdictAt(Number(written[0]));
    this.allowed = this.verdict === "allow";
    const end = written.indexOf("[");
    this.request = end > 1 ? Request.of(driver, written.slice(1, end)) : null;
    this.#written = written;
  }

  /** One reason for each part that is as strict as the whole call. */
  get reasons(): Reason[] {
    return JSON.parse(this.#written.slice(this.#written.indexOf("["))) as Reason[];
  }

  toJSON(): { verdict: Verdict; reasons: Reason[]; request: string | null } {
    return { verdict: this.verdict, reasons: this.reasons, request: this.request?.id ?? null };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return this.toJSON();
  }
}
