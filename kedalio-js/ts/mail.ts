/** Reads a run's inbox. */

import type { Driver } from "./driver.js";
import type { Mail } from "./records.js";
import { Request } from "./request.js";
import { Run } from "./run.js";

type Entry = Pick<Mail, "number" | "kind"> &
  Partial<Record<"from" | "run" | "text" | "summary" | "note" | "request", string | null>>;

/** The mail in the view `inbox`. */
export function mail(driver: Driver, inbox: unknown): Mail[] {
  return (inbox as [Entry, string][]).map(([entry, text]) => {
    const sender = entry.from ?? entry.run;
    return {
      number: entry.number,
      kind: entry.kind,
      text,
      sender: sender ? Run.actor(driver, sender) : null,
      body: entry.text ?? entry.summary ?? entry.note ?? null,
      request: entry.request ? Request.of(driver, entry.request) : null,
    };
  });
}
