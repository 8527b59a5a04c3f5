import type { Hpa } from '../../kube/hpa.ts';
import type { Scraped } from '../../snapshot/scraped.ts';

/** One HPA, and the columns that have been read for it so far. */
export interface Entry {
  hpa: Hpa;
  scraped: Scraped;
}

export interface Reading {
  entries: Entry[];
  /** A time at which the series exist, to look at their labels. */
  probeAt: number;
  /** For a load: usage whatever the controller reported, no spec or conditions, and one value for each step. */
  loadStep?: number;
}

export function noteMissing({ missing }: Scraped, family: string | undefined): void {
  if (family !== undefined && !missing.includes(family)) missing.push(family);
}
