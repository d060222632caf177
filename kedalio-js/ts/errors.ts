/** The errors that Kedalio throws. A command that throws has changed nothing. */

/** The base of every error here. */
export class KedalioError extends Error {
  /** A stable name for the kind of fault, the same as in the HTTP API. */
  declare readonly code: string;

  constructor(
    message: string,
    fields: { readonly code: string; readonly [name: string]: unknown },
  ) {
    super(message);
    Object.assign(this, fields);
  }
}

/** An argument has a value that makes no sense. */
export class ArgumentError extends KedalioError {
  /** Its name. Where there is none, the message gives it. */
  declare readonly argument?: string;
}

/** An argument has the wrong type, or an option does not exist. */
export class ArgumentTypeError extends KedalioError {
  declare readonly argument: string;
}

/** Rules cannot be loaded. The place is known when they come from a file. */
export class PolicyError extends KedalioError {
  declare readonly hint: string;
  declare readonly path: string | null;
  declare readonly line?: number | null;
  declare readonly column?: number | null;
}

/** A snapshot or a list of events is damaged. */
export class SnapshotError extends KedalioError {
  declare readonly argument: string;
}

/** A team refused a command that is well formed. */
export class RefusalError extends KedalioError {}

/** The command would pass a limit of a run or of an ancestor. */
export class LimitError extends RefusalError {
  declare readonly limit: "cost" | "tokens" | "depth" | "concurrent" | "agents" | "deadline";
  /** The id of the run whose limit it is. */
  declare readonly run: string;
  /** What is left, in words. */
  declare readonly left: string;
}

/** Whoever gave the command lacks the authority, or a passkey. */
export class ForbiddenError extends RefusalError {}

/** The team has no such run or request. */
export class NotFoundError extends RefusalError {}

/** The command does not fit the present state: the run has ended, say, or the id is taken. */
export class ConflictError extends RefusalError {}

/** A Kedalio server does not answer, or answers with a fault of its own. */
export class ServerError extends KedalioError {}

/** A bug in Kedalio, or the end of its memory or stack. */
export class InternalError extends KedalioError {}

/** @internal */
export const errorClasses = {
  KedalioError,
  ArgumentError,
  ArgumentTypeError,
  PolicyError,
  SnapshotError,
  RefusalError,
  LimitError,
  ForbiddenError,
  NotFoundError,
  ConflictError,
  ServerError,
  InternalError,
};

// A minifier may rename a class, but not these keys.
for (const [name, { prototype }] of Object.entries(errorClasses)) {
  Object.defineProperty(prototype, "name", { value: name, writable: true, configurable: true });
}
