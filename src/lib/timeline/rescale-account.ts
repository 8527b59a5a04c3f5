import type { Basis } from '../explain/explanation.ts';
import { metricQuery } from '../kube/metric.ts';
import { type DecidedCase, recommendTheSame } from '../memory/case.ts';
import { movedInputs } from '../memory/moved-inputs.ts';
import { endsAsReported, type Reconstruction } from '../memory/reconstruction.ts';
import type { Subject } from '../snapshot/subject.ts';
import { unique } from '../util/lists.ts';
import type { Move, Synced } from './inbox.ts';

/** What can be said of one of the HPA's own rescales. */
export interface RescaleAccount {
  basis: Basis;
  /** Our decision from the controller's values, where there is one. For an unexplained rescale it gives another count. */
  decided?: DecidedCase;
  /** Nothing that we may have missed could account for it. */
  isUnexpected: boolean;
}

/** The metrics of one poll. */
export type PolledMetrics = Pick<Subject, 'podMetrics' | 'metricValues'>;

export function polledMetricsOf({ hpa, scale, store, podMetrics }: Subject): PolledMetrics {
  const queries = hpa.metrics.map((metric) => metricQuery(metric, scale?.selector ?? ''));
  const values = queries.map(
    (query) => [query, store.get('metricValues', hpa.namespace, query)] as const,
  );
  return { podMetrics, metricValues: new Map(values) };
}

/** The pods from before a rescale, with the metrics of the poll just made and of those before it. */
export function candidatesFor(
  { before }: Move,
  present: Subject,
  earlier: PolledMetrics[],
): [Subject, ...Subject[]] {
  // The rescale itself adds and removes pods, so the poll after it is held to those that were there.
  const names = unique([...before.pods, ...before.podMetrics].map(({ metadata }) => metadata.name));
  const old = new Map(before.podMetrics.map((sample) => [sample.metadata.name, sample]));
  const samples = names.flatMap(
    (name) => present.store.get('podMetrics', before.hpa.namespace, name) ?? old.get(name) ?? [],
  );
  return [
    { ...before, podMetrics: samples },
    { ...before, podMetrics: present.podMetrics },
    ...earlier.map((metrics) => ({ ...before, ...metrics })),
  ];
}

function wasForeseen(
  { from, to }: Move,
  status: Synced | undefined,
  { trace }: DecidedCase,
): boolean {
  if (!status || trace.current !== from || trace.desired !== to) return false;
  return movedInputs(status, trace).length === 0 && endsAsReported(trace, status.lastSync);
}

export function accountFor(
  move: Move,
  status: Synced | undefined,
  forecast: DecidedCase | undefined,
  reconstruction: Reconstruction | undefined,
): RescaleAccount {
  const fits = reconstruction?.fit === 'same';
  // Samples that came after the forecast can change what the same level asks for.
  const isOutdated = fits && forecast && !recommendTheSame(reconstruction.decided, forecast);
  if (forecast && !isOutdated && wasForeseen(move, status, forecast)) {
    return {
      basis: 'Foreseen',
      decided: fits ? reconstruction.decided : forecast,
      isUnexpected: false,
    };
  }
  return {
    basis: fits ? 'Reconstructed' : 'Unexplained',
    decided: reconstruction?.decided,
    isUnexpected: reconstruction?.fit === 'other',
  };
}

/** Why no cause is given, as a clause. */
export function whyUnexplained({ decided, isUnexpected }: RescaleAccount): string {
  if (!decided) return 'no status of that sync was seen';
  return isUnexpected
    ? 'the values in its status do not lead to that'
    : 'the step depends on samples, recommendations or rescales that were not seen';
}

export function surpriseAt({ to }: Move, { trace }: DecidedCase): string {
  const ours =
    trace.desired === to ? 'the same count for another reason' : (trace.desired ?? 'none');
  return `The controller set ${to}, where our decision was ${ours}. It saw other pods, or runs with other flags (see --downscale-stabilization, --sync-period, --tolerance).`;
}
