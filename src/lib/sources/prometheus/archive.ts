import { groupBy, remembered } from '../../util/lists.ts';
import { DAY, SECOND } from '../../util/time.ts';
import type { Period } from '../../util/period.ts';
import type { Prometheus } from './api.ts';
import { checkOneCluster, clusterOf, clusterText, foreignLabelOf } from './clusters.ts';
import { BOTH, inNamespaces, namingsIn, PLAIN, type Layout, type Naming } from './layout.ts';
import {
  counted,
  fullestFirst,
  intervalIn,
  labelledOtherwise,
  measuredInterval,
  oneOfEach,
  PROBED,
} from './probe.ts';
import { equals, isOneOf, selector } from './promql.ts';
import { intervalOf, labelOf, type Row } from './rows.ts';

export const HPA = 'kube_horizontalpodautoscaler_';
export const DESIRED = `${HPA}status_desired_replicas`;

const USUAL_INTERVAL = 30 * SECOND;

export interface Named {
  namespace: string;
  name: string;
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
    const probed = (more: string[]) => ({
      family: DESIRED,
      namespaces,
      matchers: [...names, ...more],
    });
    const probe = (span: number, wait?: number) =>
      prometheus.instant(counted(probed(given), BOTH, span).join(' or '), period.end, wait);
    const lately = await probe(PROBED, patience);
    const rows = lately.length > 0 ? lately : await probe(period.end - period.start);
    if (rows.length === 0) return undefined;
    const matchers = [...given, ...clusterOf(rows)];
    const earlier =
      rows === lately ? await labelledOtherwise(prometheus, probed(matchers), rows, period) : [];
    const layout = {
      namings: namingsIn([...fullestFirst(rows), ...earlier]),
      interval: intervalIn(lately),
    };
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
    const copies = await this.readAll(
      DESIRED,
      this.hpaLayout,
      [namespace],
      [equals('horizontalpodautoscaler', name)],
      (query) => this.prometheus.raw(query, this.period, 2 * this.samplesPerDay),
    );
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
      const { prometheus, period, hpaLayout, matchers } = this;
      const probed = { family, namespaces, matchers };
      const rows = await prometheus.instant(oneOfEach(counted(probed, BOTH, PROBED)), at);
      const isOfSameExporter = family.startsWith('kube_');
      const others =
        isOfSameExporter && hpaLayout.namings.length === 1
          ? []
          : await labelledOtherwise(prometheus, probed, rows, period, PROBED);
      const namings = namingsIn([...rows, ...others]);
      const likely = isOfSameExporter ? hpaLayout.namings : [PLAIN];
      // Of these families, only cAdvisor's interval is used, and it costs a query.
      const interval = family.startsWith('container_')
        ? await measuredInterval(prometheus, family, rows, at)
        : undefined;
      return { namings: namings.length > 0 ? namings : likely, interval };
    });
  }

  select(family: string, naming: Naming, namespaces: string[], matchers: string[]): string {
    return selector(family, [...inNamespaces(naming, namespaces), ...matchers, ...this.matchers]);
  }

  /** One read for each naming, since raw samples can be asked only of a single selector. */
  async readAll(
    family: string,
    { namings }: Layout,
    namespaces: string[],
    matchers: string[],
    read: (selector: string) => Promise<Row[]>,
  ): Promise<Row[]> {
    const reads = namings.map((naming) => read(this.select(family, naming, namespaces, matchers)));
    return (await Promise.all(reads)).flat();
  }
}
