/**
 * `Chain.check` beside Cedar's WebAssembly build at its indexed encoding, by CPU time.
 *
 * Cedar parses no shell, so it gets each line whole, with its policies parsed and its request built
 * beforehand. The lines are such that this gives the right verdict. Kedalio parses every line.
 */

import * as cedar from "@cedar-policy/cedar-wasm/nodejs";
import { Chain } from "kedalio";

import { median, spread } from "./figures.ts";
import { levels, lines } from "./workload.ts";

type Prepared = cedar.StatefulAuthorizationCall;

const [ROUNDS, PREFIX_WORDS_MAX] = [9, 3];
const RULES = { type: "Rules", id: "all" };

const lists = [
  levels.flatMap((level) => level.deny),
  levels.flatMap((level) => level.ask),
  ...levels.map((level) => level.allow),
];
const sets = lists.map((rules) => ({
  prefixes: rules.filter((rule) => rule.endsWith(":*")).map((rule) => rule.slice(0, -2)),
  exact: rules.filter((rule) => !rule.includes("*")),
}));

/**
 * Prefix and exact rules are sets, and a line's first word picks its policies. This build reads its
 * entities anew for each call, so the sets are tried both on an entity and inside the policies,
 * where they hold only the rules of that first word.
 */
function prepare(command: string, place: "entity" | "policies"): Prepared {
  const words = command.split(" ");
  const isOwn = (rule: string): boolean => rule.split(" ")[0] === words[0];
  const [deny, ask, ...allow] = lists.map((rules, at) => {
    const set = (kind: "prefixes" | "exact"): string =>
      place === "entity" ? `resource.${kind}${at}` : JSON.stringify(sets[at]?.[kind].filter(isOwn));
    const wildcards = rules.filter((rule) => rule.includes(" * ") && isOwn(rule));
    const terms = [
      `${set("prefixes")}.containsAny(context.prefixes)`,
      `${set("exact")}.contains(context.command)`,
      ...wildcards.map((rule) => `context.command like "${rule}"`),
    ];
    return `when { ${terms.join(" || ")} }`;
  });
  const policy = (effect: string, when = ""): string =>
    `${effect}(principal, action, resource) ${when};`;
  const staticPolicies =
    policy("forbid", deny) + policy("forbid", ask) + policy("permit", allow.join(" "));
  const id = `${place} ${words[0] ?? ""}`;
  const parsed = cedar.preparsePolicySet(id, { staticPolicies });
  if (parsed.type !== "success") throw new Error(JSON.stringify(parsed));

  const named = sets.flatMap((set, at) =>
    Object.entries(set).map(([kind, rules]) => [`${kind}${at}`, rules] as const),
  );
  const prefixes = words
    .slice(0, PREFIX_WORDS_MAX)
    .map((_, at) => words.slice(0, at + 1).join(" "));
  return {
    principal: RULES,
    action: RULES,
    resource: RULES,
    context: { command, prefixes },
    preparsedPolicySetId: id,
    entities:
      place === "entity" ? [{ uid: RULES, attrs: Object.fromEntries(named), parents: [] }] : [],
  };
}

function cedarVerdict(call: Prepared): string {
  const answer = cedar.statefulIsAuthorized(call);
  if (answer.type !== "success") throw new Error(JSON.stringify(answer));
  if (answer.response.decision === "allow") return "allow";
  return answer.response.diagnostics.reason.includes("policy0") ? "deny" : "ask";
}

function microseconds<T>(decide: (item: T) => string, items: T[], passes: number): number {
  const start = process.cpuUsage();
  for (let pass = 0; pass < passes; pass++) for (const item of items) decide(item);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / items.length / passes;
}

export function againstCedar(): void {
  const asBash = (rules: string[]): string[] => rules.map((rule) => `Bash(${rule})`);
  const chain = new Chain(
    levels.map(({ allow, ask, deny }) => ({
      allow: asBash(allow),
      ask: asBash(ask),
      deny: asBash(deny),
    })),
  );
  const check = (command: string): string =>
    chain.check("Bash", { command }, { worktree: "/home/dev/app" }).verdict;

  for (const place of ["entity", "policies"] as const) {
    const calls = lines.map((line) => {
      const call = prepare(line, place);
      if (check(line) !== cedarVerdict(call)) throw new Error(`the verdicts differ on: ${line}`);
      return call;
    });
    const round = (): [number, number] => [
      microseconds(check, lines, 30),
      microseconds(cedarVerdict, calls, 1),
    ];
    // The first rounds pay for compiling both modules.
    const rounds = Array.from({ length: ROUNDS + 2 }, round).slice(2);
    const [ours, theirs] = [rounds.map(([own]) => own), rounds.map(([, peer]) => peer)];
    console.log(
      `Chain.check ${median(ours).toFixed(2)} µs; Cedar ${cedar.getCedarVersion()} with sets in ` +
        `the ${place} ${median(theirs).toFixed(1)} µs; ratio ` +
        spread(rounds.map(([own, peer]) => peer / own)),
    );
  }
}
