/** Schedules with crontab's meaning, and dates as people type them. */

import { guarded, parsed, wasm } from "./native.js";
import * as values from "./values.js";

export type Language = "en" | "it";

/**
 * A schedule in words or as cron, such as "every weekday at 8", on the clock of a time zone.
 *
 * A fixed time that a clock change skips comes at the end of the gap, and one that it repeats
 * comes once.
 */
export class Schedule {
  /** The expression, with single spaces. */
  readonly cron: string;
  /** An IANA zone, such as "Europe/Rome". Its rules are Kedalio's own copy, not the system's. */
  readonly zone: string;

  /** Throws `ArgumentError` for a bad expression or an unknown zone. */
  constructor(cron: string, zone = "UTC") {
    const given = [values.text("cron", cron), values.text("zone", zone)] as const;
    [this.cron, this.zone] = parsed(() => wasm.spelledSchedule(...given)) as [string, string];
    Object.freeze(this);
  }

  /** Its first time later than `after`, or than now. Null if it never comes. */
  next(after: values.Instant = Date.now()): Date | null {
    return this.#after(values.instant("after", after));
  }

  /** Its times later than `after`, or than now, in order. */
  times(after?: values.Instant): Generator<Date, void> {
    return this.#timesFrom(this.next(after));
  }

  /** It in words, such as "Every weekday at 08:00". */
  describe(language: Language = "en"): string {
    const code = values.text("language", language);
    return guarded(() => wasm.describeSchedule(this.cron, code));
  }

  #after(time: number): Date | null {
    return values.optionalDate(guarded(() => wasm.nextTime(this.cron, this.zone, time)));
  }

  *#timesFrom(first: Date | null): Generator<Date, void> {
    for (let time = first; time;) {
      // Whoever gets a `Date` can change it.
      const after = time.getTime();
      yield time;
      time = this.#after(after);
    }
  }
}

/**
 * Reads "2026-11-03 9:00", "09:00" (the next one) or "+1h30m", on the clock of `zone` or of UTC.
 *
 * Throws `ArgumentError` for a date that is past or ambiguous, or that a clock change skips.
 */
export function parseDate(
  text: string,
  options?: { readonly zone?: string | undefined; readonly now?: values.Instant | undefined },
): Date {
  const { zone = "UTC", now = Date.now() } = values.options(options, ["zone", "now"]);
  const given = [values.text("text", text), values.text("zone", zone)] as const;
  const time = values.instant("now", now);
  return new Date(guarded(() => wasm.parseDate(...given, time)));
}
