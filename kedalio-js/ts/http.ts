/** Checks what goes into a request that carries a secret. */

import * as values from "./values.js";

/** An address with no slash at its end. No error quotes it, since it could hold a password. */
export function checkedUrl(argument: string, value: unknown): string {
  const text = values.text(argument, value);
  const url = URL.canParse(text) && !/[@?#]/.test(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    const why = "it must be an http or https address, with no user, query or fragment";
    throw values.badValue(argument, why);
  }
  if (url.protocol === "http:" && !/^(localhost|\[::1\]|127(\.\d+){3})$/.test(url.hostname)) {
    throw values.badValue(argument, "a secret goes beyond loopback only over https");
  }
  return url.href.replace(/\/+$/, "");
}

/** A secret that a header can hold. `fetch` would quote any other in its error. */
export function checkedSecret(argument: string, value: unknown): string {
  const secret = values.text(argument, value);
  if (!/^[!-~]+$/.test(secret)) {
    throw values.badValue(argument, "it is empty, or holds a space or a character beyond ASCII");
  }
  return secret;
}

/** An error, and those that caused it. */
export function causes(error: unknown): Error[] {
  const found: Error[] = [];
  for (let cause = error; cause instanceof Error && !found.includes(cause); cause = cause.cause) {
    found.push(cause);
  }
  return found;
}

const NOT_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** Whether `fetch` failed before any of its request had left. */
export function neverConnected(error: unknown): boolean {
  return causes(error).some(
    (cause) => "code" in cause && NOT_CONNECTED.includes(String(cause.code)),
  );
}
