import { refText } from '../../../kube/hpa.ts';
import { referenceTo } from '../../../kube/target.ts';
import { changeHpa, mergePatch } from '../../fix.ts';
import type { Actor } from './actor.ts';

export const argoRollouts: Actor = {
  managers: /^rollouts-controller$/,
  assess({ hpa, store, scale }) {
    const { target } = hpa;
    const rollout = store
      .workloadsScalingOthers()
      .find(
        ({ metadata, spec }) =>
          metadata.namespace === hpa.namespace &&
          spec?.workloadRef?.kind === target.kind &&
          spec.workloadRef.name === target.name,
      );
    if (!rollout) return undefined;
    const scaleTargetRef = referenceTo(rollout);
    const scaleDown = rollout.spec?.workloadRef?.scaleDown ?? 'never';
    return {
      actor: refText(scaleTargetRef),
      stance: 'resets',
      active: scale?.replicas === 0,
      when: 'to zero',
      message: `${refText(scaleTargetRef)} runs the pods and uses ${refText(target)} only as its template${scaleDown === 'never' ? '' : ', which it scales to zero'}, so the HPA scales the wrong object.`,
      evidence: [`its workloadRef is ${refText(target)}, with scaleDown: ${scaleDown}`],
      fix: [
        'Point the HPA at the Rollout.',
        ...changeHpa(hpa, { scaleTargetRef }, { scaleTargetRef }),
      ],
    };
  },
};

export const flagger: Actor = {
  managers: /^flagger$/,
  assess({ hpa, store }) {
    const { name } = hpa.target;
    const canary = store
      .list('canaries', hpa.namespace)
      .find(({ spec }) => [spec.targetRef.name, `${spec.targetRef.name}-primary`].includes(name));
    if (!canary) return undefined;
    const original = canary.spec.targetRef.name;
    const autoscalerRef = {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      name: hpa.name,
    };
    const scaleTargetRef = { name: original };
    return {
      actor: `Flagger (Canary/${canary.metadata.name})`,
      stance: canary.spec.autoscalerRef ? 'harmless' : 'resets',
      when: 'at each promotion',
      evidence: ['the Canary has no autoscalerRef'],
      fix: [
        `Aim the HPA at ${original} and name it in the Canary; Flagger then makes a copy for the primary.`,
        ...(name === original ? [] : changeHpa(hpa, { scaleTargetRef }, { scaleTargetRef })),
        mergePatch(hpa.namespace, `canary/${canary.metadata.name}`, { spec: { autoscalerRef } }),
      ],
    };
  },
};
