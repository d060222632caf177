/** Each feature of a team from Node, beside Rust. `team_features.rs` describes the work of both. */

import { Delegation, Team } from "kedalio";

import { inRust, median } from "./figures.ts";

const [ROUNDS, SIZES] = [21, [20, 200]];

function round(times: Map<string, number[]>, size: number): void {
  function each<T, U>(feature: string, items: readonly T[], step: (item: T) => U): U[] {
    const begun = performance.now();
    const results = items.map(step);
    const time = ((performance.now() - begun) * 1000) / items.length;
    times.set(feature, [...(times.get(feature) ?? []), time]);
    return results;
  }

  const rules = Array.from({ length: 5 * size }, (_, it) => `Bash(make part-${String(it)}:*)`);
  each("load rules", [rules], (allow) => new Delegation({ allow }));
  const team = new Team("Work", { cost: "1000", agents: size + 1, concurrent: size + 1 });
  const briefs = Array<string>(size).fill("Help");
  const runs = each("start a child", briefs, (brief) => team.lead.start(brief, { cost: "1" }));
  each("spend", runs, (run) => {
    run.spend("0.02");
  });
  each("ask", runs, (run) => run.call("Bash", { command: "deploy" }));
  each("answer", team.pending, (request) => {
    request.answer("allow");
  });
  each("send", runs, (run) => {
    run.send("Go on");
  });
  each("read a balance", runs, (run) => run.available);
  each("list the runs", [team], ({ runs }) => runs);
  const snapshots = each("snapshot", [team], (team) => team.snapshot());
  each("restore", snapshots, (snapshot) => Team.restore(snapshot));
  each("replay", [team.events().map((event) => event.line)], (log) => Team.replay(log));
  each("finish", runs, (run) => {
    run.finish();
  });
}

export function features(): void {
  const floor = inRust("team_features") as Record<string, number[]>;
  // The first rounds pay for compiling the module.
  for (let count = 0; count < ROUNDS; count++) round(new Map(), 50);
  for (const [index, size] of SIZES.entries()) {
    const times = new Map<string, number[]>();
    for (let count = 0; count < ROUNDS; count++) round(times, size);
    for (const [feature, figures] of times) {
      const [own, rust] = [median(figures), floor[feature]?.[index] ?? NaN];
      const costs = `${own.toFixed(1)} µs; Rust ${rust.toFixed(1)}`;
      console.log(`${String(size)} ${feature} ${costs}; ratio ${(own / rust).toFixed(1)}`);
    }
  }
}
