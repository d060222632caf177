/** A provider on loopback that makes given tool calls, writes up to each limit, and keeps a bill. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";

import { type Reply, type ToolCall, WIRES } from "./wires.ts";

export const KEY = "dummy-key";

/** List prices, in billionths of a dollar for a token. */
const USUAL_RATES = { input: 2_000, cached: 100, output: 10_000 };
const OLDER_RATES = { input: 2_000, cached: 500, output: 8_000 };

export interface Body {
  model: string;
  stream?: boolean;
  max_tokens?: number;
  max_output_tokens?: number;
  max_completion_tokens?: number;
  [field: string]: unknown;
}

export function bash(command: string): ToolCall {
  return ["Bash", { command }];
}

export class Provider {
  url = "";
  /** Each agent makes these, one a step, and then stops. */
  calls: ToolCall[] = [];
  /** Those of an agent whose prompt holds "[helper]". */
  helperCalls: ToolCall[] = [];
  /** What goes wrong with the next responses: a status, a cut stream, or one that stalls. */
  faults: (number | "cut" | "stall")[] = [];
  /** Whether each reply starts with encrypted thinking. */
  thinks = false;
  readonly requests: Body[] = [];
  readonly paths: string[] = [];
  /** In billionths of a dollar. */
  bill = 0;
  readonly #server = createServer((request, response) => void this.#answer(request, response));

  static async start(t: TestContext): Promise<Provider> {
    const provider = new Provider();
    const server = provider.#server;
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => provider.close());
    provider.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return provider;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** The whole of the latest request. */
  get heard(): string {
    return JSON.stringify(this.requests.at(-1));
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = "", written] = [request.url?.split("?")[0], await text(request)];
    const json = (status: number, body: object) =>
      void response
        .writeHead(status, { "content-type": "application/json", "retry-after-ms": "1" })
        .end(JSON.stringify(body));
    const error = (type: string, message: string) => ({ type: "error", error: { type, message } });
    this.paths.push(path);
    const key = String(request.headers["x-api-key"] ?? request.headers.authorization?.slice(7));
    if (key !== KEY) {
      json(401, error("authentication_error", `${key} is no key`));
      return;
    }
    const tokens = Math.ceil(written.length / 4);
    if (path === "/v1/messages/count_tokens") {
      json(200, { input_tokens: tokens });
      return;
    }
    const wire = WIRES[path];
    if (!wire) {
      json(404, error("not_found_error", "No such path"));
      return;
    }

    const body = JSON.parse(written) as Body;
    const fault = this.faults.shift();
    this.requests.push(body);
    if (typeof fault === "number") {
      json(fault, error("overloaded_error", "Overloaded"));
      return;
    }
    const turns = (body.messages ?? body.input) as { role?: string; type?: string }[];
    const made = turns.filter(
      (it) => it.role === "assistant" || it.type === "function_call",
    ).length;
    const calls = JSON.stringify(turns[0]).includes("[helper]") ? this.helperCalls : this.calls;
    const cached = made > 0 ? Math.floor(tokens / 2) : 0;
    const reply: Reply = {
      id: String(this.requests.length),
      model: body.model,
      call: calls[made],
      seal: this.thinks ? `sealed-${this.requests.length}` : undefined,
      input: tokens - cached,
      cached,
      output: body.max_tokens ?? body.max_output_tokens ?? body.max_completion_tokens ?? 128_000,
    };
    const rates = body.model === "gpt-4.1" ? OLDER_RATES : USUAL_RATES;
    this.bill += reply.input * rates.input + cached * rates.cached + reply.output * rates.output;
    if (!body.stream) {
      json(200, wire.whole(reply));
      return;
    }

    const events = wire.events(reply).map((event) => {
      const name = "type" in event ? `event: ${String(event.type)}\n` : "";
      return `${name}data: ${JSON.stringify(event)}\n\n`;
    });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write((fault ? events.slice(0, 3) : events).join(""));
    if (fault !== "stall") response.end();
  }
}
