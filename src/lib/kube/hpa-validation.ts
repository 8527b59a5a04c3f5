import { UserError } from '../util/errors.ts';
import { InvalidField } from '../util/schema.ts';
import { hpaKey, type Hpa } from './hpa.ts';
import { isResourceMetric } from './metric.ts';
import { groupOf, type ObjectReference } from './objects/fields.ts';
import { SOURCE_FIELDS, type HpaObject, type MetricSpec } from './objects/hpa.ts';
import { toMilli } from './quantity.ts';
import { isManifest } from './target.ts';

type Refuse = (problem: string, ...path: string[]) => never;

const DNS_LABEL = /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/;
const CONTAINER_RESOURCE = /^(cpu|memory|ephemeral-storage|hugepages-.+|.+\/.+)$/;

/** The controller puts these names into the path of a request. */
function checkPathSegment(name: string, refuse: Refuse, ...path: string[]): void {
  if (name === '') refuse('is missing', ...path);
  if (name === '.' || name === '..') refuse(`may not be "${name}"`, ...path);
  const character = /[/%]/.exec(name)?.[0];
  if (character) refuse(`may not contain "${character}"`, ...path);
}

function checkReference({ apiVersion = '', kind, name }: ObjectReference, refuse: Refuse): void {
  checkPathSegment(kind, refuse, 'kind');
  checkPathSegment(name, refuse, 'name');
  if (apiVersion.split('/').length > 2) refuse('must be GROUP/VERSION', 'apiVersion');
}

/** A target that is stored already may stay as it is. */
function checkTarget(
  target: ObjectReference,
  stored: ObjectReference | undefined,
  refuse: Refuse,
): void {
  checkReference(target, refuse);
  const isKept = stored?.kind === target.kind && stored.apiVersion === target.apiVersion;
  if (!isKept && groupOf(target.apiVersion) === '' && target.kind !== 'ReplicationController')
    refuse('must have an API group, as apps/v1 does', 'apiVersion');
}

function checkNames(metric: MetricSpec, refuse: Refuse): void {
  const field = SOURCE_FIELDS[metric.type];
  const source = metric[field];
  if (source && 'metric' in source)
    checkPathSegment(source.metric.name, refuse, field, 'metric', 'name');
  const described = metric.object?.describedObject;
  if (described)
    checkReference(described, (problem, ...path) =>
      refuse(problem, field, 'describedObject', ...path),
    );
  if (!metric.containerResource) return;
  const { name, container } = metric.containerResource;
  if (!CONTAINER_RESOURCE.test(name)) refuse('is not a resource of a container', field, 'name');
  if (!DNS_LABEL.test(container)) refuse('is not a valid container name', field, 'container');
}

function checkMetric(metric: MetricSpec, refuse: Refuse): void {
  const field = SOURCE_FIELDS[metric.type];
  const extra = Object.values(SOURCE_FIELDS).find((other) => other !== field && metric[other]);
  if (extra) refuse(`does not belong in a metric of type ${metric.type}`, extra);
  checkNames(metric, refuse);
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
export function checkAsServer(
  { spec }: HpaObject,
  scalesToZero: boolean,
  stored?: HpaObject,
): void {
  const refuse = (problem: string, ...path: (string | number)[]): never => {
    throw new InvalidField(['spec', ...path], problem);
  };
  checkTarget(spec.scaleTargetRef, stored?.spec.scaleTargetRef, (problem, ...path) =>
    refuse(problem, 'scaleTargetRef', ...path),
  );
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

/** An HPA that no server has stored yet must be one that it would take. */
export function checkManifest(hpa: Hpa): void {
  if (!isManifest(hpa.object) || hpa.object.derived) return;
  try {
    // A minimum of 0 implies its feature gate.
    checkAsServer(hpa.object, true);
  } catch (error) {
    if (!(error instanceof InvalidField)) throw error;
    throw new UserError(
      `${hpaKey(hpa)} is not a valid HPA: ${error.message}`,
      'Correct the manifest and run this again.',
    );
  }
}
