import { InvalidField } from '../util/schema.ts';
import { isResourceMetric } from './metric.ts';
import { SOURCE_FIELDS, type HpaObject, type MetricSpec } from './objects/hpa.ts';
import { toMilli } from './quantity.ts';

function checkMetric(
  metric: MetricSpec,
  refuse: (problem: string, ...path: string[]) => never,
): void {
  const field = SOURCE_FIELDS[metric.type];
  const extra = Object.values(SOURCE_FIELDS).find((other) => other !== field && metric[other]);
  if (extra) refuse(`does not belong in a metric of type ${metric.type}`, extra);
  const { type, value, averageValue, averageUtilization } = metric[field]?.target ?? {};
  const inTarget = (problem: string, ...rest: string[]) =>
    refuse(problem, field, 'target', ...rest);
  if (!type) inTarget('is missing', 'type');
  if (value !== undefined && toMilli(value) <= 0n) inTarget('must be greater than 0', 'value');
  if (metric.type === 'Object' && !metric.object?.describedObject)
    refuse('is missing', field, 'describedObject');
  if (metric.type === 'Pods' && averageValue === undefined) inTarget('is missing', 'averageValue');
  const [otherName, other] = isResourceMetric(metric)
    ? ['averageUtilization', averageUtilization]
    : ['value', value];
  if (other === undefined && averageValue === undefined)
    inTarget(`needs ${otherName} or averageValue`);
  const exclusive = metric.type !== 'Object' && metric.type !== 'Pods';
  if (exclusive && other !== undefined && averageValue !== undefined)
    inTarget(`may not have both ${otherName} and averageValue`);
}

/** The API server's rules for a new spec, beyond those that any HPA read here must meet. */
export function checkAsServer({ spec }: HpaObject, scalesToZero: boolean): void {
  const refuse = (problem: string, ...path: (string | number)[]): never => {
    throw new InvalidField(['spec', ...path], problem);
  };
  const metrics = spec.metrics ?? [];
  if (spec.minReplicas === 0) {
    if (!scalesToZero)
      refuse('must be at least 1, unless --feature-gates has HPAScaleToZero=true', 'minReplicas');
    if (!metrics.some(({ type }) => type === 'Object' || type === 'External'))
      refuse('may be 0 only with an Object or External metric', 'minReplicas');
  }
  metrics.forEach((metric, index) =>
    checkMetric(metric, (problem, ...path) => refuse(problem, 'metrics', index, ...path)),
  );
  for (const direction of ['scaleUp', 'scaleDown'] as const) {
    const { policies, tolerance = '0' } = spec.behavior?.[direction] ?? {};
    if (policies?.length === 0)
      refuse('must hold at least one policy', 'behavior', direction, 'policies');
    if (toMilli(tolerance) < 0n) refuse('must not be negative', 'behavior', direction, 'tolerance');
  }
}
