const QUANTITY =
  /^([+-]?)(\d{0,40})(?:\.(\d{0,40}))?(?:[eE]([+-]?\d{1,2})|([KMGTPE]i|[numkMGTPE]))?$/;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** The quantity in units of 10^-digits, rounded away from zero as Kubernetes does. */
function scaled(text: string, digits: number): bigint | undefined {
  const [, sign, whole = '', fraction = '', exponent, suffix = ''] = QUANTITY.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  const binary = suffix.endsWith('i');
  const magnitude =
    BigInt(whole + fraction) * (binary ? 1024n ** BigInt(BINARY_SUFFIXES.indexOf(suffix)) : 1n);
  const suffixPower = binary ? 0 : 3 * (DECIMAL_SUFFIXES.indexOf(suffix) - 3);
  const power = digits - fraction.length + suffixPower + Number(exponent ?? 0);
  const value =
    power >= 0 ? magnitude * 10n ** BigInt(power) : divideUp(magnitude, 10n ** BigInt(-power));
  return sign === '-' ? -value : value;
}

export function isQuantity(text: string): boolean {
  return QUANTITY.test(text) && /^[+-]?\.?\d/.test(text);
}

/** A quantity in exact milli-units, the unit of all the controller's sums. */
export function toMilli(text: string): bigint {
  // Most quantities in a fleet are whole millicores, which need no arithmetic.
  if (/^\d{1,15}m$/.test(text)) return BigInt(parseInt(text));
  const value = scaled(text, 3);
  if (value === undefined) throw new RangeError(`"${text}" is not a quantity`);
  return value;
}

/** The float the controller gets from a tolerance: 50m is 50 x 0.001, not the nearest to 0.05. */
export function toApproximateFloat(text: string): number {
  let mantissa = scaled(text, 9) ?? 0n;
  let power = -9;
  while (power < 0 && mantissa % 1000n === 0n) {
    mantissa /= 1000n;
    power += 3;
  }
  return Number(mantissa) * (1 / 10 ** -power);
}

export function divideUp(dividend: bigint, divisor: bigint): bigint {
  return (dividend + divisor - 1n) / divisor;
}

export function sum(values: Iterable<bigint>): bigint {
  let total = 0n;
  for (const value of values) total += value;
  return total;
}

export type Unit = 'cpu' | 'bytes' | 'plain' | 'percent';
export type Rounding = 'nearest' | 'up' | 'down';

export function unitOfResource(resource: string): Unit {
  if (resource === 'cpu') return 'cpu';
  return /memory|storage|hugepages/.test(resource) ? 'bytes' : 'plain';
}

function decimal(value: bigint, per: bigint, places: number, rounding: Rounding): string {
  const shifted = value * 10n ** BigInt(places);
  const carry = { nearest: per / 2n, up: per - 1n, down: 0n }[rounding];
  const digits = ((shifted + carry) / per).toString().padStart(places + 1, '0');
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, '');
}

/**
 * For people: 163.6Mi and 1.33. `value` is in milli-units, or whole percent. A threshold is rounded
 * toward the side on which it holds, so that the printed figure is itself past it.
 */
export function formatAmount(value: bigint, unit: Unit, rounding: Rounding = 'nearest'): string {
  if (value < 0n) return `-${formatAmount(-value, unit)}`;
  if (unit === 'percent') return `${value}%`;
  if (unit === 'cpu') return `${value}m`;
  if (unit === 'plain') return decimal(value, 1000n, value < 1000n ? 3 : 2, rounding);
  const power = BINARY_SUFFIXES.findLastIndex((_, n) => value >= 1000n * 1024n ** BigInt(n));
  const per = 1000n * 1024n ** BigInt(Math.max(power, 0));
  return decimal(value, per, power > 2 ? 2 : 1, rounding) + (BINARY_SUFFIXES[power] ?? '');
}

/** For programs: percent, or base units (cores, bytes). */
export function amountAsNumber(value: bigint, unit: Unit): number {
  return unit === 'percent' ? Number(value) : Number(value) / 1000;
}
