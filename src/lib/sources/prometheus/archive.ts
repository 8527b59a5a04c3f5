import { groupBy, remembered } from '../../util/lists.ts';
import { DAY, MINUTE, SECOND } from '../../util/time.ts';
import type { Period } from '../../util/period.ts';
import type { Prometheus } from './api.ts';
import { checkOneCluster, clusterOf, clusterText, foreignLabelOf } from './clusters.ts';
import { duration, equals, isOneOf, selector } from './promql.ts';
import { intervalOf, labelOf, type Row } from './rows.ts';

export const HPA = 'kube_horizontalpodautoscaler_';
export const DESIRED = `${HPA}status_desired_replicas`;

/** How far back a family is searched for one series, to see its labels. */
const PROBED = 10 * MINUTE;
const USUAL_INTERVAL = 30 * SECOND;

export interface Named {
  namespace: string;
  name: string;
}

/** How one family of series is labelled and scraped here. */
export interface Layout {
  /** The name under which a label of the object is stored. */
  label: (name: string) => string;
  /** Undefined if the probe found nothing. */
  interval?: number;
}

function layoutOf([row]: Row[], otherwise?: Layout): Layout {
  if (!row && otherwise) return { label: otherwise.label };
  const samples = row?.values[0];
  return {
    label: (name) => (row?.labels[`exported_${name}`] === undefined ? name : `exported_${name}`),
    interval: samples ? PROBED / samples : undefined,
  };
}

/** Samples of a family in these namespaces, counted, under either name of the namespace's label. */
function counted(family: string, namespaces: string[], matchers: string[], span: number): string {
  const under = (label: string, more: string[]) =>
    `count_over_time(${selector(family, [...isOneOf(label, namespaces), ...more, ...matchers])}[${duration(span)}])`;
  return `${under('namespace', ['exported_namespace=""'])} or ${under('exported_namespace', ['exported_namespace!=""'])}`;
}

/** One cluster's series in a Prometheus, over a period. */
export class Archive {
  private readonly layouts = new Map<string, Promise<Layout>>();

  private constructor(
    readonly prometheus: Prometheus,
    /** For people: where it is, and which cluster. */
    readonly name: string,
    readonly period: Period,
    readonly hpaLayout: Layout,
    /** They pick the cluster, and go into every query. */
    private readonly matchers: string[],
  ) {}

  /** Undefined if the Prometheus has nothing on these HPAs then. */
  static async open(
    prometheus: Prometheus,
    hpas: Named[],
    period: Period,
    given: string[],
    patience?: number,
  ): Promise<Archive | undefined> {
    const namespaces = hpas.map(({ namespace }) => namespace);
    const names = isOneOf(
      'horizontalpodautoscaler',
      hpas.map(({ name }) => name),
    );
    const probe = (span: number, wait?: number) =>
      prometheus.instant(
        counted(DESIRED, namespaces, [...names, ...given], span),
        period.end,
        wait,
      );
    const lately = await probe(PROBED, patience);
    const rows = lately.length > 0 ? lately : await probe(period.end - period.start);
    if (rows.length === 0) return undefined;
    const best = rows.toSorted((a, b) => (b.values[0] ?? 0) - (a.values[0] ?? 0));
    const { label, interval } = layoutOf(best);
    const layout = { label, interval: rows === lately ? interval : undefined };
    const matchers = [...given, ...clusterOf(rows)];
    const cluster = clusterText(rows);
    const name = `${prometheus.endpoint.name}${cluster && ` (${cluster})`}`;
    const archive = new Archive(prometheus, name, period, layout, matchers);
    await archive.checkCopies(rows);
    return archive;
  }

  /** The server adds pods up across any label, so copies of an HPA that differ in one are looked at first. */
  private async checkCopies(rows: Row[]): Promise<void> {
    const namesOf = (row: Row) =>
      ['namespace', 'horizontalpodautoscaler'].map((label) => labelOf(row, label));
    const [suspect] =
      [...groupBy(rows, (row) => namesOf(row).join('/')).values()].find(foreignLabelOf) ?? [];
    if (!suspect) return;
    const [namespace = '', name = ''] = namesOf(suspect);
    const query = this.select(
      DESIRED,
      this.hpaLayout,
      [namespace],
      [equals('horizontalpodautoscaler', name)],
    );
    const copies = await this.prometheus.raw(query, this.period, 2 * this.samplesPerDay);
    checkOneCluster(copies, intervalOf(copies) ?? USUAL_INTERVAL);
  }

  /** About how many samples one series of kube-state-metrics has in a day. */
  get samplesPerDay(): number {
    return DAY / Math.min(this.hpaLayout.interval ?? USUAL_INTERVAL, USUAL_INTERVAL);
  }

  /** The same series, for HPAs in whose namespaces no family has been probed yet. */
  unprobed(): Archive {
    return new Archive(this.prometheus, this.name, this.period, this.hpaLayout, this.matchers);
  }

  /** Each family is asked, since each may come from a scrape job of its own. */
  layout(family: string, namespaces: string[], at: number): Promise<Layout> {
    return remembered(this.layouts, family, async () => {
      const query = `topk(1,${counted(family, namespaces, this.matchers, PROBED)})`;
      const ofSameExporter = family.startsWith('kube_') ? this.hpaLayout : undefined;
      return layoutOf(await this.prometheus.instant(query, at), ofSameExporter);
    });
  }

  select(family: string, layout: Layout, namespaces: string[], matchers: string[]): string {
    return selector(family, [
      ...isOneOf(layout.label('namespace'), namespaces),
      ...matchers,
      ...this.matchers,
    ]);
  }
}
