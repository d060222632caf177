/** The package's benchmarks, which `scripts/bench-js` runs. */

import { againstCedar } from "./against-cedar.ts";
import { againstRust } from "./against-rust.ts";
import { features } from "./features.ts";

console.log(`Node ${process.version}`);
againstRust();
againstCedar();
features();
