/** The plain records that Kedalio returns, such as reasons, mail and events. */

import type { Request } from "./request.js";
import type { Run } from "./run.js";
import type { Money } from "./values.js";

export type Verdict = "allow" | "ask" | "serious" | "deny";
export type Answer = "allow" | "session" | "deny";
export type RequestState = "pending" | "allowed" | "denied" | "withdrawn" | "unanswered";
export type Outcome = "done" | "failed" | "out_of_budget";
export type RunState = "queued" | "working" | "waiting" | Outcome | "stopped" | "expired" | "lost";
/** Who gives a command or has a request to answer. */
export type Actor = Run | "owner";

/** Why one part of a call got its verdict. docs/rules.md says which fields each kind has. */
export interface Reason {
  /** The command, file or tool that was judged. */
  readonly part: string;
  /** The level that decided, from 0 at the root. Null for a guard or a rule of the owner's. */
  readonly level: number | null;
  /** The rule that decided, as it was written. */
  readonly rule: string | null;
  readonly text: string;
  /** A stable name, such as "matches_rule". A reason may have been saved without one. */
  readonly kind?: string;
  readonly list?: Verdict;
  readonly owner?: boolean;
  readonly variable?: string;
  readonly writes?: boolean;
  readonly path?: string;
  readonly count?: number;
  readonly option?: string | null;
  readonly branch?: string;
  readonly engine?: string;
  readonly request?: string;
  readonly note?: string | null;
  readonly tool?: string;
  readonly field?: string;
}

/** One command that a call runs, or one file that it touches, with its own verdict. */
export interface Part extends Reason {
  readonly verdict: Verdict;
}

/** An `allow` rule, and how many of the calls need it. */
export interface Suggestion {
  readonly rule: string;
  readonly calls: number;
}

/** One thing to mend in a set of rules. */
export interface Lint {
  /** The path, or for rules that are in no file, a name such as "sources[0]". */
  readonly file: string;
  readonly line: number;
  readonly kind:
    "invalid" | "never_matches" | "not_portable" | "too_broad" | "shadowed" | "repeated";
  readonly rule: string | null;
  readonly message: string;
  readonly fix: string;
}

/** The limits over a run and everything below it. The counts include the run itself. */
export interface Budget {
  readonly cost: Money;
  readonly depth: number;
  readonly concurrent: number;
  readonly agents: number;
  readonly deadline: Date;
}

/** A request reaching a holder. */
export interface Handover {
  readonly at: Date;
  readonly holder: Actor;
  readonly cause:
    "opened" | "serious" | "timed_out" | "passed_up" | "holder_gone" | "rules_changed";
  /** Why it moved, in words. */
  readonly text: string;
  /** What the previous holder said in passing it up. */
  readonly note: string | null;
}

/** An item in a run's inbox. */
export interface Mail {
  readonly number: number;
  readonly kind:
    "result" | "message" | "request" | "answered" | "warning" | "resumed" | "follow_up";
  /** The whole item in words, for the agent to read. What other agents wrote is quoted. */
  readonly text: string;
  /** The run that ended or asks, or whoever wrote. */
  readonly sender: Actor | null;
  /** A message's own text, a result's summary, or the note that a request came with. */
  readonly body: string | null;
  readonly request: Request | null;
}

/** One change to a team. `Team.replay` rebuilds a team from them all. */
export interface TeamEvent {
  /** Such as "run_started", "spent" or "request_held". */
  readonly type: string;
  readonly at: Date;
  /** Its other fields, as JSON has them. */
  readonly data: Record<string, unknown>;
  /** The whole event as one line of JSON, for a log. */
  readonly line: string;
}
