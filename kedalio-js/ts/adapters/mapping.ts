/** Maps a framework's own tools to those that rules know. */

import type { Call } from "../chain.js";
import * as values from "../values.js";

const FIELDS = { Bash: "command", Read: "file_path", Edit: "file_path" } as const;

/**
 * What a tool is judged as: one of these three, with the name of the argument that holds its
 * command or path, or else a function from its arguments to any tool and input.
 */
export type AsTool =
  | readonly [tool: keyof typeof FIELDS, argument: string]
  | ((input: Record<string, unknown>) => Call);

/** @internal */
export class ToolMapping {
  readonly #targets = new Map<string, AsTool>();

  constructor(asTools: unknown = {}) {
    for (const [name, target] of Object.entries(values.plain("asTools", asTools))) {
      this.#targets.set(name, checked(`asTools.${name}`, target));
    }
  }

  /** Refuses a misspelt name, which would leave its tool without the rules meant for it. */
  checkNames(tools: readonly string[]): void {
    for (const name of this.#targets.keys()) {
      if (!tools.includes(name)) throw values.badValue(`asTools.${name}`, "there is no such tool");
    }
  }

  judgedAs(tool: string, given: unknown): Call {
    // A schema may have made dates or classes of the input. Rules read what the model can write.
    const input = values.plain("input", JSON.parse(JSON.stringify(given ?? {})));
    const target = this.#targets.get(tool);
    if (target === undefined) return { tool, input };
    if (typeof target === "function") {
      const call = values.plain(`asTools.${tool}`, target(input));
      return { tool: values.text("tool", call.tool), input: values.plain("input", call.input) };
    }
    const [known, argument] = target;
    const field = FIELDS[known];
    if (field !== argument && field in input) {
      throw values.badValue(field, `${tool} takes this as \`${argument}\``);
    }
    // The other arguments stay, so that whoever is asked sees the whole call.
    const { [argument]: subject, ...others } = input;
    return { tool: known, input: { [field]: values.text(argument, subject), ...others } };
  }
}

function checked(argument: string, target: unknown): AsTool {
  if (typeof target === "function") return target as AsTool;
  if (!Array.isArray(target) || target.length !== 2) {
    throw values.wrongType(argument, 'a pair such as ["Bash", "command"] or a function', target);
  }
  const known = values.choice(argument, target[0], Object.keys(FIELDS) as (keyof typeof FIELDS)[]);
  return [known, values.text(argument, target[1])];
}
