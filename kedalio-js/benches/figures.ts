/** Sums up a benchmark's rounds, and gets Rust's figures. */

import { execFileSync } from "node:child_process";

export const BINDINGS = new URL("../../kedalio-bindings/", import.meta.url);

export function inRust(example: string): unknown {
  const command = ["run", "--quiet", "--release", "--example", example];
  return JSON.parse(execFileSync("cargo", command, { cwd: BINDINGS, encoding: "utf8" }));
}

export function median(figures: number[]): number {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;
}

export function spread(ratios: number[]): string {
  const [least, most] = [Math.min(...ratios), Math.max(...ratios)];
  return `${median(ratios).toFixed(1)} (rounds: ${least.toFixed(1)} to ${most.toFixed(1)})`;
}
