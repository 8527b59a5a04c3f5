import { decide } from '../../decision/decide.ts';
import { NO_HISTORY } from '../../decision/history.ts';
import { decisionInput } from '../../decision/input.ts';
import { refText } from '../../kube/hpa.ts';
import { isPerPod } from '../../kube/metric.ts';
import { groupByOwner } from '../../kube/pod.ts';
import { matches, parseSelector, selectorText } from '../../kube/selector.ts';
import { isManifest, referenceTo } from '../../kube/target.ts';
import type { Case } from '../../memory/case.ts';
import { count, listOf } from '../../util/words.ts';
import type { Draft, Rule } from '../finding.ts';
import { locationOf } from '../fix.ts';
import { actorOf, podNames } from './owners.ts';
import { separateSelectors } from './separate-selectors.ts';

/** The count the metrics would lead to if the selector matched only the target's own pods. */
export function countWithoutForeignPods(subject: Case): number | undefined {
  const foreign = new Set(subject.foreignPods.map(({ metadata }) => metadata.name));
  const isOwn = (name: string): boolean => !foreign.has(name);
  const input = decisionInput({ ...subject, rivals: [] }, subject.settings);
  const readings = input.readings.map((reading) => {
    if (reading.kind === 'podUsage') {
      return { ...reading, items: reading.items.filter(({ metadata }) => isOwn(metadata.name)) };
    }
    if (reading.kind !== 'samples') return reading;
    return { ...reading, samples: new Map([...reading.samples].filter(([name]) => isOwn(name))) };
  });
  const pods = input.pods.filter(({ name }) => isOwn(name));
  return decide({ ...input, pods, readings }, subject.settings, NO_HISTORY, subject.now).settlement
    ?.desired;
}

/** Before any pod exists: the other manifests whose pod template the selector would match. */
function inManifests(subject: Case): Draft[] {
  const { store, hpa, workload, scale } = subject;
  const selector = parseSelector(scale?.selector ?? '');
  if (!workload || !isManifest(workload) || !selector?.length) return [];
  return store.list('workloads', hpa.namespace).flatMap((other): Draft | [] => {
    const labels = other.spec?.template?.metadata?.labels;
    if (other === workload || !isManifest(other) || !labels || !matches(selector, labels))
      return [];
    const actor = refText(referenceTo(other));
    return {
      code: 'SelectorOverlap',
      severity: 'warning',
      actor,
      message: `The HPA will also count the pods of ${actor}, since it selects pods by label alone.`,
      evidence: [
        `selector ${scale?.selector ?? ''} matches its pod labels ${selectorText({ matchLabels: labels })}`,
      ],
      fix: separateSelectors(subject, actor),
      location: locationOf(other.origin),
    };
  });
}

export const selectorOverlap: Rule = (subject) => {
  const { hpa, foreignPods, scale } = subject;
  const usesPods = hpa.metrics.some((metric) => isPerPod(metric) || metric.targetType === 'Value');
  if (!usesPods) return [];
  if (foreignPods.length === 0) return inManifests(subject);
  const without = countWithoutForeignPods(subject);
  return groupByOwner(foreignPods, subject.ownerOf).map(({ owner, pods }): Draft => {
    const whose = owner ? `of ${refText(owner)}` : 'with no owner';
    const changesAnswer = without !== undefined && without !== subject.trace.desired;
    const names = listOf(podNames(pods));
    return {
      code: 'SelectorOverlap',
      severity: changesAnswer && !subject.trace.settlement?.stabilizedBy ? 'error' : 'warning',
      actor: actorOf({ owner, pods }),
      message: `The HPA also counts ${count(pods.length, 'pod')} ${whose}, since it selects pods by label alone.${without === undefined ? '' : ` Without other owners' pods the answer is ${without}.`}`,
      evidence: [`selector ${scale?.selector ?? ''} matches ${names}`],
      fix: separateSelectors(subject, owner ? refText(owner) : names),
    };
  });
};
