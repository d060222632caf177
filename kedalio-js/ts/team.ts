/** `Team`: a tree of agents' runs under one budget. */

import { governance, runSpec, TEAM_KEYS } from "./commands.js";
import { checkedClock, Driver, randomName } from "./driver.js";
import { guarded, wasm } from "./native.js";
import type { ClockOptions, Governance, TeamOptions } from "./options.js";
import type { RunState, TeamEvent } from "./records.js";
import { Request } from "./request.js";
import { Run } from "./run.js";
import * as values from "./values.js";

interface View {
  id: string;
  state: RunState;
  runs: { id: string }[];
}

const SAVED_SIZE_MAX = 256 << 20;

/**
 * A tree of runs with its budget, inboxes and requests.
 *
 * It sets no timer of its own: whatever has fallen due happens when it is next used or waited for.
 */
export class Team {
  readonly #driver: Driver;

  /** Starts a team with its lead, who is to do `brief`. */
  constructor(brief: string, options?: TeamOptions);
  /** @internal */
  constructor(driver: Driver);
  constructor(brief: unknown, options?: unknown) {
    this.#driver = brief instanceof Driver ? brief : start(brief, options);
  }

  /** The team of a `snapshot`. Throws `SnapshotError` if that is damaged. */
  static restore(snapshot: string | Uint8Array, options?: ClockOptions): Team {
    const bytes = snapshotBytes(snapshot);
    return new Team(drive(options, (now) => wasm.Machine.restore(now, bytes)));
  }

  /** A team rebuilt from all of its events, or their lines. Nothing is decided again. */
  static replay(events: Iterable<TeamEvent | string>, options?: ClockOptions): Team {
    let size = 0;
    const lines = values.list("events", events, (argument, event) => {
      const line = values.text(
        argument,
        values.isPlain(event) ? event.line : event,
        SAVED_SIZE_MAX,
      );
      size += line.length + 1;
      if (size > SAVED_SIZE_MAX) throw values.tooLarge("events", SAVED_SIZE_MAX);
      return line;
    });
    return new Team(drive(options, (now) => wasm.Machine.replay(now, JSON.stringify(lines))));
  }

  /** The whole state as JSON, for `restore`. */
  snapshot(): string {
    return this.#driver.use((team, now) => team.query(now, "snapshot", ""));
  }

  /** What has changed since the team was started or restored, from event number `start`. */
  events(start = 0): TeamEvent[] {
    const first = values.count("start", start);
    const lines = this.#driver.use((team, now) => team.events(now, first));
    return (lines ? lines.split("\n") : []).map((line) => {
      const { type, at, ...data } = JSON.parse(line) as { type: string; at: string };
      return { type, at: new Date(at), data, line };
    });
  }

  /** Does what has fallen due, and says when something next will. */
  tick(): Date | null {
    return values.optionalDate(this.#driver.query("due") as string | null);
  }

  /** Replaces what is named, and decides pending requests again by it. */
  govern(changes: Governance): void {
    const given = values.options(changes, ["project", "owner", "protected"], "changes");
    const named = governance(given.project, given.owner, given.protected);
    this.#driver.use((team, now) => team.govern(now, named));
  }

  /** Stops every run, as the owner. */
  stop(summary?: string): void {
    this.lead.stop(summary);
  }

  /** The run with this id. Throws `NotFoundError` if there is none. */
  run(id: string): Run {
    return Run.of(this.#driver, this.#existing("run", id));
  }

  /** The request with this id, pending or ended. */
  request(id: string): Request {
    return Request.of(this.#driver, this.#existing("request", id));
  }

  /** Its name, with which the ids of its runs and requests begin. */
  get id(): string {
    return (this.#driver.query("run", this.#driver.lead) as { team: string }).team;
  }

  /** Its first run. */
  get lead(): Run {
    return Run.of(this.#driver, this.#driver.lead);
  }

  /** Every run: the lead first, and each parent right before its children. */
  get runs(): Run[] {
    return this.#view().runs.map(({ id }) => Run.of(this.#driver, id));
  }

  /** The requests that wait for an answer, oldest first. */
  get pending(): Request[] {
    return (this.#driver.query("pending") as string[]).map((id) => Request.of(this.#driver, id));
  }

  /** Live while any run is, and then its lead's end. */
  get state(): RunState {
    return this.#view().state;
  }

  /** What all its runs have spent. */
  get spent(): values.Money {
    return this.lead.spent;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    const { id, state, runs } = this.#view();
    return `<Team ${id}: ${state}, ${runs.length} run(s), $${this.spent} spent>`;
  }

  #view(): View {
    return this.#driver.query("team") as View;
  }

  #existing(kind: "run" | "request", id: unknown): string {
    return (this.#driver.query(kind, values.spelled(kind, "id", id)) as { id: string }).id;
  }
}

function start(brief: unknown, options: unknown): Driver {
  const given = values.options(options, TEAM_KEYS);
  const clock = checkedClock(given.clock);
  const now = clock();
  const end = values.dateTime(given.deadline);
  if (end !== undefined) {
    given.deadline = `${Math.max(Math.floor((values.instant("deadline", end) - now) / 1000), 0)}s`;
  }
  const within = (key: "answerWithin" | "ownerAnswerWithin") =>
    values.optional(key, given[key], values.duration);
  const spec = JSON.stringify({
    ...runSpec(brief, given, () => undefined),
    answer_within: within("answerWithin"),
    owner_answer_within: within("ownerAnswerWithin"),
  });
  const id = values.spelled("team", "id", given.id ?? randomName());
  const rules = governance(given.project, given.owner);
  const machine = guarded(() => wasm.Machine.start(now, id, spec, rules));
  return new Driver(machine, clock);
}

function drive(options: unknown, load: (now: number) => wasm.Machine): Driver {
  const clock = checkedClock(values.options(options, ["clock"]).clock);
  const now = clock();
  const machine = guarded(() => load(now));
  return new Driver(machine, clock);
}

function snapshotBytes(snapshot: unknown): Uint8Array {
  if (!ArrayBuffer.isView(snapshot)) {
    return new TextEncoder().encode(values.text("snapshot", snapshot, SAVED_SIZE_MAX));
  }
  if (snapshot.byteLength > SAVED_SIZE_MAX) throw values.tooLarge("snapshot", SAVED_SIZE_MAX);
  // A view whose buffer has been transferred is empty, and cannot be viewed again.
  if (snapshot.byteLength === 0) return new Uint8Array();
  return new Uint8Array(snapshot.buffer, snapshot.byteOffset, snapshot.byteLength).slice();
}
