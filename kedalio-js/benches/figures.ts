/** Sums up a benchmark's rounds. */

export function median(figures: number[]): number {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;
}

export function spread(ratios: number[]): string {
  const [least, most] = [Math.min(...ratios), Math.max(...ratios)];
  return `${median(ratios).toFixed(1)} (rounds: ${least.toFixed(1)} to ${most.toFixed(1)})`;
}
