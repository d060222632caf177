/** Writes the caller's objects for the module, within limits on size and nesting. */

import * as values from "./values.js";

/** The core's `INPUT_NESTING_MAX`. It is checked here too, since a cycle has no JSON to check. */
const NESTING_MAX = 64;
/** What a value takes in the module. It bounds an input that holds one array many times over. */
const VALUE_SIZE = 32;

/** The JSON of a plain object. Unlike `JSON.stringify`, it drops nothing but `undefined` fields. */
export function json(argument: string, value: unknown): string {
  const fields = values.plain(argument, value);
  return new JsonWriter(argument).object(fields, NESTING_MAX);
}

/**
 * A plain object as `src/wire.rs` reads it. Most hold only strings, and those need no JSON: each
 * key and each value follows a NUL.
 */
export function wire(argument: string, value: unknown): string {
  // The copy is read twice, and the caller's getters once.
  const fields = { ...values.plain(argument, value) };
  let flat = "";
  for (const key of Object.keys(fields)) {
    const field = fields[key];
    if (!isFlat(field) || !isFlat(key) || flat.length > values.SIZE_MAX) {
      return json(argument, fields);
    }
    flat += "\0" + key + "\0" + field;
  }
  return values.text(argument, flat);
}

function isFlat(value: unknown): value is string {
  return typeof value === "string" && value.length <= values.SIZE_MAX && !value.includes("\0");
}

class JsonWriter {
  readonly #argument: string;
  #sizeLeft = values.SIZE_MAX;

  constructor(argument: string) {
    this.#argument = argument;
  }

  object(fields: values.Fields, levels: number): string {
    const inner = this.#descend(levels);
    const entries = [];
    for (const key of Object.keys(fields)) {
      const field = fields[key];
      if (field === undefined) this.#count(VALUE_SIZE);
      else entries.push(`${this.#string(key)}:${this.#value(field, inner)}`);
    }
    return `{${entries.join()}}`;
  }

  #value(value: unknown, levels: number): string {
    this.#count(VALUE_SIZE);
    if (typeof value === "string") return this.#string(value);
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw values.badValue(this.#argument, "it holds a number that JSON cannot; give a string");
    }
    if (value === null || typeof value === "boolean" || typeof value === "number") {
      return String(value);
    }
    if (Array.isArray(value)) {
      const inner = this.#descend(levels);
      return `[${Array.from(value, (item) => this.#value(item, inner)).join()}]`;
    }
    if (values.isPlain(value)) return this.object(value, levels);
    throw values.wrongType(this.#argument, "made of JSON's types", value);
  }

  #string(value: string): string {
    this.#count(value.length);
    return JSON.stringify(values.text(this.#argument, value));
  }

  #descend(levels: number): number {
    if (levels > 0) return levels - 1;
    const why = `it holds itself, or nests past ${NESTING_MAX} levels; flatten it`;
    throw values.badValue(this.#argument, why);
  }

  #count(size: number): void {
    this.#sizeLeft -= size;
    if (this.#sizeLeft < 0) throw values.tooLarge(this.#argument);
  }
}
