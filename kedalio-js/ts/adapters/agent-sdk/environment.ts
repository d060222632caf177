/** Takes the provider's address and key out of the engine's environment, and puts the proxy's in. */

import { checkedSecret, checkedUrl } from "../../http.js";
import * as values from "../../values.js";

export type Environment = Record<string, string | undefined>;

export interface Upstream {
  readonly url: string;
  /** The headers that carry its key. */
  readonly credential: Record<string, string>;
}

/** Each would send model calls round the proxy. */
const ROUTES = /^(CLAUDE_CODE_USE_(?!POWERSHELL_|COWORK_|NATIVE_)|ANTHROPIC_UNIX_SOCKET$)/;
/** Other addresses and credentials, among them those that later engines will add. */
const DROPPED = /^(ANTHROPIC_|CLAUDE_CODE_.*(OAUTH|API_KEY|HOST_AUTH))/;
const KEPT = /^ANTHROPIC_(.*MODEL.*|BETAS|CUSTOM_HEADERS|LOG)$/;

export function upstreamOf(env: Environment): Upstream {
  const isOn = (name: string): boolean => !/^(|0|false|no|off)$/i.test(env[name] ?? "");
  const route = Object.keys(env).find((name) => ROUTES.test(name) && isOn(name));
  if (route !== undefined) {
    throw values.badValue(`env.${route}`, "it would send model calls round the budget; unset it");
  }
  const { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_BASE_URL: url } = env;
  if (!key && !token) {
    const why =
      "a hard budget needs ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN; a login will not do";
    throw values.badValue("env", why);
  }
  return {
    url: url ? checkedUrl("env.ANTHROPIC_BASE_URL", url) : "https://api.anthropic.com",
    credential: {
      ...(key && { "x-api-key": checkedSecret("env.ANTHROPIC_API_KEY", key) }),
      ...(token && { authorization: `Bearer ${checkedSecret("env.ANTHROPIC_AUTH_TOKEN", token)}` }),
    },
  };
}

export function throughProxy(env: Environment, url: string, token: string): Environment {
  const kept = Object.entries(env).filter(([name]) => KEPT.test(name) || !DROPPED.test(name));
  const direct = env.no_proxy ?? env.NO_PROXY;
  const noProxy = direct === "*" ? direct : [direct, "127.0.0.1"].filter(Boolean).join();
  return {
    ...Object.fromEntries(kept),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: token,
    // The engine then takes no address or key from its own files.
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1",
    NO_PROXY: noProxy,
    no_proxy: noProxy,
  };
}
