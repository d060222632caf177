/** The package's entry point in Node, which is ready as soon as it is imported. */

import { readFileSync } from "node:fs";

import { load } from "./native.js";
import { readFilesWith } from "./settings.js";

export * from "./index.js";

load(new WebAssembly.Module(readFileSync(new URL("../wasm/kedalio_bg.wasm", import.meta.url))));
readFilesWith(readFileSync);
