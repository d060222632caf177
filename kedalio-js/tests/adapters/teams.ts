/** A team to test an adapter on, embedded or on a real server, seen from its owner's side. */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";

import { type Run, ServerRun, Team } from "kedalio";

export const ROOT = join(import.meta.dirname, "../../..");
export const RULES = {
  allow: ["Bash(touch:*)", "Bash(git push:*)", "Edit(*.txt)"],
  serious: ["Bash(mkdir serious)"],
  deny: ["Bash(touch denied)", "Read(secret)"],
};

export interface TestTeam {
  readonly lead: Run | ServerRun;
  /** One that may only read. */
  startChild(cost: string): Promise<Run | ServerRun>;
  /** In billionths of a dollar. */
  ledger(): Promise<{ spent: number; held: number }>;
  /** The requests that a call waits for. */
  waiting(): Promise<{ id: string; command: unknown; holder: string }[]>;
  passUp(request: string): Promise<unknown>;
  answer(request: string, answer: "allow" | "deny"): Promise<unknown>;
  stop(): Promise<unknown>;
}

export type NewTeam = (worktree: string, cost?: string) => Promise<TestTeam>;

export function billionths(dollars: string): number {
  return Math.round(Number(dollars) * 1e9);
}

export function scratch(t: Pick<TestContext, "after">): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "kedalio-")));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder).sort();
}

export async function eventually<T>(look: () => Promise<T | undefined | false>): Promise<T> {
  for (const giveUp = Date.now() + 60_000; Date.now() < giveUp;) {
    const found = await look();
    if (found) return found;
    await setTimeout(20);
  }
  assert.fail(`it never happened: ${String(look)}`);
}

export const embeddedTeam: NewTeam = (worktree, cost = "10") => {
  const team = new Team("Lead", { delegation: RULES, worktree, protected: ["main"], cost });
  const { lead } = team;
  const later = <T>(work: () => T) => Promise.resolve().then(work);
  return later(() => ({
    lead,
    startChild: (cost) => later(() => lead.start("Work", { delegation: {}, cost })),
    ledger: () => later(() => ({ spent: billionths(lead.spent), held: billionths(lead.held) })),
    waiting: () =>
      later(() =>
        team.pending.map(({ id, input, holder }) => ({
          id,
          command: input.command,
          holder: holder === "owner" ? holder : holder.id,
        })),
      ),
    passUp: (id) => later(() => team.request(id).passUp({ by: lead })),
    answer: (id, answer) => later(() => team.request(id).answer(answer, { note: "I said so." })),
    stop: () => later(() => team.stop()),
  }));
};

export function program(): string {
  if (process.env.KEDALIO_PROGRAM) return process.env.KEDALIO_PROGRAM;
  // The same features as the workspace's tests, so that their build is reused.
  const build = "build --locked --workspace --bins --examples --message-format=json".split(" ");
  const lines = execFileSync("cargo", build, { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28 });
  const found = /"executable":("[^"]*\/kedalio")/.exec(lines);
  assert.ok(found?.[1]);
  return JSON.parse(found[1]) as string;
}

interface ServerTeam extends TestTeam {
  /** The lead, as it is reached at another address. */
  leadAt(url: string): ServerRun;
}

interface Started {
  id: string;
  token: string;
}

interface Pending {
  id: string;
  call: { input: { command?: string } };
  holder: string;
  deferred?: boolean;
}

/** Starts a server for the tests of one file. */
export async function startServer() {
  const [kedalio, home] = [program(), mkdtempSync(join(tmpdir(), "kedalio-"))];
  const env = { HOME: home, KEDALIO_DATA: join(home, "data") };
  const serve = ["serve", "--no-host", "--listen", "127.0.0.1:0"];
  const server = spawn(kedalio, serve, { env, stdio: ["ignore", "pipe", "ignore"] });
  after(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(home, { recursive: true });
  });
  const url = /http:\/\/\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "";
  const owner = execFileSync(kedalio, ["token", "create"], { env, encoding: "utf8" }).trim();

  async function send<T>(path: string, body?: object, token = owner): Promise<T> {
    const response = await fetch(`${url}/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
    const answer = await response.text();
    assert.ok(response.ok, answer);
    return JSON.parse(answer) as T;
  }

  async function serverTeam(worktree: string, cost = "10"): Promise<ServerTeam> {
    const context = { worktree, protected: ["main"] };
    const spec = { brief: "Lead", delegation: RULES, budget: { cost }, context };
    const { lead } = await send<{ lead: Started }>("/teams", { ...spec, engine: "external" });
    const view = () => send<Record<"team" | "spent" | "held", string>>(`/runs/${lead.id}`);
    const { team } = await view();
    const leadAt = (url: string) => new ServerRun({ url, id: lead.id, token: lead.token });
    return {
      lead: leadAt(url),
      leadAt,
      async startChild(cost) {
        const child = { brief: "Work", delegation: {}, budget: { cost } };
        const { id, token } = await send<Started>(`/runs/${lead.id}/children`, child, lead.token);
        return new ServerRun({ url, id, token });
      },
      async ledger() {
        const { spent, held } = await view();
        return { spent: billionths(spent), held: billionths(held) };
      },
      async waiting() {
        const { items } = await send<{ items: Pending[] }>(`/requests?state=pending&team=${team}`);
        const awaited = items.filter((request) => !request.deferred);
        return awaited.map(({ id, call, holder }) => ({ id, command: call.input.command, holder }));
      },
      passUp: (id) => send(`/requests/${id}/pass`, {}, lead.token),
      answer: (id, answer) => send(`/requests/${id}/answer`, { answer, note: "I said so." }),
      stop: () => send(`/runs/${lead.id}/stop`, {}),
    };
  }
  return { url, serverTeam };
}
