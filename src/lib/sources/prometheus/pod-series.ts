// The pods' readiness, usage and requests, added up for each owner on the server.
import type { Hpa } from '../../kube/hpa.ts';
import type { Metric } from '../../kube/metric.ts';
import type { Column, ScrapedMetric } from '../../snapshot/scraped.ts';
import { groupBy } from '../../util/lists.ts';
import type { ByWorkload } from './owners.ts';
import { BY_OWNER, POD, type PodQueries } from './pod-queries.ts';
import { labelOf, sumOf, type Row } from './rows.ts';

export interface PodSource {
  queries: PodQueries;
  byWorkload: ByWorkload;
  step: number;
  /** An expression at every step. */
  read: (query: string) => Promise<Row[]>;
}

/** Lines one row up with an HPA's scrapes. */
type Align = (row: Row) => Column | undefined;
type Usage = Pick<ScrapedMetric, 'measured' | 'total' | 'measuredPods'>;

export async function readReadyPods({ queries, byWorkload, read }: PodSource) {
  const rowsOf = byWorkload(
    await read(`sum by(${BY_OWNER})(${queries.withOwner(queries.readiness())})`),
  );
  return (hpa: Hpa, align: Align): Column | undefined => sumOf(rowsOf(hpa).map(align));
}

const partOf = (row: Row): string => `${labelOf(row, 'owner_name')}/${labelOf(row, 'container')}`;

/** The pods of one owner are alike, so the container that most of them report counts them. */
function podsIn(counts: Row[], align: Align): Column | undefined {
  const owners = [...groupBy(counts, (row) => labelOf(row, 'owner_name')).values()];
  return sumOf(
    owners.map((containers) =>
      containers
        .map(align)
        .reduce((most, next) =>
          most?.map((pods, index) => Math.max(pods || 0, next?.[index] || 0) || NaN),
        ),
    ),
  );
}

/** A container that was measured and has no request makes the whole sum unknown, as it does for the controller. */
function requestedBy(counts: Row[], requests: Row[], align: Align): Column | undefined {
  const requestOf = new Map(requests.map((row) => [partOf(row), row]));
  return sumOf(
    counts.map((row) => {
      const request = requestOf.get(partOf(row));
      const each = request && align(request);
      return align(row)?.map((pods, index) => pods * (each?.[index] || Infinity));
    }),
  );
}

/** One resource's usage by the serving pods. `withRequests` is for a utilization. */
export async function readUsage(source: PodSource, resource: string, withRequests: boolean) {
  const { queries, byWorkload, read, step } = source;
  const used = queries.withOwner(
    `${queries.usage(resource, step)} and on(${POD})${queries.serving()}`,
  );
  const byContainer = async (operation: string, expression: string) =>
    byWorkload(await read(`${operation} by(${BY_OWNER},container)(${expression})`));
  const [sums, counts, requests] = await Promise.all([
    byContainer('sum', used),
    byContainer('count', used),
    withRequests ? byContainer('avg', queries.withOwner(queries.requests(resource))) : () => [],
  ]);
  return (hpa: Hpa, { container, targetType }: Metric, align: Align): Usage => {
    const own = (rows: Row[]) =>
      rows.filter((row) => (container ?? labelOf(row, 'container')) === labelOf(row, 'container'));
    const total = sumOf(own(sums(hpa)).map(align))?.map((units) => units * 1000);
    const measuredPods = podsIn(own(counts(hpa)), align);
    const divisor =
      targetType === 'Utilization'
        ? requestedBy(own(counts(hpa)), requests(hpa), align)?.map((units) => units * 10)
        : measuredPods;
    const measured = total?.map((amount, index) => {
      const by = divisor?.[index] ?? NaN;
      return Number.isFinite(by) ? amount / by : NaN;
    });
    return {
      total,
      measuredPods,
      measured: measured?.some(Number.isFinite) ? measured : undefined,
    };
  };
}
