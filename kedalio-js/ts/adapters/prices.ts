/** The prices that replace the built-in ones. */

import * as values from "../values.js";
import type { Money } from "../values.js";

/** Dollars for a million tokens. One that is left out gets a cautious default. */
export interface Rates {
  readonly input: Money;
  readonly output: Money;
  readonly cacheRead?: Money | undefined;
  readonly cacheWrite?: Money | undefined;
  readonly cacheWrite1h?: Money | undefined;
}

/** What a model costs, under the name that is sent to its provider. */
export interface Price {
  readonly model: string;
  readonly rates: Rates;
  /** The rates of a call with more than `above` tokens of input. */
  readonly longContext?: { readonly above: number; readonly rates: Rates } | undefined;
  /** The fee for one web search by the provider. */
  readonly search?: Money | undefined;
  /** The most tokens that the model reads at once. */
  readonly contextWindow?: number | undefined;
}

type Read = (argument: string, value: unknown) => unknown;

/** Reads an object into the core's spelling of its keys. */
function group(fields: Record<string, Read>): Read {
  return (argument, value) => {
    const given = values.options(value, Object.keys(fields), argument);
    const entries = Object.entries(fields).map(([key, read]) => [
      key.replace(/[A-Z1]/g, (start) => `_${start.toLowerCase()}`),
      values.optional(`${argument}.${key}`, given[key], read),
    ]);
    return Object.fromEntries(entries) as unknown;
  };
}

const { count, money, text } = values;
const rates = group({
  input: money,
  output: money,
  cacheRead: money,
  cacheWrite: money,
  cacheWrite1h: money,
});
const longContext = group({ above: count, rates });
const price = group({ model: text, rates, longContext, search: money, contextWindow: count });

/** @internal */
export function pricesJson(prices: unknown): string {
  return JSON.stringify(values.list("prices", prices ?? [], price));
}
