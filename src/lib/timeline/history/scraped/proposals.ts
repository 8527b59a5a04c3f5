// What the metrics of a scrape ask for. A level is an average, so it says how much work there was
// only together with the pods that it was taken over, and those are known only within bounds.
import { toleranceTest } from '../../../decision/arithmetic.ts';
import { proposeFromPods } from '../../../decision/per-pod-proposal.ts';
import type { Settings } from '../../../decision/settings.ts';
import { proposeFromTotal } from '../../../decision/total-proposal.ts';
import type { ListedPod, MetricResult, Proposal } from '../../../decision/trace.ts';
import type { Hpa } from '../../../kube/hpa.ts';
import { isMemory, isPerPod, isSharedTotal } from '../../../kube/metric.ts';
import type { Bounds } from '../../../util/bounds.ts';
import { unique } from '../../../util/lists.ts';
import type { Frame, ScrapedLevel } from './frames.ts';

/** One way to read a scrape. */
export interface View {
  frame: Frame;
  /** The pods that its levels were taken over, unless a level says. */
  pods: number;
  /** From 0 to 1: where the true levels lie within the error of the scraped ones. */
  lean: number;
}

export const MIDDLE = 0.5;
/** cAdvisor is sampled at other moments than metrics-server reads. */
const MEASURING_ERROR = 0.02;
/** A pod that has just turned Ready has no sample that counts for about this many syncs. */
const SYNCS_UNTIL_MEASURED = 3;
const MOST_POD_COUNTS = 6;
/** Makes a level a whole number of units, each pod requesting a hundred percent. */
const UNITS_A_PERCENT = 1000;

export const measuredAfter = ({ syncPeriod }: Settings): number =>
  SYNCS_UNTIL_MEASURED * syncPeriod;

function valueOf({ metric, value, isReported }: ScrapedLevel, lean: number): number {
  if (!isReported) return value * (1 + (2 * lean - 1) * MEASURING_ERROR);
  // The status rounds a share of a total up and a pod average down.
  if (isSharedTotal(metric)) return Math.max(0, value - 0.99 * (1 - lean));
  return isPerPod(metric) ? value + 0.99 * lean : value;
}

function readyPods(copies: number): ListedPod[] {
  return [
    {
      name: '',
      phase: 'Running',
      terminating: false,
      ready: { status: 'True' },
      spec: { containers: [] },
      copies,
    },
  ];
}

const whole = (value: number): bigint => BigInt(Math.round(value));

function proposalOf(
  level: ScrapedLevel,
  view: View,
  count: number,
  hpa: Hpa,
  settings: Settings,
): Proposal | undefined {
  const metric =
    hpa.metrics.find(
      ({ name, container, targetType }) =>
        name === level.metric.name &&
        container === level.metric.container &&
        targetType === level.metric.targetType,
    ) ?? level.metric;
  const value = valueOf(level, view.lean);
  const scale = { replicas: count, statusReplicas: count, selector: '' };
  const context = { scale, rules: settings.rules, withinTolerance: toleranceTest(hpa, settings) };
  // A scrape from after a step down lacks pods that were there, and Ready, for this sync.
  const gone = Math.max(0, count - Math.max(view.frame.current, view.frame.desired));
  const ready = Math.min(count, Math.ceil(view.pods) + gone);
  if (isSharedTotal(metric)) {
    const sharers = level.pods ?? Math.max(1, view.frame.current);
    return proposeFromTotal(metric, whole(value * sharers), [], context);
  }
  if (!isPerPod(metric)) return proposeFromTotal(metric, whole(value), readyPods(ready), context);
  if (ready === 0) return undefined;
  const isShare = metric.targetType === 'Utilization';
  const requestsOf = (pods: number) => (isShare ? whole(pods * 100 * UNITS_A_PERCENT) : 0n);
  // Work is spread over however many pods there are. Memory is not.
  const usage = value * (isMemory(metric) ? ready : view.pods) * (isShare ? UNITS_A_PERCENT : 1);
  const tally = {
    usage: whole(usage),
    requests: requestsOf(ready),
    ready,
    strays: 0,
    unready: { pods: count - ready, requests: requestsOf(count - ready) },
    missing: { pods: 0, requests: 0n, assumedUsage: 0n },
  };
  return proposeFromPods(metric, tally.usage, tally, context);
}

/** What each metric of a scrape would ask of a sync that found `count` pods under this spec. */
export function proposalsOf(
  view: View,
  count: number,
  hpa: Hpa,
  settings: Settings,
): MetricResult[] {
  const { levels, failing } = view.frame;
  const results: MetricResult[] = failing.map((metric) => ({
    metric,
    failure: { cause: 'Reported' },
  }));
  for (const level of levels) {
    const proposal =
      level.metric.target > 0n ? proposalOf(level, view, count, hpa, settings) : undefined;
    if (proposal) results.push({ metric: level.metric, proposal });
  }
  return results;
}

/**
 * For levels by cAdvisor: among how many pods the work was shared while they were measured. A new pod
 * has no rate yet, and one that has just gone took its share with it.
 */
export function sharingPods(frames: Frame[], index: number): Bounds | undefined {
  const measured = frames[index]?.levels.find(
    ({ metric, pods }) => pods !== undefined && isPerPod(metric),
  )?.pods;
  if (measured === undefined) return undefined;
  const lately = [0, 1, 2].map((back) => frames[index - back]?.ready ?? 0);
  return { least: measured, most: Math.max(measured, ...lately) };
}

/** How many pods a scrape's levels may have been taken over, the likeliest first. */
export function podCountsAt(frames: Frame[], index: number, settings: Settings): number[] {
  const frame = frames[index];
  if (!frame) return [];
  const { current, ready, time } = frame;
  const shared = sharingPods(frames, index);
  if (shared)
    return unique([
      Math.max(shared.least, ready ?? 0),
      shared.least,
      (shared.least + shared.most) / 2,
      shared.most,
    ]);
  if (ready === undefined) return [current];
  // After a step down, the pods that the sync counted have gone.
  const readyAtSync = ({ ready: now = current, desired }: Frame) =>
    now >= desired ? Math.max(now, current) : now;
  const most = Math.min(current, Math.max(readyAtSync(frame), frames[index - 1]?.ready ?? 0));
  let least = Math.min(most, frame.desired < current ? most : ready);
  for (let earlier = index - 1; earlier >= 0; earlier--) {
    const { ready: then = least, time: at = 0 } = frames[earlier] ?? {};
    least = Math.min(least, then);
    if (time - at >= measuredAfter(settings)) break;
  }
  if (least === most) return [most];
  const stride = Math.ceil((most - least) / MOST_POD_COUNTS);
  const between = Array.from(
    { length: Math.ceil((most - least) / stride) },
    (_, step) => most - step * stride,
  );
  return [...between, least].filter((pods) => pods > 0);
}
