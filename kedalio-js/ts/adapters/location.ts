/** Reads a call's git branch, links and restricted files from the disk, which rules never do. */

import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { promisify } from "node:util";

import type { Call } from "../chain.js";
import { type Context, contextWire } from "../context.js";
import { parsed, wasm } from "../native.js";
import * as values from "../values.js";
import { wire } from "../wire.js";

/** Where a call is made, and what it would meet there at this moment. */
export interface Location {
  readonly cwd: string;
  readonly branch: string | undefined;
  readonly links: Record<string, string>;
  readonly files: string[];
}

/** Lends the chain whose path rules count. */
export type PathRules = (use: (chain: wasm.Chain) => string) => string;

const GIT_TIMEOUT_MILLISECONDS = 30_000;
/** What Node puts for bytes of a name that are not UTF-8. */
const REPLACEMENT = "\uFFFD";

export async function locationOf(
  rules: PathRules,
  { tool, input }: Call,
  context: Context,
  cwd: string,
): Promise<Location> {
  const branch = (await branchOf(context.worktree)) ?? context.branch ?? undefined;
  const name = values.text("tool", tool);
  const [fields, here] = [wire("input", input), contextWire({ ...context, cwd })];
  const files = new Files();
  const found = parsed(() => rules((chain) => wasm.look(files, chain, name, fields, here)));
  if (files.unreadable !== undefined) {
    const why = `it leads to ${JSON.stringify(files.unreadable)}, whose name is not UTF-8`;
    throw values.badValue("input", `${why}; leave that out`);
  }
  return { cwd, branch, ...(found as Pick<Location, "links" | "files">) };
}

async function branchOf(worktree: string): Promise<string | undefined> {
  const command = ["-C", worktree, "symbolic-ref", "--quiet", "HEAD"];
  try {
    const head = await promisify(execFile)("git", command, { timeout: GIT_TIMEOUT_MILLISECONDS });
    return head.stdout.trim().replace(/^refs\/heads\//, "");
  } catch (error) {
    // There is no git, no repository or no branch.
    const { code } = error as { code?: unknown };
    if (code === "ENOENT" || typeof code === "number") return undefined;
    throw error;
  }
}

/** The disk, as `src/disk.rs` reads it. A method gives nothing for a path that it cannot read. */
class Files {
  /** A path that the agent's programs could open, but that cannot be looked at from here. */
  unreadable: string | undefined;

  readLink(path: string): string | undefined {
    return this.#attempt(path, () => readlinkSync(path));
  }

  realPath(path: string): string | undefined {
    return this.#attempt(path, () => realpathSync.native(path));
  }

  isFolder(path: string): boolean | undefined {
    return this.#attempt(path, () => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  }

  readText(path: string): string | undefined {
    // Reading a named pipe would never end.
    const isFile = (): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;
    return this.#attempt(path, () => (isFile() ? readFileSync(path, "utf8") : undefined));
  }

  /** Each name follows a letter for its kind, and ends with a slash. */
  list(path: string): string | undefined {
    return this.#attempt(path, () =>
      readdirSync(path, { withFileTypes: true })
        .map((it) => `${it.isDirectory() ? "d" : it.isSymbolicLink() ? "l" : "f"}${it.name}/`)
        .join(""),
    );
  }

  #attempt<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      const isMissing = (error as { code?: unknown }).code === "ENOENT";
      if (isMissing && path.includes(REPLACEMENT)) this.unreadable ??= path;
      return undefined;
    }
  }
}
