/** A number that is known only to lie between two others, both included. */
export interface Bounds {
  least: number;
  most: number;
}

/** The same for a time. */
export interface Span {
  earliest: number;
  latest: number;
}

export function exactly(value: number): Bounds {
  return { least: value, most: value };
}

export function isExact({ least, most }: Bounds): boolean {
  return least === most;
}

export function isWithin(value: number, { least, most }: Bounds): boolean {
  return value >= least && value <= most;
}

export function nearestWithin(value: number, { least, most }: Bounds): number {
  return Math.max(least, Math.min(most, value));
}

/** The value nearest `from` at which `holds` is true, given that on the way to `to` it turns true once. */
export function firstWhere(
  from: bigint,
  to: bigint,
  holds: (value: bigint) => boolean,
): bigint | undefined {
  if (holds(from)) return from;
  if (!holds(to)) return undefined;
  let [no, yes] = [from, to];
  while (no - yes > 1n || yes - no > 1n) {
    const middle = (no + yes) / 2n;
    if (holds(middle)) yes = middle;
    else no = middle;
  }
  return yes;
}

export function firstCountWhere(
  from: number,
  to: number,
  holds: (count: number) => boolean,
): number | undefined {
  const found = firstWhere(BigInt(from), BigInt(to), (count) => holds(Number(count)));
  return found === undefined ? undefined : Number(found);
}
