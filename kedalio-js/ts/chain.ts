/** `Chain`, its `Decision`, and the functions `suggest` and `paths`. */

import { CompiledChain, levelSize } from "./compiled.js";
import { type Context, contextWire } from "./context.js";
import { Delegation, type OwnerRules, ownerRules, type Rules, rulesJson } from "./delegation.js";
import { guarded, parsed, wasm } from "./native.js";
import type { Part, Reason, Suggestion, Verdict } from "./records.js";
import { verdictAt } from "./ruling.js";
import * as values from "./values.js";
import { json, wire } from "./wire.js";

/** One use of a tool. */
export interface Call {
  readonly tool: string;
  readonly input: object;
}

export interface ChainOptions {
  /** The owner's rules, which restrict every level. */
  readonly owner?: OwnerRules | undefined;
}

/** The delegations from the root of a team down to one agent. It allows what every level allows. */
export class Chain {
  readonly #compiled: CompiledChain;

  constructor(levels: Iterable<Rules>, options?: ChainOptions) {
    let size = 0;
    const written = values.list("levels", levels, (argument, level) => {
      const rules = rulesJson(argument, level);
      size += levelSize(rules);
      if (size > values.SIZE_MAX) throw values.tooLarge("levels");
      return rules;
    });
    const { owner } = values.options(options, ["owner"]);
    this.#compiled = new CompiledChain(written, json("owner", owner ?? {}));
  }

  /** @internal */
  static compiledOf(argument: string, chain: unknown): CompiledChain {
    if (typeof chain === "object" && chain && #compiled in chain) return chain.#compiled;
    throw values.wrongType(argument, "a Chain", chain);
  }

  /** Decides one call. Nothing is read from the disk. */
  check(tool: string, input: object, context: Context): Decision {
    const name = values.text("tool", tool);
    return new Decision(this.#compiled, name, wire("input", input), contextWire(context));
  }

  /** Decides many calls in one context. */
  checkMany(calls: Iterable<Call>, context: Context): Decision[] {
    const where = contextWire(context);
    return callWires(calls).map(
      ([tool, input], index) => new Decision(this.#compiled, tool, input, where, index),
    );
  }

  /** Its delegations, root first. */
  get levels(): Delegation[] {
    const levels = JSON.parse(this.#compiled.levels) as Rules[];
    return levels.length > 0 ? levels.map((level) => new Delegation(level)) : [new Delegation()];
  }

  /** A copy of the owner's rules. */
  get owner(): OwnerRules {
    return ownerRules("owner", JSON.parse(this.#compiled.owner));
  }

  toJSON(): { levels: Delegation[]; owner: OwnerRules } {
    return { levels: this.levels, owner: this.owner };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return this.toJSON();
  }
}

/** A chain's answer to one call. Its explanation costs nothing until it is asked for. */
export class Decision {
  /** The strictest verdict of the call's parts. */
  readonly verdict: Verdict;
  /** Whether the verdict is "allow". */
  readonly allowed: boolean;
  readonly #chain: CompiledChain;
  readonly #tool: string;
  readonly #input: string;
  readonly #context: string;

  /** @internal */
  constructor(chain: CompiledChain, tool: string, input: string, context: string, index?: number) {
    this.verdict = verdictAt(guarded(() => chain.native.check(tool, input, context, index)));
    this.allowed = this.verdict === "allow";
    this.#chain = chain;
    this.#tool = tool;
    this.#input = input;
    this.#context = context;
  }

  /** One reason for each part that is as strict as the whole call. */
  get reasons(): Reason[] {
    const explain = () => this.#chain.native.reasons(this.#tool, this.#input, this.#context);
    return parsed(explain) as Reason[];
  }

  /** Every command and file of the call with its own verdict, in the order in which they run. */
  get parts(): Part[] {
    return parsed(() => this.#chain.native.parts(this.#tool, this.#input, this.#context)) as Part[];
  }

  /** As `kedalio check --batch` prints it. */
  toJSON(): { verdict: Verdict; reasons: Reason[] } {
    return { verdict: this.verdict, reasons: this.reasons };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return this.toJSON();
  }
}

/**
 * The narrowest `allow` rules that would remove the most questions about `calls`.
 *
 * None contains a secret value, or covers a shell, an interpreter or a serious call.
 */
export function suggest(chain: Chain, calls: Iterable<Call>, context: Context): Suggestion[] {
  const compiled = Chain.compiledOf("chain", chain);
  const [made, where] = [callWires(calls), contextWire(context)];
  return parsed(() => compiled.native.suggest(JSON.stringify(made), where)) as Suggestion[];
}

/** Every absolute path that a call is seen to touch or name: where to look for `links`. */
export function paths(tool: string, input: object, context: Context): string[] {
  const call = [values.text("tool", tool), wire("input", input), contextWire(context)] as const;
  return parsed(() => wasm.paths(...call)) as string[];
}

function callWires(calls: unknown): [tool: string, input: string][] {
  return values.list("calls", calls, (argument, call) => {
    const { tool, input } = values.plain(argument, call);
    return [values.text(`${argument}.tool`, tool), wire(`${argument}.input`, input)];
  });
}
