/**
 * The proxy on loopback that stands between engines and their providers.
 *
 * The program has one, which does not keep it alive. Each agent has a token for it.
 */

import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

import { KedalioError } from "../../errors.js";
import { parsed, wasm } from "../../native.js";
import { CALL_PATH, COUNT_PATH, type MeteredProvider } from "./provider.js";

/** Anthropic's own limit. */
const REQUEST_BYTES_MAX = 32 << 20;

/** By the digest of its token. One is dropped, with its key, when its options are. */
const providers = new Map<string, WeakRef<MeteredProvider>>();
const dropped = new FinalizationRegistry<string>((name) => providers.delete(name));
let address: Promise<string> | undefined;

export async function serve(provider: MeteredProvider): Promise<{ url: string; token: string }> {
  const token = randomBytes(32).toString("hex");
  providers.set(digest(token), new WeakRef(provider));
  dropped.register(provider, digest(token));
  address ??= listen().catch((error: unknown) => {
    address = undefined;
    throw error;
  });
  return { url: await address, token };
}

function digest(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

async function listen(): Promise<string> {
  const server = createServer((request, response) => {
    answer(request, response).catch((error: unknown) => refuse(response, error));
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.unref().address() as AddressInfo).port}`;
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const provider = providers.get(digest(String(request.headers["x-api-key"])))?.deref();
  const [path, query] = (request.url ?? "").split("?");
  if (provider === undefined) return void response.writeHead(401).end();
  if (request.method !== "POST" || (path !== CALL_PATH && path !== COUNT_PATH)) {
    return void response.writeHead(404).end();
  }
  const left = new AbortController();
  response.on("close", () => left.abort());
  const [chunks, { headers }] = [[] as Buffer[], request];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= REQUEST_BYTES_MAX) chunks.push(chunk);
  }
  if (size > REQUEST_BYTES_MAX) {
    const why = `the request is past the limit of ${REQUEST_BYTES_MAX >> 20} MiB`;
    throw new KedalioError(why, { code: "too_large" });
  }
  const head = { headers, isBeta: query === "beta=true", signal: left.signal };
  await provider.answer(path, head, Buffer.concat(chunks), response);
}

function refuse(response: ServerResponse, error: unknown): void {
  if (response.headersSent || response.destroyed) return void response.destroy();
  // The provider cannot be reached, and the engine tries again.
  if (!(error instanceof KedalioError)) return void response.writeHead(502).end();
  const refusal = "body" in error ? error : parsed(() => wasm.Meter.refusal(error.message));
  const { status, body } = refusal as { status: number; body: string };
  response.writeHead(status, { "content-type": "application/json" }).end(body);
}
