/** The options that a team's commands take. */

import type { Context, Place } from "./context.js";
import type { OwnerRules, Rules } from "./delegation.js";
import type { Clock } from "./driver.js";
import type { Actor, Outcome } from "./records.js";
import type { Duration, Money } from "./values.js";

/** The limits over a run and everything below it. The defaults given here are a team's. */
export interface Limits {
  /** Dollars: "10". */
  readonly cost?: Money | undefined;
  /** Levels, its own included: 3. */
  readonly depth?: number | undefined;
  /** Runs that can be live at once: 4. */
  readonly concurrent?: number | undefined;
  /** Runs that can ever start: 20. */
  readonly agents?: number | undefined;
}

export interface ClockOptions {
  /** Gives the time. By default, the real clock. */
  readonly clock?: Clock | undefined;
}

/** Without a `worktree`, only relative paths are inside the lead's. */
export interface TeamOptions extends Limits, ClockOptions, Partial<Context> {
  /** What the lead may do. With no level at all, only the baseline. */
  readonly delegation?: Rules | undefined;
  /** A level above the lead's, which `govern` can replace. */
  readonly project?: Rules | undefined;
  /** Rules that restrict every run. */
  readonly owner?: OwnerRules | undefined;
  /** When live runs expire: in 24 hours. */
  readonly deadline?: Duration | Date | undefined;
  /** How long a request waits for a run before it climbs: 5 minutes. */
  readonly answerWithin?: Duration | undefined;
  /** How long one waits for the owner: until the deadline. */
  readonly ownerAnswerWithin?: Duration | undefined;
  /** Up to 64 lower-case letters and digits. By default, random ones. */
  readonly id?: string | undefined;
}

export interface Governance {
  readonly project?: Rules | undefined;
  readonly owner?: OwnerRules | undefined;
  /** Protected branches, beside those in each run's context. */
  readonly protected?: Iterable<string> | undefined;
}

export interface ChildOptions extends Limits, Partial<Context> {
  /** One more level, which can only narrow. */
  readonly delegation?: Rules | undefined;
  readonly deadline?: Duration | undefined;
  /** Makes a repeat of the command harmless. */
  readonly key?: string | undefined;
}

export interface IdOptions {
  /** Makes a repeat of the command harmless. By default, a new one. */
  readonly id?: string | undefined;
}

export interface CallOptions extends IdOptions, Place {}

export interface SpendOptions {
  /** The hold to settle. It also makes a repeat of the command harmless. */
  readonly id?: string | undefined;
  /** Whether the true cost is unknown. */
  readonly estimate?: boolean | undefined;
}

export interface ByOptions {
  /** Who gives the command. By default, the owner. */
  readonly by?: Actor | undefined;
}

export interface SendOptions extends ByOptions {
  /** Makes a repeat of the command harmless. */
  readonly key?: string | undefined;
}

export interface FundOptions extends SendOptions {
  /** Dollars to add. */
  readonly cost?: Money | undefined;
  /** A later deadline, counted from now. */
  readonly deadline?: Duration | undefined;
}

export interface FinishOptions {
  /** By default, "done". */
  readonly outcome?: Outcome | undefined;
}

export interface AnswerOptions extends ByOptions {
  /** What the agent is told along with the answer. */
  readonly note?: string | undefined;
  /** For a serious request: the name of the owner's passkey, which you have verified yourself. */
  readonly passkey?: string | undefined;
}
