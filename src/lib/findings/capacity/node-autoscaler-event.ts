import { occurrences, reporterOf, type KubeEvent } from '../../kube/objects/event.ts';
import { unschedulablePods } from '../../snapshot/needs/signs.ts';
import type { Subject } from '../../snapshot/subject.ts';

/** The last thing that the cluster autoscaler or Karpenter said about these pods. */
export function nodeAutoscalerEvent(
  subject: Subject,
): { event: KubeEvent; nodeIsComing: boolean } | undefined {
  const event = unschedulablePods(subject)
    .flatMap(({ metadata }) => subject.eventsAbout('Pod', metadata.name))
    .filter(
      (each) => /autoscaler|karpenter/.test(reporterOf(each)) || each.reason.includes('ScaleUp'),
    )
    .sort((a, b) => occurrences(a).last - occurrences(b).last)
    .at(-1);
  return (
    event && {
      event,
      nodeIsComing: event.reason === 'TriggeredScaleUp' || event.reason === 'Nominated',
    }
  );
}
