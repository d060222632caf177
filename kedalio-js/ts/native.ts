/** The WebAssembly module, and the one way into it. */

import * as wasm from "../wasm/kedalio.js";
import { errorClasses, InternalError, type KedalioError } from "./errors.js";

export { wasm };

interface Thrown {
  name: keyof typeof errorClasses;
  message: string;
  fields: { code: string; argument?: string };
}

let resetStack: (() => void) | undefined;

/** An entry point starts the module, and gives its exports here before anything else is used. */
export function started(exports: object): void {
  const pointer = (exports as { __stack_pointer: { value: number } }).__stack_pointer;
  const top = pointer.value;
  resetStack = () => {
    pointer.value = top;
  };
}

/**
 * Runs `work`, which uses the module, and throws only Kedalio's own errors. Check and convert all
 * arguments first: `work` must run no code of the caller's, not even a getter.
 */
export function guarded<T>(work: () => T): T {
  try {
    return work();
  } catch (caught) {
    throw typeof caught === "string" ? refusal(JSON.parse(caught) as Thrown) : afterTrap(caught);
  }
}

/** `guarded`, for work that gives JSON. */
export function parsed(work: () => string): unknown {
  return JSON.parse(guarded(work));
}

function refusal({ name, message, fields }: Thrown): KedalioError {
  const { argument } = fields;
  if (argument?.includes("_")) {
    fields.argument = argument.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    return new errorClasses[name](message.replace(argument, fields.argument), fields);
  }
  return new errorClasses[name](message, fields);
}

function afterTrap(cause: unknown): InternalError {
  // A trap skips the code that gives the stack back. It also leaves a team that it interrupts
  // borrowed for good, so that no half-changed team is ever used.
  resetStack?.();
  const why = (resetStack && wasm.takePanic()) ?? String(cause);
  const message = `Kedalio has a bug, or is out of memory or stack: ${why}`;
  return new InternalError(message, { code: "internal", cause });
}
