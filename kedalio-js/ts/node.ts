/** The package's entry point in Node, which is ready as soon as it is imported. */

import { readFileSync } from "node:fs";

import { started, wasm } from "./native.js";
import { readFilesWith } from "./settings.js";

export * from "./index.js";

const module = readFileSync(new URL("../wasm/kedalio_bg.wasm", import.meta.url));
started(wasm.initSync({ module }));
readFilesWith(readFileSync);
