import { podRequest } from '../../decision/requests.ts';
import { refText } from '../../kube/hpa.ts';
import { metricLabel, type Metric } from '../../kube/metric.ts';
import type { Pod, PodSpec } from '../../kube/objects/pod.ts';
import { ownerText } from '../../kube/pod.ts';
import { knownTargetKind } from '../../kube/target.ts';
import type { Case } from '../../memory/case.ts';
import { groupBy, unique } from '../../util/lists.ts';
import { listOf } from '../../util/words.ts';
import type { Draft, Rule } from '../finding.ts';
import { fix, kubectl, locationOf, objectArgument, specHolder, type FixPart } from '../fix.ts';

/** The container that lacks the request; '' if it is the pod-level request that is missing. */
function lacking(spec: PodSpec, metric: Metric, { settings }: Case): string | undefined {
  const request = podRequest(spec, metric, settings.rules);
  if (typeof request === 'bigint' || request.cause !== 'MissingRequest') return undefined;
  return request.container ?? '';
}

function addRequest(subject: Case, metric: Metric, container: string): FixPart[] {
  const { hpa, workload } = subject;
  const template = workload?.spec?.template?.spec;
  const inTemplate = template?.containers.some(({ name }) => name === container);
  const example = `${metric.name}=${metric.name === 'cpu' ? '100m' : '128Mi'}`;
  const where = container ? `container ${container}` : 'the pod';
  if (template && lacking(template, metric, subject) === undefined) {
    const declared = [...template.containers, ...(template.initContainers ?? [])];
    return [
      declared.some(({ name }) => name === container)
        ? 'The pod template has the request, so this clears when these pods are replaced.'
        : `The pod template has no ${where}, so it is probably injected. Set its request in the injector, or use a ContainerResource metric on your own container in ${specHolder(hpa)}.`,
    ];
  }
  const canSet = inTemplate && knownTargetKind(hpa.target)?.builtIn && !workload?.origin;
  const target = objectArgument(hpa.target);
  return [
    `Give ${where} a ${metric.name} request near its usual usage${canSet ? ', for example (this restarts the pods):' : '.'}`,
    canSet &&
      kubectl(hpa.namespace, 'set', 'resources', target, '-c', container, `--requests=${example}`),
    `Or use an AverageValue target in ${specHolder(hpa)}, which needs no requests.`,
  ];
}

function inPods(subject: Case, metric: Metric): Draft[] {
  const culprit = (pod: Pod) => lacking(pod.spec, metric, subject);
  const affected = subject.pods.filter((pod) => culprit(pod) !== undefined);
  return [...groupBy(affected, (pod) => ownerText(subject.ownerOf(pod)))].map(([owner, pods]) => {
    const containers = unique(pods.map((pod) => culprit(pod) ?? ''));
    const names = pods.map(({ metadata }) => metadata.name);
    const foreign = pods.every((pod) => subject.foreignPods.includes(pod));
    const what = containers[0] ? `Container ${listOf(containers)}` : 'The pod-level resources';
    return {
      code: 'MissingRequests',
      severity: 'error',
      actor: owner === 'no owner' ? `Pod/${names[0] ?? ''}` : owner,
      message: `${what} of ${listOf(names, 2)} has no ${metric.name} request, and one such pod fails the whole ${metricLabel(metric)} metric.`,
      evidence: [`the target is a percentage of the request; the pods' owner is ${owner}`],
      fix: foreign
        ? fix(
            `These pods are not ${refText(subject.hpa.target)}'s, but match its selector (${subject.scale?.selector ?? ''}). Change their labels, give them a request, or delete them if they have finished.`,
          )
        : fix(...addRequest(subject, metric, containers[0] ?? '')),
    };
  });
}

function inTemplate(subject: Case, metric: Metric): Draft[] {
  const { workload, hpa } = subject;
  const template = workload?.spec?.template?.spec;
  const container = template && lacking(template, metric, subject);
  if (container === undefined) return [];
  return [
    {
      code: 'MissingRequests',
      severity: 'warning',
      actor: refText(hpa.target),
      message: `${container ? `Container ${container}` : 'The pod template'} of ${refText(hpa.target)} has no ${metric.name} request, so the ${metricLabel(metric)} metric will fail unless a LimitRange adds one.`,
      evidence: ['the target is a percentage of the request'],
      fix: fix(...addRequest(subject, metric, container)),
      location: locationOf(workload?.origin),
    },
  ];
}

export const missingRequests: Rule = (subject) =>
  subject.hpa.metrics
    .filter(({ targetType }) => targetType === 'Utilization')
    .flatMap((metric) => (subject.pods.length > 0 ? inPods : inTemplate)(subject, metric));
