/** Delegations, a shared budget and climbing requests for teams of agents. */

export { Chain, Decision, paths, suggest, type Call, type ChainOptions } from "./chain.js";
export type { Context, Place } from "./context.js";
export { Delegation, lint } from "./delegation.js";
export type { OwnerRules, Permissions, Rules, Settings } from "./delegation.js";
export type { Clock, WaitOptions } from "./driver.js";
export {
  ArgumentError,
  ArgumentTypeError,
  ConflictError,
  ForbiddenError,
  InternalError,
  KedalioError,
  LimitError,
  NotFoundError,
  PolicyError,
  RefusalError,
  ServerError,
  SnapshotError,
} from "./errors.js";
export type * from "./options.js";
export type * from "./records.js";
export { Request } from "./request.js";
export { Ruling } from "./ruling.js";
export { Run } from "./run.js";
export { parseDate, Schedule, type Language } from "./schedule.js";
export { ServerRun, type ServerRunOptions } from "./server-run.js";
export { Team } from "./team.js";
export type { Duration, Instant, Money } from "./values.js";
