/** What the tests of the rules and of teams share. */

import assert from "node:assert/strict";

import { type Request, type Run, Team } from "kedalio";

export const START = new Date("2027-01-04T08:00:00Z");
export const HERE = { worktree: "/srv/app" };

export function minutesLater(minutes: number): Date {
  return new Date(START.getTime() + minutes * 60_000);
}

/** A team whose lead may run `make`, with a child that may not, on a clock that the test sets. */
export function smallTeam() {
  const time = { now: START };
  const clock = () => time.now;
  const delegation = { allow: ["Bash(make:*)"], serious: ["Bash(deploy:*)"] };
  const team = new Team("Make the tests pass", { id: "t", delegation, clock, ...HERE });
  const child = team.lead.start("Fix the parser", { delegation: {} });
  return { team, lead: team.lead, child, time, clock };
}

export function ask(run: Run, command: string): Request {
  const { request } = run.call("Bash", { command });
  assert.ok(request, `${command} opens no request`);
  return request;
}

/** A value that the types would refuse, as JavaScript can pass it. */
export function wrong(value: unknown): never {
  return value as never;
}
