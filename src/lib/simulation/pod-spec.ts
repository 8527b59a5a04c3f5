import { podRequest } from '../decision/requests.ts';
import type { Rules } from '../decision/rules.ts';
import { UsageError } from '../util/errors.ts';
import { unique } from '../util/lists.ts';
import { metricLabel, type Metric } from '../kube/metric.ts';
import type { StringMap } from '../kube/objects/fields.ts';
import type { PodSpec } from '../kube/objects/pod.ts';
import { ownActivePods, type Subject } from '../snapshot/subject.ts';

/** A pod that requests exactly this, in each container that a metric names. */
function requesting(requests: StringMap, metrics: Metric[]): PodSpec {
  const names = unique(metrics.flatMap(({ container }) => container ?? []));
  return {
    containers: (names.length > 0 ? names : ['app']).map((name) => ({
      name,
      resources: { requests },
    })),
  };
}

/** What each simulated pod requests: as given, else as a running pod does, else as the template says. */
export function podSpecFor(
  subject: Subject,
  metrics: Metric[],
  given: StringMap | undefined,
  rules: Rules,
): PodSpec {
  const own = ownActivePods(subject).at(-1)?.spec ?? subject.workload?.spec?.template?.spec;
  const shares = metrics.filter(({ targetType }) => targetType === 'Utilization');
  const inherited = shares.flatMap((metric) => {
    const request = own && podRequest(own, metric, rules);
    return typeof request === 'bigint' ? [[metric.name, `${request}m`] as const] : [];
  });
  const spec =
    given || !own ? requesting({ ...Object.fromEntries(inherited), ...given }, metrics) : own;
  for (const metric of shares) {
    const request = podRequest(spec, metric, rules);
    if (typeof request === 'bigint' && request > 0n) continue;
    throw new UsageError(
      `the target of ${metricLabel(metric)} is a share of the pods' ${metric.name} request, and none is known`,
      `Give it with --requests ${metric.name}=${metric.name === 'cpu' ? '100m' : '128Mi'}, or add the workload to -f.`,
    );
  }
  return spec;
}
