/** Checks arguments. Every error names its argument. */

import { ArgumentError, ArgumentTypeError } from "./errors.js";
import { guarded, wasm } from "./native.js";

/** Dollars as a decimal string, such as "10.50". A number is refused, since it is not exact. */
export type Money = string;
/** From one second to 30 days, such as "90s" or "1h30m". */
export type Duration = string;
/** A `Date`, or milliseconds since 1970. */
export type Instant = Date | number;

export type Fields = Record<string, unknown>;

export const SIZE_MAX = 16 << 20;
const INSTANT_MIN = Date.parse("0002-01-01T00:00:00Z");
const INSTANT_MAX = Date.parse("9999-01-01T00:00:00Z");

export function wrongType(argument: string, expected: string, value: unknown): ArgumentTypeError {
  const message = `\`${argument}\` must be ${expected}, not ${typeName(value)}`;
  return new ArgumentTypeError(message, { code: "invalid", argument });
}

export function badValue(argument: string, why: string): ArgumentError {
  return new ArgumentError(`\`${argument}\`: ${why}`, { code: "invalid", argument });
}

export function tooLarge(argument: string, max = SIZE_MAX): ArgumentError {
  return badValue(argument, `it is past ${max >> 20} MiB; shorten it`);
}

export function unknownOption(key: string, known: readonly string[]): ArgumentTypeError {
  const message = `\`${key}\` is not an option; use ${known.join(", ")}`;
  return new ArgumentTypeError(message, { code: "invalid", argument: key });
}

function typeName(value: unknown): string {
  if (value === null) return "null";
  if (typeof value !== "object" || isPlain(value)) return typeof value;
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return tag === "Object" ? "an instance of a class" : tag;
}

/** A class could keep a field, such as `deny`, where listing its keys would miss it. */
export function isPlain(value: unknown): value is Fields {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype || prototype === null) return true;
  // Another realm, such as a test runner's, has an `Object.prototype` of its own.
  return Object.getPrototypeOf(prototype) === null && Object.hasOwn(prototype, "isPrototypeOf");
}

export function plain(argument: string, value: unknown): Fields {
  if (!isPlain(value)) throw wrongType(argument, "a plain object", value);
  return value;
}

/** A copy of an options object, so that each getter runs once. A misspelt key is refused. */
export function options<Key extends string>(
  value: unknown,
  known: readonly Key[],
  argument = "options",
): Partial<Record<Key, unknown>> {
  const copy: Partial<Record<Key, unknown>> = {};
  if (value === undefined) return copy;
  const given = plain(argument, value);
  for (const key of Object.keys(given) as Key[]) {
    if (!known.includes(key)) throw unknownOption(key, known);
    copy[key] = given[key];
  }
  return copy;
}

/** Reads a value that may be left out. */
export function optional<T>(
  argument: string,
  value: unknown,
  read: (argument: string, value: unknown) => T,
): T | undefined {
  return value === undefined || value === null ? undefined : read(argument, value);
}

export function text(argument: string, value: unknown, max = SIZE_MAX): string {
  if (typeof value !== "string") throw wrongType(argument, "a string", value);
  if (value.length > max) throw tooLarge(argument, max);
  if (!value.isWellFormed()) {
    throw badValue(argument, "it holds a lone surrogate; give valid Unicode");
  }
  return value;
}

/** Reads each item of an iterable. A string iterates too, but is always a mistake. */
export function list<T>(
  argument: string,
  value: unknown,
  read: (argument: string, item: unknown) => T,
): T[] {
  const isIterable =
    typeof value === "object" &&
    typeof (value as Partial<Iterable<unknown>> | null)?.[Symbol.iterator] === "function";
  if (!isIterable) throw wrongType(argument, "an array", value);
  return Array.from(value as Iterable<unknown>, (item, at) => read(`${argument}[${at}]`, item));
}

export function texts(argument: string, value: unknown): string[] {
  let size = 0;
  return list(argument, value, (name, item) => {
    const checked = text(name, item);
    size += checked.length + 1;
    if (size > SIZE_MAX) throw tooLarge(argument);
    return checked;
  });
}

export function choice<T extends string>(argument: string, value: unknown, of: readonly T[]): T {
  const word = text(argument, value) as T;
  if (!of.includes(word)) throw badValue(argument, `it must be one of ${of.join(", ")}`);
  return word;
}

export function flag(argument: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw wrongType(argument, "a boolean", value);
  return value;
}

export function count(argument: string, value: unknown): number {
  if (typeof value !== "number") throw wrongType(argument, "a number", value);
  if (value >>> 0 !== value)
    throw badValue(argument, "it is negative, a fraction or far too large");
  return value;
}

/** The core's own spelling of an amount, a duration or an id. */
export function spelled(kind: string, argument: string, value: unknown): string {
  const word = text(argument, value);
  return guarded(() => wasm.spelled(kind, argument, word));
}

/** The text of an amount, which the core has yet to read. */
export function moneyText(argument: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(argument, 'a string such as "10.50"', value);
  return text(argument, value);
}

export function money(argument: string, value: unknown): Money {
  return spelled("amount", argument, moneyText(argument, value));
}

export function duration(argument: string, value: unknown): Duration {
  if (typeof value !== "string") throw wrongType(argument, 'a string such as "5m"', value);
  return spelled("duration", argument, value);
}

/** The time of a real `Date` of any realm, whatever methods it has been given. */
export function dateTime(value: unknown): number | undefined {
  if (typeof value !== "object") return undefined;
  try {
    return Date.prototype.getTime.call(value);
  } catch {
    return undefined;
  }
}

/** Whole milliseconds since 1970. */
export function instant(argument: string, value: unknown): number {
  const time = typeof value === "number" ? value : dateTime(value);
  if (time === undefined) throw wrongType(argument, "a Date or a number of milliseconds", value);
  if (!(time >= INSTANT_MIN && time < INSTANT_MAX)) {
    throw badValue(argument, "the date is invalid, or outside the years 2 to 9998");
  }
  return Math.floor(time);
}

export function optionalDate(time: string | number | null | undefined): Date | null {
  return time === null || time === undefined ? null : new Date(time);
}
