import { metricLabel, shortName, type Metric } from '../kube/metric.ts';
import { UsageError } from '../util/errors.ts';
import { listOf } from '../util/words.ts';

function nameOf(metric: Metric): string {
  return metric.container ? `${metric.container}/${metric.name}` : shortName(metric);
}

/** The values of a flag that is given as `60` for the only metric, or as `cpu=60` or `app/cpu=60`. */
export function valuesByMetric(
  flag: string,
  given: string[],
  metrics: Metric[],
): Map<Metric, string> {
  const values = new Map<Metric, string>();
  for (const text of given) {
    const [, name, value = ''] = /^(?:(.*)=)?(.*)$/s.exec(text) ?? [];
    const exact = metrics.filter((metric) => nameOf(metric) === (name ?? nameOf(metric)));
    const [metric, another] =
      exact.length > 0 ? exact : metrics.filter((each) => each.name === name);
    if (!metric || another) {
      throw new UsageError(
        `${flag} ${text} does not name one of this HPA's metrics: ${listOf(metrics.map(nameOf), 9)}`,
        `Write it as NAME=VALUE${flag === '--target' ? ', or use --patch' : ''}.`,
      );
    }
    if (values.has(metric)) {
      throw new UsageError(
        `${flag} is given twice for ${metricLabel(metric)}: ${values.get(metric) ?? ''} and ${value}`,
        'Give one value for each metric.',
      );
    }
    values.set(metric, value);
  }
  return values;
}
