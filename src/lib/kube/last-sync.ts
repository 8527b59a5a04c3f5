import { timeOf } from '../util/time.ts';
import { conditionOf, type Condition } from './objects/fields.ts';
import type { HpaObject } from './objects/hpa.ts';

/** What the controller last wrote about an HPA. */
export interface LastSync {
  currentReplicas: number;
  /** Undefined if it was never computed, which the API reports as 0. */
  desiredReplicas?: number;
  lastScaleTime?: number;
  ableToScale?: Condition;
  scalingActive?: Condition;
  scalingLimited?: Condition;
  /** The condition that says why that sync stopped, if it did. */
  failure?: Condition;
  /** The limit that it ran into, if any. */
  limitedBy?: string;
  /** That sync changed the count from `currentReplicas` to `desiredReplicas`. */
  rescaled: boolean;
  /** It got as far as a recommendation, so its metrics and all three conditions are fresh. */
  recommended: boolean;
}

export function readLastSync(object: HpaObject): LastSync | undefined {
  const {
    status,
    spec: { minReplicas = 1, maxReplicas },
  } = object;
  const { currentReplicas = 0, desiredReplicas = 0, conditions = [] } = status ?? {};
  if (conditions.length === 0 && currentReplicas === 0 && desiredReplicas === 0) return undefined;
  const ableToScale = conditionOf(object, 'AbleToScale');
  const scalingActive = conditionOf(object, 'ScalingActive');
  const scalingLimited = conditionOf(object, 'ScalingLimited');
  const rescaled = ableToScale
    ? ableToScale.reason === 'SucceededRescale'
    : desiredReplicas > 0 && desiredReplicas !== currentReplicas;
  const inRange = currentReplicas >= minReplicas && currentReplicas <= maxReplicas;
  const active = scalingActive
    ? scalingActive.status === 'True'
    : Boolean(status?.currentMetrics?.length);
  const meansZero = active || scalingActive?.reason === 'ScalingDisabled';
  return {
    currentReplicas,
    desiredReplicas: desiredReplicas > 0 || meansZero ? desiredReplicas : undefined,
    lastScaleTime: timeOf(status?.lastScaleTime),
    ableToScale,
    scalingActive,
    scalingLimited,
    failure: [ableToScale, scalingActive].find((condition) => condition?.status === 'False'),
    limitedBy: scalingLimited?.status === 'True' ? scalingLimited.reason : undefined,
    rescaled,
    recommended: active && (inRange || !rescaled) && ableToScale?.reason !== 'FailedGetScale',
  };
}

/** From 1.37 the status says which edit of the spec it is about. Undefined where it does not. */
export function hasSeenSpec({ metadata: { generation }, status }: HpaObject): boolean | undefined {
  const observed = status?.observedGeneration;
  return generation === undefined || observed === undefined ? undefined : observed >= generation;
}

/** The count that the last sync left behind. */
export function countAfter(last: LastSync): number {
  return (last.rescaled ? last.desiredReplicas : undefined) ?? last.currentReplicas;
}
