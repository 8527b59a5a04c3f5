// Looks at a family's labels, before its series are read.
import type { Period } from '../../util/period.ts';
import { MINUTE, SECOND } from '../../util/time.ts';
import type { Prometheus } from './api.ts';
import { inNamespaces, namingsNotIn, type Naming } from './layout.ts';
import { duration, equals, selector } from './promql.ts';
import { intervalOf, type Row } from './rows.ts';

/** How far back a family is searched for one series, to see its labels. */
export const PROBED = 10 * MINUTE;
const LOOKS = 100;

export interface Probed {
  family: string;
  namespaces: string[];
  matchers: string[];
}

/** For each naming, a query that counts the samples of each series. */
export function counted(
  { family, namespaces, matchers }: Probed,
  namings: Naming[],
  span: number,
): string[] {
  return namings.map(
    (naming) =>
      `count_over_time(${selector(family, [...inNamespaces(naming, namespaces), ...matchers])}[${duration(span)}])`,
  );
}

export const oneOfEach = (queries: string[]): string =>
  queries.map((query) => `topk(1,${query})`).join(' or ');

export const fullestFirst = (rows: Row[]): Row[] =>
  rows.toSorted((a, b) => (b.values[0] ?? 0) - (a.values[0] ?? 0));

/** How often the fullest of the series that were counted over `PROBED` is scraped. */
export function intervalIn(rows: Row[]): number | undefined {
  const samples = fullestFirst(rows)[0]?.values[0];
  return samples ? PROBED / samples : undefined;
}

/** The same from its samples. A count would take a series that is younger than `PROBED` for a slow one. */
export async function measuredInterval(
  prometheus: Prometheus,
  family: string,
  rows: Row[],
  at: number,
): Promise<number | undefined> {
  const [fullest] = fullestFirst(rows);
  if (!fullest) return undefined;
  const matchers = Object.entries(fullest.labels)
    .filter(([label]) => label !== '__name__')
    .map(([label, value = '']) => equals(label, value));
  return intervalOf(
    await prometheus.instant(`${selector(family, matchers)}[${duration(PROBED)}]`, at),
  );
}

/**
 * Series of the period that are labelled otherwise than those `found`. Usually none match, which the
 * server's index alone can say. For a large family, `longestLook` leaves out what lies between the looks.
 */
export async function labelledOtherwise(
  prometheus: Prometheus,
  probed: Probed,
  found: Row[],
  { start, end }: Period,
  longestLook = Infinity,
): Promise<Row[]> {
  const others = namingsNotIn(found);
  if (others.length === 0) return [];
  const step = Math.ceil((end - start) / LOOKS / SECOND) * SECOND;
  const query = oneOfEach(counted(probed, others, Math.min(step, longestLook)));
  return prometheus.stepped(query, { start: end - (LOOKS - 1) * step, end }, step, others.length);
}
