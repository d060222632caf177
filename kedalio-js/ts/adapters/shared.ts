/** What every adapter exports beside its own `governed`. */

// An adapter may be the only import, and needs the module loaded.
import "../node.js";

export type { AdapterOptions } from "./judge.js";
export type { AsTool } from "./mapping.js";
export type { Price, Rates } from "./prices.js";
export { type OnAsk, type Question, waitForAnswer } from "./questions.js";
