/** `Delegation`, the owner's rules, and `lint`. */

import { guarded, parsed, wasm } from "./native.js";
import type { Lint } from "./records.js";
import { readSettings } from "./settings.js";
import * as values from "./values.js";
import { json } from "./wire.js";

/** Rules that restrict every level. */
export interface OwnerRules {
  /** The rules for calls that wait for an answer. */
  readonly ask?: readonly string[] | undefined;
  /** The rules for calls that only the owner can allow. */
  readonly serious?: readonly string[] | undefined;
  /** The rules for calls that never run. */
  readonly deny?: readonly string[] | undefined;
}

/** The `permissions` object of a Claude Code settings file. */
export interface Permissions extends OwnerRules {
  /** The rules for calls that run at once. */
  readonly allow?: readonly string[] | undefined;
  /** With false, not even reading in the worktree is allowed without a rule. */
  readonly baseline?: boolean | undefined;
  readonly defaultMode?: string | undefined;
  readonly additionalDirectories?: readonly string[] | undefined;
}

/** Whole settings, of which only the permissions count. */
export interface Settings {
  readonly permissions: Permissions;
  readonly [key: string]: unknown;
}

/** Whatever will do as a delegation. */
export type Rules = Delegation | Permissions | Settings;

type Loaded = [permissions: Permissions, warnings: string[]];

/**
 * What one level of a team may do, in Claude Code's permission syntax.
 *
 * With no rules it allows only the baseline: reading inside the worktree, and read-only commands.
 * A broken `allow` rule is dropped and listed in `warnings`; any other throws `PolicyError`.
 */
export class Delegation {
  #permissions = "{}";
  #warnings: readonly string[] = [];

  constructor(rules: Rules = {}) {
    const settings = rulesJson("rules", rules);
    this.#take(() => wasm.loadDelegation(settings));
  }

  /** Loads the text of a Claude Code settings file. */
  static parse(text: string): Delegation {
    const settings = values.text("text", text);
    return new Delegation().#take(() => wasm.parseDelegation(settings));
  }

  /** Loads a settings file, such as `.claude/settings.json`. Only Node can. */
  static fromFile(path: string): Delegation {
    const settings = readSettings(values.text("path", path));
    return new Delegation().#take(() => wasm.parseDelegation(settings, path));
  }

  /** @internal */
  static jsonOf(value: unknown): string | undefined {
    return typeof value === "object" && value && #permissions in value
      ? value.#permissions
      : undefined;
  }

  #take(load: () => string): this {
    const [permissions, warnings] = parsed(load) as Loaded;
    this.#permissions = JSON.stringify(permissions);
    this.#warnings = Object.freeze(warnings);
    return this;
  }

  /** The rules for calls that run at once. */
  get allow(): readonly string[] {
    return this.toJSON().allow ?? [];
  }

  /** The rules for calls that wait for an answer. */
  get ask(): readonly string[] {
    return this.toJSON().ask ?? [];
  }

  /** The rules for calls that only the owner can allow. */
  get serious(): readonly string[] {
    return this.toJSON().serious ?? [];
  }

  /** The rules for calls that never run. */
  get deny(): readonly string[] {
    return this.toJSON().deny ?? [];
  }

  /** What was loaded but grants nothing: broken `allow` rules, modes and unknown keys. */
  get warnings(): readonly string[] {
    return this.#warnings;
  }

  /** A copy of its `permissions` object. */
  toJSON(): Permissions {
    return JSON.parse(this.#permissions) as Permissions;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Delegation ${this.#permissions}`;
  }
}

/**
 * Finds rules that are broken, never match, are too broad or are decided by another.
 *
 * Each source is rules, or in Node the path of a settings file. They are checked together, as
 * Claude Code pools a user's and a project's settings.
 */
export function lint(...sources: (Rules | string)[]): Lint[] {
  const named = values.list("sources", sources, (argument, source) => {
    if (typeof source === "string") return [source, readSettings(values.text(argument, source))];
    const settings = rulesJson(argument, source);
    return [argument, guarded(() => wasm.settingsText(settings))];
  });
  return parsed(() => wasm.lint(JSON.stringify(named))) as Lint[];
}

/** @internal The JSON of rules that have yet to be loaded. */
export function rulesJson(argument: string, rules: unknown): string {
  const loaded = Delegation.jsonOf(rules);
  if (loaded !== undefined) return loaded;
  if (values.isPlain(rules)) return json(argument, rules);
  throw values.wrongType(argument, "a Delegation or a plain object", rules);
}

/** @internal */
export function permissions(argument: string, rules: unknown): Permissions {
  const settings = rulesJson(argument, rules);
  return (parsed(() => wasm.loadDelegation(settings)) as Loaded)[0];
}

/** @internal */
export function ownerRules(argument: string, rules: unknown): OwnerRules {
  const lists = json(argument, rules);
  return parsed(() => wasm.loadOwner(lists)) as OwnerRules;
}
