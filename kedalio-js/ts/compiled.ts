/**
 * Keeps chains compiled in the module's memory, up to a limit.
 *
 * A finalizer alone would not do: none runs until a loop yields, and one that makes a chain for
 * each call would fill the memory first.
 */

import { guarded, wasm } from "./native.js";

/** In characters of rules. Compiled, they take some tens of times as many bytes. */
const KEPT_SIZE_MAX = 4 << 20;

/** What a level counts for. Even an empty one has its indexes. */
export function levelSize(json: string): number {
  return 256 + json.length;
}

const kept = new Set<CompiledChain>();
let keptSize = 0;

export class CompiledChain {
  readonly levels: string;
  readonly owner: string;
  readonly #size: number;
  #native: wasm.Chain | undefined;

  /** `levels` and `owner` are JSON. Throws if they do not load. */
  constructor(levels: string[], owner: string) {
    this.levels = `[${levels.join()}]`;
    this.owner = owner;
    this.#size = levels.reduce((size, level) => size + levelSize(level), levelSize(owner));
    guarded(() => this.native);
  }

  /** Use it at once, inside `guarded`: compiling another chain may free it. */
  get native(): wasm.Chain {
    return this.#native ?? this.#compile();
  }

  #compile(): wasm.Chain {
    const native = (this.#native = new wasm.Chain(this.levels, this.owner));
    keptSize += this.#size;
    for (const oldest of kept) {
      if (keptSize <= KEPT_SIZE_MAX) break;
      oldest.#free();
    }
    kept.add(this);
    return native;
  }

  #free(): void {
    const native = this.#native;
    this.#native = undefined;
    kept.delete(this);
    keptSize -= this.#size;
    try {
      native?.free();
    } catch {
      // A trap has left it borrowed. Its memory is lost, which is no fault of the present call.
    }
  }
}
