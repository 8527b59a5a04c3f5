// PromQL on the pods of some workloads. Every series is first reduced to one for each pod or container,
// since a second kubelet Service, an HA pair or a restart can double it.
import type { Hpa } from '../../kube/hpa.ts';
import { knownTargetKind } from '../../kube/target.ts';
import { HOLE_INTERVALS } from '../../snapshot/scraped.ts';
import { MINUTE } from '../../util/time.ts';
import type { Archive } from './archive.ts';
import { reduced, type Layout, type Naming } from './layout.ts';
import { duration, equals, escapeRegex, matchesAny } from './promql.ts';

export const OWNER = 'kube_pod_owner';
export const READY = 'kube_pod_status_ready';
export const PHASE = 'kube_pod_status_phase';
export const REQUESTS = 'kube_pod_container_resource_requests';
export const USAGE: Partial<Record<string, string>> = {
  cpu: 'container_cpu_usage_seconds_total',
  memory: 'container_memory_working_set_bytes',
};

export const POD = 'namespace,pod';
export const CONTAINER = `${POD},container`;
export const BY_OWNER = 'namespace,owner_kind,owner_name';
/** A generated name keeps this much of its prefix. */
const KEPT_OF_NAME = 57;
/** A rate needs two samples, also when a scrape is late or lost. */
const RATE_INTERVALS = 4;

export class PodQueries {
  private constructor(
    private readonly archive: Archive,
    private readonly hpas: Hpa[],
    private readonly layouts: { state: Layout; usage: Layout },
    /** How often kube-state-metrics is scraped. */
    private readonly interval: number,
  ) {}

  static async for(
    archive: Archive,
    hpas: Hpa[],
    interval: number,
    probeAt: number,
  ): Promise<PodQueries> {
    const namespaces = hpas.map(({ namespace }) => namespace);
    const [ofPod, ofContainer, usage] = await Promise.all([
      archive.layout(OWNER, namespaces, probeAt),
      archive.layout(REQUESTS, namespaces, probeAt),
      archive.layout(USAGE.cpu ?? '', namespaces, probeAt),
    ]);
    const namings = ofPod.namings.map(({ isExported, label }) => {
      const inner = ofContainer.namings.find((naming) => naming.isExported === isExported);
      return {
        isExported,
        label: (name: string) => (name === 'container' && inner ? inner.label(name) : label(name)),
      };
    });
    return new PodQueries(archive, hpas, { state: { namings }, usage }, interval);
  }

  get usageInterval(): number | undefined {
    return this.layouts.usage.interval;
  }

  /** The span that a sample of cpu usage is taken from. */
  get usageWindow(): number {
    return RATE_INTERVALS * Math.min(this.layouts.usage.interval ?? MINUTE, 2 * MINUTE);
  }

  /** A family of kube-state-metrics by these labels. `over` reads a span, such as `max_over_time(%[1h])`. */
  state(family: string, by: string, matchers: string[] = [], over = '%'): string {
    return reduced(this.layouts.state.namings, by, (naming) =>
      over.replaceAll('%', () => this.select(family, naming, matchers)),
    );
  }

  /** 1 for each pod, with its owner. Without staleness markers a deleted pod would linger for minutes. */
  owners(
    over = `% and count_over_time(%[${duration(HOLE_INTERVALS * 0.6 * this.interval)}])`,
  ): string {
    const all = this.state(
      OWNER,
      `${POD},owner_kind,owner_name`,
      ['owner_is_controller!="false"'],
      over,
    );
    // An adopted pod has two for a moment, and a join takes one.
    return `topk by(${POD})(1,${all})`;
  }

  /** For each pod, 1 if it is Ready, or where that is not kept, Running; else 0. */
  readiness(): string {
    const ready = this.state(READY, POD, [equals('condition', 'true')]);
    return `(${ready} or ${this.state(PHASE, POD, [equals('phase', 'Running')])})`;
  }

  serving(): string {
    return `(${this.readiness()}==1)`;
  }

  requests(resource: string): string {
    const families = [REQUESTS, 'kube_pod_init_container_resource_requests'];
    return `(${families.map((family) => this.state(family, CONTAINER, [equals('resource', resource)])).join(' or ')})`;
  }

  /** Cores or bytes for each container. As metrics-server does, cpu is taken between the last two samples. */
  usage(resource: string, span?: number): string {
    const window = duration(this.usageWindow);
    const isCoarse = span !== undefined && span >= this.usageWindow;
    return reduced(this.layouts.usage.namings, CONTAINER, (naming) => {
      const container = naming.label('container');
      // Without a container it is the pod's total, and POD is the pause container.
      const selector = this.select(USAGE[resource] ?? '', naming, [
        `${container}!=""`,
        `${container}!="POD"`,
      ]);
      if (resource !== 'cpu') return `${selector} and count_over_time(${selector}[${window}])`;
      return isCoarse ? `rate(${selector}[${duration(span)}])` : `irate(${selector}[${window}])`;
    });
  }

  /** Adds the owner's labels. */
  withOwner(expression: string, owners = this.owners()): string {
    return `(${expression})*on(${POD})group_left(owner_kind,owner_name)${owners}`;
  }

  private select(family: string, naming: Naming, matchers: string[]): string {
    const { archive, hpas } = this;
    // The name only spares the server work. Which pods count is decided by their owner.
    const prefixes = hpas.map(
      ({ target }) => `${escapeRegex(target.name.slice(0, KEPT_OF_NAME))}.*`,
    );
    const named = hpas.every(({ target }) => knownTargetKind(target))
      ? matchesAny(naming.label('pod'), prefixes)
      : [];
    return archive.select(
      family,
      naming,
      hpas.map(({ namespace }) => namespace),
      [...named, ...matchers],
    );
  }
}
