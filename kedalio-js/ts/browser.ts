/** The package's entry point outside Node. Importing it waits for the module to be fetched. */

import { started, wasm } from "./native.js";

export * from "./index.js";

const response = await fetch(new URL("../wasm/kedalio_bg.wasm", import.meta.url));
if (!response.ok) {
  throw new Error(`Kedalio cannot fetch ${response.url} (${response.status}); serve that file too`);
}
started(await wasm.default({ module_or_path: await response.arrayBuffer() }));
