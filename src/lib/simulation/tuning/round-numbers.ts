// Numbers that a person would write in a manifest.

const STEPS = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80];
const FINE_STEPS = [
  10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85,
  90,
];

function between(steps: number[], low: number, high: number): number[] {
  const found: number[] = [];
  for (let power = 1; power <= high; power *= 10)
    found.push(...steps.map((step) => (step * power) / 10));
  return found.filter((value) => Number.isInteger(value) && value >= low && value <= high);
}

/** 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20 and so on. */
export function roundCounts(low: number, high: number): number[] {
  return between(STEPS, low, high);
}

/** About a tenth apart, since a target's last tenth is a tenth of the bill. */
export function roundAmounts(low: number, high: number): number[] {
  return between(FINE_STEPS, low, high);
}

export function roundCountFrom(low: number): number {
  return roundCounts(low, 2 * low + 1)[0] ?? low;
}
