import { refText } from '../../kube/hpa.ts';
import { count, listOf } from '../../util/words.ts';
import type { Rule } from '../finding.ts';
import { fix } from '../fix.ts';
import { ownActivePods } from '../../snapshot/subject.ts';

export const podsAboveMax: Rule = (subject) => {
  const { hpa, scale } = subject;
  const running = ownActivePods(subject);
  if (!scale || running.length <= hpa.maxReplicas || scale.replicas > hpa.maxReplicas) return [];
  const terminating = running.filter(({ metadata }) => metadata.deletionTimestamp).length;
  const surge = Math.max(0, running.length - terminating - scale.replicas);
  const extras = [
    ...(surge > 0 ? [`${surge} extra, as in a rollout's surge`] : []),
    ...(terminating > 0 ? [`${terminating} terminating`] : []),
  ];
  return [
    {
      code: 'PodsAboveMax',
      severity: 'info',
      actor: refText(hpa.target),
      message: `There are ${count(running.length, 'pod')} although maxReplicas is ${hpa.maxReplicas}: ${scale.replicas} asked for, and ${listOf(extras)}. The maximum bounds spec.replicas, not the number of pods.`,
      evidence: [`spec.replicas ${scale.replicas}, status.replicas ${scale.statusReplicas}`],
      fix: fix(
        surge > 0 &&
          'The surge goes when the rollout ends. To avoid it, set maxSurge to 0 in the rollout strategy.',
        terminating > 0 &&
          'Terminating pods go when their grace period ends and their finalizers are removed.',
      ),
    },
  ];
};
