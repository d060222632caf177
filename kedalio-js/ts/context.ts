/** Where a call is made. */

import { parsed, wasm } from "./native.js";
import * as values from "./values.js";
import { wire } from "./wire.js";

/** The part of a run's context that can differ from call to call. All paths are absolute. */
export interface Place {
  /** Where the call's relative paths start. By default, the worktree. */
  readonly cwd?: string | null | undefined;
  /** The branch that is checked out. */
  readonly branch?: string | null | undefined;
  /** Symbolic links, each with its target. */
  readonly links?: Readonly<Record<string, string>> | undefined;
  /** Restricted files that exist. A search or a copy that would open one is refused. */
  readonly files?: Iterable<string> | undefined;
}

/** Where calls are made, and what the guards protect. */
export interface Context extends Place {
  /** The working tree, at which path rules anchor. */
  readonly worktree: string;
  /** What `~` stands for. */
  readonly home?: string | null | undefined;
  /** Branches that it is serious to push to. */
  readonly protected?: Iterable<string> | undefined;
  /** The folder that holds one folder for each run. Another run's is serious to touch. */
  readonly runsRoot?: string | null | undefined;
  /** A file that is serious to touch. */
  readonly hostToken?: string | null | undefined;
  /** How far a sandbox confines the run's programs. */
  readonly isolation?: "none" | "open" | "closed" | undefined;
  /** `runsRoot`, as the JSON of the program and of the server spells it. */
  readonly runs_root?: string | null | undefined;
  /** `hostToken`, likewise. */
  readonly host_token?: string | null | undefined;
}

export const PLACE_KEYS = ["cwd", "branch", "links", "files"] as const;
export const CONTEXT_KEYS = [
  ...(["worktree", "home", "protected", "runsRoot", "hostToken", "isolation"] as const),
  ...PLACE_KEYS,
];

/** The last context that was written. Most calls have the same as the one before. */
let last: { given: values.Fields; keys: string[]; wire: string } | undefined;

/** The wire form of a context. */
export function contextWire(context: unknown): string {
  const given = { ...values.plain("context", context) };
  const keys = Object.keys(given);
  // A list may have changed within, so only strings can be the same.
  const isSame = (key: string, at: number): boolean =>
    key === last?.keys[at] && typeof given[key] === "string" && given[key] === last.given[key];
  if (keys.length !== last?.keys.length || !keys.every(isSame)) {
    last = { given, keys, wire: written(given) };
  }
  return last.wire;
}

function written(given: values.Fields): string {
  const fields: values.Fields = {};
  for (const key of Object.keys(given)) {
    const name = key === "runsRoot" ? "runs_root" : key === "hostToken" ? "host_token" : key;
    const field = values.optional(key, given[key], reader(name));
    if (field === undefined) continue;
    if (Object.hasOwn(fields, name)) throw values.badValue(key, "it is given in both spellings");
    fields[name] = field;
  }
  values.text("worktree", fields.worktree);
  return wire("context", fields);
}

/** The wire form of a call's place, which is empty if none of its keys is among `fields`. */
export function placeWire(fields: values.Fields): string {
  const { cwd, branch, links, files } = fields;
  if ((cwd ?? branch ?? links ?? files) === undefined) return "";
  return contextWire({ worktree: "/", cwd, branch, links, files });
}

/** The context among a team's or a child's options, as the core's JSON, if they name any of it. */
export function namedContext(fields: values.Fields, worktree: () => unknown): unknown {
  const named = CONTEXT_KEYS.filter((key) => (fields[key] ?? undefined) !== undefined);
  if (named.length === 0) return undefined;
  const given = Object.fromEntries(named.map((key) => [key, fields[key]]));
  const context = contextWire({ ...given, worktree: given.worktree ?? worktree() });
  return parsed(() => wasm.checkedContext(context));
}

function reader(name: string): (argument: string, value: unknown) => unknown {
  switch (name) {
    case "worktree":
    case "cwd":
    case "home":
    case "branch":
    case "runs_root":
    case "host_token":
      return values.text;
    case "protected":
    case "files":
      return values.texts;
    case "links":
      return links;
    case "isolation":
      return (argument, value) => values.choice(argument, value, ["none", "open", "closed"]);
    default:
      throw values.unknownOption(name, CONTEXT_KEYS);
  }
}

function links(argument: string, value: unknown): Record<string, string> {
  const checked = ([link, target]: [string, unknown]) =>
    [values.text(argument, link), values.text(argument, target)] as const;
  return Object.fromEntries(Object.entries(values.plain(argument, value)).map(checked));
}
