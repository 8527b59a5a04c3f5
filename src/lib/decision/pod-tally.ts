import { isCpu, type Metric } from '../kube/metric.ts';
import type { PodSpec } from '../kube/objects/pod.ts';
import type { PodFacts } from '../kube/pod.ts';
import { podRequest } from './requests.ts';
import type { Rules } from './rules.ts';
import type { Settings } from './settings.ts';
import type {
  CountedPod,
  ListedPod,
  MetricFailure,
  PodGroup,
  PodTally,
  Sample,
  StartUpPeriod,
} from './trace.ts';

/** Whether a cpu sample is distrusted because it may include the pod's start-up. */
function mayBeStartUp(pod: PodFacts, sample: Sample, settings: Settings, now: number): boolean {
  const { ready, startedAt } = pod;
  if (!ready || startedAt === undefined) return true;
  const notReady = ready.status === 'False';
  const changedAt = ready.since ?? 0;
  if (now < startedAt + settings.cpuInitializationPeriod) {
    return notReady || sample.measuredFrom < changedAt;
  }
  return notReady && changedAt < startedAt + settings.initialReadinessDelay;
}

function periodsThatJudge(
  { ready, startedAt }: PodFacts,
  sample: Sample,
): StartUpPeriod[] | undefined {
  if (!ready || startedAt === undefined) return undefined;
  if (ready.status === 'False') return ['cpuInitializationPeriod', 'initialReadinessDelay'];
  return sample.measuredFrom < (ready.since ?? 0) ? ['cpuInitializationPeriod'] : undefined;
}

/** The usage assumed for a pod without a sample when the others suggest scaling down. */
export function assumedUsage(metric: Metric, request: bigint, rules: Rules): bigint {
  if (metric.targetType !== 'Utilization') return metric.target;
  const aboveRequest = rules.missingPodsCountAtLeastTarget && metric.target > 100n;
  return aboveRequest ? (request * metric.target) / 100n : request;
}

/** Sorts the pods into the controller's four groups and sums each. */
export function tallyPods(
  metric: Metric,
  pods: ListedPod[],
  samples: ReadonlyMap<string, Sample>,
  settings: Settings,
  now: number,
): { pods: CountedPod[]; tally: PodTally; failure?: MetricFailure } {
  const isForCpu = isCpu(metric);
  const groupOf = (pod: PodFacts, sample: Sample | undefined): PodGroup => {
    if (pod.terminating || pod.phase === 'Failed') return 'ignored';
    if (pod.phase === 'Succeeded' && settings.rules.succeededPodsAreIgnored) return 'ignored';
    if (pod.phase === 'Pending') return 'unready';
    if (!sample) return 'missing';
    return isForCpu && mayBeStartUp(pod, sample, settings, now) ? 'unready' : 'ready';
  };
  const needsRequests = metric.targetType === 'Utilization';
  const requests = new Map<PodSpec, bigint | MetricFailure>();
  const tally: PodTally = {
    usage: 0n,
    requests: 0n,
    ready: 0,
    strays: samples.size,
    unready: { pods: 0, requests: 0n },
    missing: { pods: 0, requests: 0n, assumedUsage: 0n },
  };
  let failure: MetricFailure | undefined;

  const counted = pods.map((pod): CountedPod => {
    const sample = samples.get(pod.name);
    const group = groupOf(pod, sample);
    let found = needsRequests ? requests.get(pod.spec) : 0n;
    if (found === undefined) {
      found = podRequest(pod.spec, metric, settings.rules);
      requests.set(pod.spec, found);
    }
    // Requests are checked on every listed pod, even one that is otherwise ignored.
    if (typeof found !== 'bigint') failure ??= { ...found, pod: pod.name };
    const request = typeof found === 'bigint' ? found : 0n;
    if (sample) tally.strays--;
    const { copies = 1 } = pod;
    const ofAll = (amount: bigint): bigint => (copies === 1 ? amount : amount * BigInt(copies));
    if (group === 'ready') {
      tally.ready += copies;
      tally.usage += ofAll(sample?.value ?? 0n);
      tally.requests += ofAll(request);
    } else if (group !== 'ignored') {
      tally[group].pods += copies;
      tally[group].requests += ofAll(request);
    }
    if (group === 'missing') {
      tally.missing.assumedUsage += ofAll(assumedUsage(metric, request, settings.rules));
    }
    const hasRequest = needsRequests && typeof found === 'bigint';
    const isJudged = isForCpu && sample && group !== 'ignored' && pod.phase !== 'Pending';
    return {
      pod,
      group,
      usage: sample?.value,
      request: hasRequest ? request : undefined,
      judgedBy: isJudged ? periodsThatJudge(pod, sample) : undefined,
    };
  });

  if (tally.strays > 0 && !needsRequests) {
    const listed = new Set(pods.map(({ name }) => name));
    for (const [name, { value }] of samples) if (!listed.has(name)) tally.usage += value;
  }
  if (pods.length === 0) failure = { cause: 'NoPods' };
  else if (tally.ready + (needsRequests ? 0 : tally.strays) === 0) {
    failure ??= { cause: 'NoUsableSamples' };
  } else if (needsRequests && tally.requests === 0n) failure ??= { cause: 'ZeroRequests' };
  return { pods: counted, tally, failure };
}
