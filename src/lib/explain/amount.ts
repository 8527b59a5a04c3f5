import { amountAsNumber, formatAmount, type Rounding, type Unit } from '../kube/quantity.ts';
import type { Amount } from './explanation.ts';

export function amount(value: bigint, unit: Unit, rounding?: Rounding): Amount {
  return { value: amountAsNumber(value, unit), text: formatAmount(value, unit, rounding) };
}

/** A fractional count of pods, with as many digits as it takes to show that it is not whole. */
export function formatExact(exact: number): string {
  for (const digits of [1, 2, 3]) {
    const shown = Number(exact.toFixed(digits));
    if (!Number.isInteger(shown) || shown === exact) return String(shown);
  }
  return exact > Math.round(exact) ? `just over ${Math.round(exact)}` : String(Math.round(exact));
}

export function formatFraction(fraction: number): string {
  return `${Number((fraction * 100).toFixed(4))}%`;
}
