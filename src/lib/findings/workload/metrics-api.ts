import { metricGap } from '../../decision/input.ts';
import { scaledObjectName } from '../../kube/hpa.ts';
import { metricLabel, metricsApiGroup, type Metric } from '../../kube/metric.ts';
import { conditionOf } from '../../kube/objects/fields.ts';
import type { Case } from '../../memory/case.ts';
import type { Gap } from '../../snapshot/gap.ts';
import { withoutPeriod } from '../../util/words.ts';
import type { Draft, Rule } from '../finding.ts';
import { fix, kubectl } from '../fix.ts';

const PROVIDERS: Record<string, string> = {
  'metrics.k8s.io': 'metrics-server',
  'custom.metrics.k8s.io': 'a custom metrics adapter, such as prometheus-adapter',
  'external.metrics.k8s.io': "an external metrics adapter, such as KEDA's",
};

/** The other causes of a gap, such as a denial, say nothing about the API. */
const API_FAULTS: Gap['cause'][] = ['NotFound', 'Failed', 'TimedOut'];

type Diagnosis = Pick<Draft, 'actor' | 'message' | 'fix'>;

function diagnose({ store, hpa }: Case, metric: Metric): Diagnosis | undefined {
  const group = metricsApiGroup(metric);
  const owner = metric.type === 'External' ? scaledObjectName(hpa) : undefined;
  const services = store.list('apiServices').filter(({ spec }) => spec.group === group);
  const service =
    services.find((each) => conditionOf(each, 'Available')?.status === 'True') ?? services[0];
  if (!service) {
    if (store.gap('', { type: 'Api', group })?.cause !== 'NotFound') return undefined;
    return {
      actor: group,
      message: `No APIService serves ${group}, so nothing answers for ${metricLabel(metric)}.`,
      fix: fix(
        `Install ${owner ? `KEDA's metrics server, which ScaledObject/${owner} needs` : (PROVIDERS[group] ?? '')}.`,
      ),
    };
  }
  const actor = `APIService/${service.metadata.name}`;
  const { namespace = '', name = '' } = service.spec.service ?? {};
  const backend = `Service ${namespace}/${name}`;
  const available = conditionOf(service, 'Available');
  if (available?.status === 'False') {
    return {
      actor,
      message: `${actor} is unavailable (${available.reason ?? 'no reason given'}): ${withoutPeriod(available.message ?? '')}.`,
      fix: fix(
        `Check the pods behind ${backend}${owner ? `, which ScaledObject/${owner} depends on` : ''}:`,
        kubectl(namespace, 'get', 'pods'),
      ),
    };
  }
  if (owner && !/keda/i.test(backend)) {
    return {
      actor,
      message: `${group} is served by another adapter (${backend}), so KEDA is never asked for ${metric.name}.`,
      fix: fix(
        `A cluster has one external metrics adapter. Point ${actor} at KEDA's metrics server, or replace ScaledObject/${owner} with an HPA on that adapter's metrics.`,
      ),
    };
  }
  if (!owner && metric.type === 'External' && /keda/i.test(backend)) {
    return {
      actor,
      message: `${group} is served by KEDA (${backend}), which answers only for its own ScaledObjects.`,
      fix: fix(
        `Replace this HPA with a ScaledObject, or point ${actor} at the adapter that has ${metric.name}.`,
      ),
    };
  }
  return {
    actor,
    message: `The adapter behind ${group} (${backend}) gives no value for ${metricLabel(metric)}.`,
    fix: owner
      ? fix(
          `Check the triggers of ScaledObject/${owner}:`,
          kubectl(hpa.namespace, 'describe', `scaledobject/${owner}`),
        )
      : fix(
          "Check the metric's name and selector, and that this is the adapter that should serve it. It offers:",
          kubectl(
            undefined,
            'get',
            '--raw',
            `/apis/${group}/${service.metadata.name.split('.')[0] ?? ''}`,
          ),
        ),
  };
}

export const metricsApi: Rule = (subject) =>
  subject.trace.metrics.flatMap(({ metric, failure }) => {
    const unanswered = failure?.cause === 'FetchFailed' || failure?.cause === 'Reported';
    const gap = unanswered ? metricGap(subject, metric) : undefined;
    const diagnosis = gap && API_FAULTS.includes(gap.cause) && diagnose(subject, metric);
    if (!diagnosis) return [];
    const evidence = [`asking for ${metricLabel(metric)}: ${gap.message}`];
    return { code: 'MetricsApiUnavailable', severity: 'error', ...diagnosis, evidence };
  });
