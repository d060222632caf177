/** An embedded run and a server's run, behind one interface. */

import type { Call } from "../chain.js";
import type { Context } from "../context.js";
import { ConflictError, ForbiddenError } from "../errors.js";
import { guarded, type wasm } from "../native.js";
import type { Reason, RequestState, RunState, Verdict } from "../records.js";
import type { Request } from "../request.js";
import { Run } from "../run.js";
import { ServerRun } from "../server-run.js";
import * as values from "../values.js";
import type { Location } from "./location.js";

export type Eventually<T> = T | Promise<T>;

export interface RunRuling {
  readonly verdict: Verdict;
  readonly reasons: Reason[];
  readonly open: OpenRequest | null;
}

export interface RequestEnd {
  readonly state: RequestState;
  readonly note?: string | null;
}

/** The request that a call has opened. */
export interface OpenRequest {
  readonly id: string;
  readonly embedded: Request | null;
  /** Does what a yes from `onAsk` means. */
  allow(signal: AbortSignal): Eventually<void>;
  /** Gives it up, unless it has ended. The call may run only if this says "allowed". */
  close(): Eventually<RequestEnd>;
}

export interface AnyRun {
  readonly id: string;
  readonly isEmbedded: boolean;
  context(): Eventually<Context>;
  isLive(): Eventually<boolean>;
  /** The JSON of the rules that restrict its paths. */
  hiddenPaths(): Eventually<string>;
  call(call: Call, location: Location): Eventually<RunRuling>;
  /** Gives the JSON of an allowance. */
  holdCall(id: string, meter: wasm.Meter, call: wasm.ModelCall): Eventually<string>;
  spend(id: string, settlement: object): Eventually<void>;
}

const known = new WeakMap<object, AnyRun>();

/** The same object for each use of a run, so that its agents can share what they know of it. */
export function anyRun(
  run: unknown,
  expected = "a Run, such as team.lead, or a ServerRun",
): AnyRun {
  if (!(run instanceof Run || run instanceof ServerRun))
    throw values.wrongType("run", expected, run);
  const found = known.get(run) ?? (run instanceof Run ? embeddedRun(run) : serverRun(run));
  known.set(run, found);
  return found;
}

function embeddedRun(run: Run): AnyRun {
  const { driver, id } = run;
  return {
    id,
    isEmbedded: true,
    context: () => driver.query("context", id) as Context,
    isLive: () => run.isLive,
    hiddenPaths: () => JSON.stringify(driver.query("hidden_paths", id)),
    call({ tool, input }, location) {
      const { verdict, reasons, request } = run.call(tool, input, location);
      return { verdict, reasons, open: request && embeddedRequest(request) };
    },
    holdCall: (hold, meter, call) =>
      driver.use((team, now) => meter.hold(team, now, id, hold, call)),
    spend(hold, settlement) {
      driver.command("settle_call", { run: id, id: hold, ...settlement });
    },
  };
}

function embeddedRequest(request: Request): OpenRequest {
  const answer = (word: "allow" | "deny"): void => {
    try {
      if (request.state === "pending") request.answer(word);
    } catch (error) {
      // It has just lapsed, or it needs a passkey.
      if (!(error instanceof ConflictError || error instanceof ForbiddenError)) throw error;
    }
  };
  return {
    id: request.id,
    embedded: request,
    allow: () => answer("allow"),
    close() {
      answer("deny");
      return request;
    },
  };
}

function serverRun(run: ServerRun): AnyRun {
  const path = `/runs/${run.id}`;
  return {
    id: run.id,
    isEmbedded: false,
    context: async () => (await run.send(`${path}/context`)) as Context,
    async isLive() {
      const { state } = (await run.send(path)) as { state: RunState };
      return ["queued", "working", "waiting"].includes(state);
    },
    hiddenPaths: async () => JSON.stringify(await run.send(`${path}/hidden-paths`)),
    call: (call, location) => serverRuling(run, { ...call, context: location }),
    async holdCall(id, _meter, call) {
      const demand = guarded(() => call.demand());
      return JSON.stringify(await run.send(`${path}/model-calls`, { id, ...exact(demand) }));
    },
    async spend(id, settlement) {
      await run.send(`${path}/spend`, { id, ...settlement });
    },
  };
}

/** The core writes "no limit" as a number that JavaScript would round up, past its range. */
function exact(json: string): object {
  return JSON.parse(json, (_, value: unknown) =>
    typeof value === "number" ? Math.min(value, Number.MAX_SAFE_INTEGER) : value,
  ) as object;
}

async function serverRuling(run: ServerRun, call: object): Promise<RunRuling> {
  const sent = await run.send(`/runs/${run.id}/calls`, { id: crypto.randomUUID(), ...call });
  const { verdict, reasons, request } = sent as RunRuling & { request?: string | null };
  return { verdict, reasons, open: request ? serverRequest(run, request, call) : null };
}

/** A run's token cannot answer its own request. It can only wait for it, or stop waiting. */
function serverRequest(run: ServerRun, id: string, call: object): OpenRequest {
  let last: RequestEnd & { deferred?: boolean } = { state: "pending" };
  return {
    id,
    embedded: null,
    async allow(signal) {
      while (last.state === "pending") {
        last = (await run.send(`/requests/${id}?wait=60`, undefined, signal)) as RequestEnd;
      }
      if (last.state !== "allowed" || !last.deferred) return;
      // An earlier call gave that request up. Deciding again uses its one allow.
      const again = await serverRuling(run, call);
      await again.open?.close();
      last = { state: again.verdict === "allow" ? "allowed" : "denied" };
    },
    async close() {
      if (last.state !== "pending") return last;
      await run.send(`/requests/${id}/defer`, {});
      return last;
    },
  };
}
