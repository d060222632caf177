/** `ServerRun`: an external run of a Kedalio server, for an adapter to work as. */

import * as errors from "./errors.js";
import { causes, checkedSecret, checkedUrl } from "./http.js";
import * as values from "./values.js";

export interface ServerRunOptions {
  /** The server's address, such as "http://127.0.0.1:7700". Beyond loopback it needs https. */
  readonly url: string;
  readonly id: string;
  /** The run's own token, from its start. */
  readonly token: string;
}

/** Longer than the longest wait that a server makes for a change. */
const TIMEOUT_MILLISECONDS = 90_000;
/** Together they outlast a server's restart. */
const RETRY_PAUSES_MILLISECONDS = [100, 400, 1_500, 4_000, 8_000, 16_000];
const TRANSIENT_STATUSES = [502, 503, 504];
const LIMIT_CODES = ["cost", "tokens", "cap", "deadline"];
const REFUSALS: Record<number, typeof errors.KedalioError> = {
  401: errors.ForbiddenError,
  403: errors.ForbiddenError,
  404: errors.NotFoundError,
  409: errors.ConflictError,
  413: errors.ArgumentError,
  422: errors.ArgumentError,
};

/** A run that a server keeps, with the engine `external`. Adapters take it as they take a `Run`. */
export class ServerRun {
  readonly #url: string;
  readonly #id: string;
  readonly #token: string;

  constructor(options: ServerRunOptions) {
    const { url, id, token } = values.options(options, ["url", "id", "token"]);
    this.#url = checkedUrl("url", url);
    this.#id = values.spelled("run", "id", id);
    this.#token = checkedSecret("token", token);
  }

  /** The server's address. */
  get url(): string {
    return this.#url;
  }

  /** The run's id. */
  get id(): string {
    return this.#id;
  }

  /** Its address and id, and never its token. */
  toJSON(): { url: string; id: string } {
    return { url: this.#url, id: this.#id };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `<ServerRun ${this.#id} at ${this.#url}>`;
  }

  /** @internal Makes a call of the API that is safe to repeat: a POST of `body`, or else a GET. */
  async send(path: string, body?: object, signal?: AbortSignal): Promise<unknown> {
    const request: RequestInit = {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      redirect: "manual",
    };
    for (let tries = 0; ; tries++) {
      const limits = [AbortSignal.timeout(TIMEOUT_MILLISECONDS), ...(signal ? [signal] : [])];
      const answer = await this.#try(path, { ...request, signal: AbortSignal.any(limits) });
      signal?.throwIfAborted();
      if (typeof answer !== "string") return this.#read(answer.status, answer.text);
      const pause = RETRY_PAUSES_MILLISECONDS[tries];
      if (pause === undefined) throw this.#fault(`does not answer: ${answer}`);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  /** The answer, or the cause of a failure that may pass. */
  async #try(
    path: string,
    request: RequestInit,
  ): Promise<{ status: number; text: string } | string> {
    try {
      const response = await fetch(`${this.#url}/api/v1${path}`, request);
      const { status } = response;
      const text = await response.text();
      return TRANSIENT_STATUSES.includes(status) ? `status ${status}` : { status, text };
    } catch (error) {
      return String(causes(error).at(-1));
    }
  }

  #read(status: number, text: string): unknown {
    const foreign = (): Error => this.#fault(`does not answer as Kedalio does: status ${status}`);
    let answer: unknown;
    try {
      answer = JSON.parse(text);
    } catch {
      throw foreign();
    }
    if (status === 200) return answer;
    const { code, detail } = values.isPlain(answer) ? answer : ({} as values.Fields);
    if (typeof code !== "string" || typeof detail !== "string") throw foreign();
    if (LIMIT_CODES.includes(code)) {
      throw new errors.LimitError(detail, { code, limit: code, run: this.#id, left: "too little" });
    }
    throw new (REFUSALS[status] ?? errors.ServerError)(detail, { code });
  }

  #fault(why: string): Error {
    return new errors.ServerError(`the server at ${this.#url} ${why}`, { code: "unreachable" });
  }
}
