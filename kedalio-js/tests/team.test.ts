/** Tests of a team's runs, money, requests and inboxes. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { KedalioError, LimitError, RefusalError, Team } from "kedalio";

import { ask, minutesLater, smallTeam, START } from "./support.ts";

test("a team has the default budget or the named one", () => {
  const { lead, clock } = smallTeam();
  const deadline = minutesLater(24 * 60);
  assert.deepEqual(lead.budget, { cost: "10.00", depth: 3, concurrent: 4, agents: 20, deadline });
  const limits = { cost: "3.00", depth: 2, concurrent: 5, agents: 6 };
  for (const deadline of [minutesLater(120), "2h"]) {
    const { budget } = new Team("x", { ...limits, deadline, clock }).lead;
    assert.deepEqual(budget, { ...limits, deadline: minutesLater(120) });
  }
});

test("without a clock the time is real", () => {
  const before = new Date();
  const { startedAt } = new Team("x").lead;
  assert.ok(before <= startedAt && startedAt <= new Date());
});

test("money is exact and comes back", () => {
  const { team, child } = smallTeam();
  const id = child.hold("0.4");
  assert.deepEqual([child.held, child.available], ["0.40", "2.10"]);
  child.spend("0.000000001", { id, estimate: true });
  child.finish("Too hard", { outcome: "failed" });
  assert.deepEqual([team.spent, team.lead.available], ["0.000000001", "9.999999999"]);
  assert.deepEqual([child.state, child.summary, child.endedAt], ["failed", "Too hard", START]);
});

test("a limit says whose it is and changes nothing", () => {
  const { team, child } = smallTeam();
  const before = team.snapshot();
  const fields = { name: "LimitError", code: "cost", limit: "cost", run: child.id, left: "$2.50" };
  for (const expected of [fields, LimitError, RefusalError, KedalioError]) {
    assert.throws(() => child.hold("3"), expected);
  }
  assert.equal(team.snapshot(), before);
});

test("a repeat takes effect once", () => {
  const { team, lead } = smallTeam();
  assert.equal(lead.start("x", { key: "k" }), lead.start("x", { key: "k" }));
  lead.spend("1", { id: "m" });
  lead.spend("1.00", { id: "m" });
  assert.equal(team.spent, "1.00");
  assert.throws(() => lead.spend("2", { id: "m" }), { name: "ConflictError" });
});

test("a run that ran out is funded and resumed", () => {
  const { lead, child } = smallTeam();
  child.spend("2.50");
  assert.equal(child.isLive, false);
  child.resume({ cost: "1", by: lead });
  child.fund({ cost: "1", deadline: "48h" });
  assert.deepEqual([child.state, child.available, lead.budget.cost], ["working", "2.00", "11.00"]);
});

test("a silent holder loses the request with no command", () => {
  const { team, lead, child, time } = smallTeam();
  const request = ask(child, "make");
  assert.equal(team.pending[0], request);
  assert.equal(request.holder, lead);
  assert.deepEqual([team.tick(), request.due], [minutesLater(5), minutesLater(5)]);
  time.now = minutesLater(5);
  assert.throws(() => request.answer("allow", { by: lead }), { name: "ForbiddenError" });
  const [first, second] = request.trail;
  assert.equal(first?.holder, lead);
  assert.deepEqual([second?.holder, second?.cause, second?.at], ["owner", "timed_out", time.now]);
});

test("a team's own times to answer are kept", () => {
  const { time, clock } = smallTeam();
  const within = { answerWithin: "1m", ownerAnswerWithin: "2m" };
  const { lead } = new Team("x", { project: { allow: ["Bash"] }, ...within, clock });
  const request = ask(lead.start("y", { delegation: {} }), "make");
  time.now = minutesLater(1);
  assert.deepEqual([request.holder, request.due], ["owner", minutesLater(3)]);
});

test("time never runs backwards, and the deadline ends every run", () => {
  const { team, lead, child, time } = smallTeam();
  time.now = minutesLater(-60);
  assert.deepEqual(lead.start("x").startedAt, START);
  time.now = minutesLater(24 * 60);
  assert.deepEqual([team.state, child.state, team.tick()], ["expired", "expired", null]);
});

test("answers cover what they say", () => {
  const { lead, child } = smallTeam();
  ask(child, "make a").answer("session", { by: lead });
  const ruling = child.call("Bash", { command: "make a" });
  assert.deepEqual([ruling.allowed, ruling.reasons[0]?.kind], [true, "allowed_for_session"]);
  assert.equal(child.check("Bash", { command: "make a" }).verdict, "ask");

  const request = ask(child, "make [b]");
  request.passUp({ by: lead, note: "Yours" });
  request.answer("deny", { note: "Not now" });
  assert.deepEqual([request.state, request.note], ["denied", "Not now"]);
  assert.deepEqual([request.answeredBy, request.trail[1]?.note], ["owner", "Yours"]);
  assert.equal(child.call("Bash", { command: "make [b]" }).verdict, "deny");
});

test("a serious request takes a passkey", () => {
  const request = ask(smallTeam().child, "deploy");
  assert.throws(() => request.answer("allow"), { name: "ForbiddenError", code: "passkey" });
  request.answer("allow", { passkey: "laptop" });
  assert.deepEqual([request.serious, request.state], [true, "allowed"]);
});

test("govern replaces only what it names", () => {
  const { team, lead, child } = smallTeam();
  const request = ask(child, "make clean");
  team.govern({ owner: { deny: ["Bash(make clean)"] } });
  team.govern({ protected: ["main"] });
  assert.equal(request.state, "denied");
  assert.equal(lead.check("Bash", { command: "make clean" }).verdict, "deny");
  assert.equal(lead.call("Bash", { command: "git push" }, { branch: "main" }).verdict, "serious");
});

test("mail is read once", () => {
  const { lead, child } = smallTeam();
  child.send("Hurry", { by: lead });
  const [message] = child.read();
  assert.deepEqual([message?.kind, message?.body, child.read()], ["message", "Hurry", []]);
  assert.equal(message?.sender, lead);
  const request = ask(child, "make");
  assert.equal(lead.inbox[0]?.request, request);
});

test("a child inherits its place or gets its own", () => {
  const { lead, child } = smallTeam();
  assert.equal(child.worktree, "/srv/app");
  assert.equal(lead.start("x", { worktree: "/srv/other" }).worktree, "/srv/other");
  const guarded = lead.start("x", { protected: ["main"] });
  assert.equal(guarded.check("Bash", { command: "git push origin main" }).verdict, "serious");
  assert.equal(child.check("Read", { file_path: "x" }, { cwd: "/etc" }).verdict, "ask");
});

test("a run has no say above itself", () => {
  const { team, lead, child } = smallTeam();
  assert.throws(() => lead.stop("No", { by: child }), { name: "ForbiddenError" });
  team.stop("Enough");
  const ends = team.runs.map(({ state, summary }) => `${state}: ${String(summary)}`);
  assert.deepEqual(ends, ["stopped: Enough", "stopped: Enough"]);
});

test("each run and request is one object, which its id finds", () => {
  const { team, lead, child } = smallTeam();
  const input = { command: "make", timeout: 1.5, more: [null, true, { é: "😀\0" }] };
  const { request } = child.call("Bash", input);
  assert.equal(team.request("t-q1"), request);
  assert.equal(request?.run, team.run("t-2"));
  assert.equal(child.parent, lead);
  assert.deepEqual([team.id, request.tool, request.input, lead.parent], ["t", "Bash", input, null]);
  assert.throws(() => team.run("t-9"), { name: "NotFoundError" });
});

test("printing tells the state", () => {
  const { team, child } = smallTeam();
  const request = ask(child, "make");
  assert.equal(inspect(team), "<Team t: working, 2 run(s), $0.00 spent>");
  assert.equal(inspect(child), "<Run t-2: waiting, $2.50 available>");
  assert.equal(inspect(request), '<Request t-q1 for "Bash": pending, with t-1>');
});
