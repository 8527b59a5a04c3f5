// One store can hold several clusters, each with a shop/web. They are never added up.
import { UserError } from '../../util/errors.ts';
import { unique } from '../../util/lists.ts';
import { shellWord } from '../../util/safe-text.ts';
import { listOf } from '../../util/words.ts';
import { escapeRegex, matchesAny } from './promql.ts';
import { columnOf, type Row } from './rows.ts';

const CLUSTER_LABEL = /^_id$|^tenant_id$|^(?!.*replica).*cluster/i;
/** Labels in which two scrapes of one object differ. */
const COPY_LABEL =
  /replica|^(instance|job|pod|service|endpoint|node|container|uid|namespace)$|^kubernetes_|^pod_template/;
/** Two scrapes of one HPA disagree only around a rescale. */
const MOST_DISAGREEMENT = 0.5;

const labelsIn = (rows: Row[]): string[] =>
  unique(rows.flatMap(({ labels }) => Object.keys(labels)));
const valuesOf = (rows: Row[], label: string): string[] =>
  unique(rows.flatMap(({ labels }) => labels[label] ?? [])).sort();

export class SeveralClusters extends UserError {}

function severalClusters(rows: Row[], label: string): UserError {
  const values = valuesOf(rows, label);
  return new SeveralClusters(
    `this Prometheus holds several clusters: ${label} is ${listOf(values, 5, 'or')}`,
    `Say which one with --prometheus-selector ${shellWord(`${label}=${values[0] ?? ''}`)}, or another of those.`,
  );
}

/** Matchers for the one cluster that these series are of. A series without the label passes them. */
export function clusterOf(rows: Row[]): string[] {
  return labelsIn(rows)
    .filter((label) => CLUSTER_LABEL.test(label))
    .flatMap((label) => {
      const values = valuesOf(rows, label);
      if (values.length > 1) throw severalClusters(rows, label);
      return matchesAny(label, [...values.map(escapeRegex), '']);
    });
}

function disagree(one: Row, other: Row, interval: number): boolean {
  const theirs = columnOf([other], one.times, interval) ?? [];
  let [shared, different] = [0, 0];
  for (const [index, value] of theirs.entries()) {
    if (Number.isNaN(value)) continue;
    shared++;
    if (value !== one.values[index]) different++;
  }
  return different > MOST_DISAGREEMENT * shared;
}

/** Clusters can also go by a region or an environment. Then the copies of one HPA's series tell other stories. */
export function checkOneCluster(copies: Row[], interval: number): void {
  const [first, ...others] = copies;
  for (const other of others) {
    if (!first || !disagree(first, other, interval)) continue;
    const pair = [first, other];
    const differing = labelsIn(pair).filter((label) => valuesOf(pair, label).length > 1);
    const label =
      differing.find((each) => !COPY_LABEL.test(each)) ?? differing.find((each) => each === 'job');
    if (label) throw severalClusters(copies, label);
  }
}
