/** Reads settings files, where there are files to read. */

import { guarded, wasm } from "./native.js";
import * as values from "./values.js";

let readFile: (path: string) => Uint8Array = () => {
  throw new Error("only Node has files");
};

export function readFilesWith(read: typeof readFile): void {
  readFile = read;
}

export function readSettings(path: string): string {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFile(path));
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    return guarded(() => wasm.unreadable(path, why));
  }
  return values.text("path", text);
}
