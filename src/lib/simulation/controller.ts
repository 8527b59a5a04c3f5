import { decide, remember, weigh } from '../decision/decide.ts';
import { firstSyncHistory, NO_HISTORY, type History } from '../decision/history.ts';
import { nextExpiry } from '../decision/settle.ts';
import type { MetricResult, Trace } from '../decision/trace.ts';
import type { Hpa } from '../kube/hpa.ts';
import { Gauge } from './gauge.ts';
import type { Pods } from './pods.ts';
import type { Setup } from './setup.ts';

/** Bounds the memory of a run whose count seldom comes back to the same value. */
const MOST_STATES_KEPT = 5000;

interface Watched extends MetricResult {
  gauge: Gauge;
  /** The value that the proposal is for. */
  value: number;
}

/**
 * The decision code, sync after sync. Each of its three stages runs again only when its own inputs have
 * changed: the tally of the pods, a metric's proposal, and the windows and limits.
 */
export class Controller {
  /** Until then a sync on the same pods would go as the last did. */
  changesAt = 0;
  readsAboveTarget = false;

  private readonly hpa: Hpa;
  private readonly metrics: Watched[];
  private readonly tallies = new Map<Pods['state'], Trace>();
  private state?: Pods['state'];
  private tallied: Trace;
  private history: History;
  private last?: Trace;
  private expiresAt = 0;

  constructor(
    spec: Hpa,
    private readonly setup: Setup,
    private readonly pods: Pods,
  ) {
    // Nothing but the HPA moves the count here, so a count of zero is always its own doing.
    const conditions = [
      { type: 'ScaledToZero', status: spec.minReplicas === 0 ? 'True' : 'False' },
    ];
    this.hpa = { ...spec, object: { ...spec.object, status: { conditions } } };
    this.metrics = spec.metrics.map((metric) => ({
      metric,
      gauge: new Gauge(metric, setup),
      value: 0,
      proposal: undefined,
      failure: undefined,
    }));
    this.history = firstSyncHistory(pods.replicas, 0);
    this.tallied = this.tally(0);
  }

  /** Syncs that are left out since the last call count as having gone like it. */
  sync(now: number): Trace {
    const { pods } = this;
    const podsChanged = pods.state !== this.state;
    if (podsChanged) this.tallied = this.tally(now);
    this.state = pods.state;
    const proposalsChanged = this.propose(now, podsChanged);
    const stands =
      this.last?.current === pods.replicas && !proposalsChanged && now < this.expiresAt;
    const trace = this.last && stands ? this.last : this.conclude(now);
    this.last = trace;
    this.changesAt = Math.min(this.changesAt, this.expiresAt);
    return trace;
  }

  /** A sync on these pods, whose metrics can give the proposal for any usage. */
  private tally(now: number): Trace {
    const { hpa, tallies } = this;
    const { state, replicas } = this.pods;
    const known = tallies.get(state);
    if (known) return known;
    const pods = this.pods.list(now);
    const readings = this.metrics.map(({ gauge }) => gauge.blankReading(pods, now));
    const scale = { replicas, statusReplicas: replicas, selector: 'simulated' };
    const trace = decide(
      { hpa, scale, selector: 'valid', pods, readings },
      this.setup.settings,
      NO_HISTORY,
      now,
    );
    if (tallies.size >= MOST_STATES_KEPT) tallies.clear();
    tallies.set(state, trace);
    return trace;
  }

  /** Brings each proposal up to date, and says whether any asks for something else now. */
  private propose(now: number, podsChanged: boolean): boolean {
    const { pods } = this;
    let [changed, index] = [false, 0];
    this.changesAt = Infinity;
    this.readsAboveTarget = false;
    for (const watched of this.metrics) {
      const { gauge, proposal: before } = watched;
      const result = this.tallied.metrics[index++];
      const value = gauge.valueAt(now, pods);
      if (podsChanged || value !== watched.value) {
        const proposal = result?.proposeAt?.(BigInt(value) * BigInt(result.tally?.ready ?? 1));
        changed ||=
          proposal?.replicas !== before?.replicas || proposal?.verdict !== before?.verdict;
        watched.value = value;
        watched.proposal = proposal;
        watched.failure = result?.failure;
      }
      const isUnserved = pods.ready === 0 && value > 0;
      if (isUnserved || (watched.proposal?.first.ratio ?? 0) > 1) this.readsAboveTarget = true;
      this.changesAt = Math.min(this.changesAt, gauge.changesAt);
    }
    return changed;
  }

  private conclude(now: number): Trace {
    const { hpa, last, tallied } = this;
    const { settings } = this.setup;
    // Of a run of equal recommendations, only the latest is remembered.
    if (last) this.history = remember(this.history, last, hpa, settings, now - settings.syncPeriod);
    const sync = { hpa, current: this.pods.replicas, history: this.history, settings, now };
    const endedBeforeMetrics = tallied.metrics.length === 0;
    const trace = endedBeforeMetrics ? tallied : weigh(this.metrics, sync);
    this.expiresAt = trace.settlement ? nextExpiry(trace.settlement.recommended, sync) : Infinity;
    return trace;
  }
}
