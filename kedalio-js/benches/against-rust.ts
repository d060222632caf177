/** A team's call and hold from Node, beside Rust's. `team_floor.rs` describes the work of both. */

import { readFileSync } from "node:fs";

import { type Permissions, type Run, Team } from "kedalio";

import { BINDINGS, inRust, median, spread } from "./figures.ts";

interface Workload extends Record<"worktree" | "command" | "hold", string> {
  lead: Permissions;
  child: Permissions;
  children: number;
}
type Costs = Record<"call_ns" | "hold_ns", number>;

const [ROUNDS, BATCHES, STEPS] = [9, 101, 200];
const work = JSON.parse(
  readFileSync(new URL("examples/team_floor.json", BINDINGS), "utf8"),
) as Workload;

function nanoseconds(step: (child: Run) => unknown): number {
  const batch = (): number => {
    const { lead } = new Team("Make the tests pass", {
      delegation: work.lead,
      worktree: work.worktree,
    });
    let child = lead;
    for (let count = 0; count < work.children; count++) {
      child = lead.start("Fix one", { delegation: work.child });
    }
    const begun = performance.now();
    for (let count = 0; count < STEPS; count++) step(child);
    return ((performance.now() - begun) * 1e6) / STEPS;
  };
  return median(Array.from({ length: BATCHES }, batch));
}

function call(child: Run): void {
  if (!child.call("Bash", { command: work.command }).allowed) throw new Error("it is not allowed");
}

function hold(child: Run): void {
  child.hold(work.hold);
}

export function againstRust(): void {
  const round = (): { rust: Costs; node: Costs } => ({
    rust: inRust("team_floor") as Costs,
    node: { call_ns: nanoseconds(call), hold_ns: nanoseconds(hold) },
  });
  // The first rounds pay for compiling the module.
  const rounds = Array.from({ length: ROUNDS + 2 }, round).slice(2);
  for (const name of ["call", "hold"] as const) {
    const key = `${name}_ns` as const;
    const cost = (side: "node" | "rust"): string =>
      (median(rounds.map((costs) => costs[side][key])) / 1000).toFixed(2);
    const ratios = rounds.map(({ node, rust }) => node[key] / rust[key]);
    console.log(`Run.${name} ${cost("node")} µs; Rust ${cost("rust")} µs; ratio ${spread(ratios)}`);
  }
}
