import { refText, scaledObjectName } from '../../kube/hpa.ts';
import { isManifest } from '../../kube/target.ts';
import type { Case } from '../../memory/case.ts';
import { count } from '../../util/words.ts';
import type { Draft, Rule } from '../finding.ts';
import { locationOf } from '../fix.ts';
import { separateSelectors } from '../workload/separate-selectors.ts';
import { keepOne } from './keep-one.ts';

function consequence({ settings }: Case): string {
  return settings.rules.refusesSharedPods
    ? 'The controller then scales neither on metrics, and only enforces their min and max.'
    : "Each acts on its own metrics and overwrites the other's count.";
}

export const multipleAutoscalers: Rule = (subject) =>
  subject.rivals.map(({ hpa: other, sameTarget, sharedPods }): Draft => {
    const { hpa } = subject;
    const owner = scaledObjectName(other);
    const who = `HPA ${other.name}${owner ? ` (from ScaledObject/${owner})` : ''}`;
    return {
      code: 'MultipleAutoscalers',
      severity: isManifest(hpa.object) || isManifest(other.object) ? 'warning' : 'error',
      actor: `HorizontalPodAutoscaler/${other.name}`,
      message: sameTarget
        ? `${who} also scales ${refText(hpa.target)}. ${consequence(subject)}`
        : `${who} selects ${count(sharedPods, 'pod')} that this one selects too. ${consequence(subject)}`,
      evidence: [hpa, other].map(
        (each) =>
          `${each.name}: ${refText(each.target)}, min ${each.minReplicas}, max ${each.maxReplicas}`,
      ),
      fix: sameTarget ? keepOne(hpa, other) : separateSelectors(subject, refText(other.target)),
      location: locationOf(hpa.object.origin),
    };
  });
