// The cause of one rescale, in a sentence.
import type { Settings } from '../../decision/settings.ts';
import type { Reason } from '../../decision/trace.ts';
import { listOf } from '../../util/words.ts';
import { HPA, isUp, KEDA, UNKNOWN, type Doubt, type Rescale, type Sign } from './past.ts';
import { levelText, rateLimitText, windowText, writerText } from './phrases.ts';

const SIGNS: Record<Sign, string> = {
  OutOfRange: 'the HPA never sets that count',
  NotDesired: "the HPA's status asked for another count",
  TakenBack: 'the HPA took it back at once',
};

const DOUBTS: Record<Exclude<Doubt['kind'], 'EitherReason'>, string> = {
  InHole: 'it happened while there is no data',
  NoValues: "a metric's values were not kept",
  NotSeen: 'no value that was seen leads to that count',
  AgainstRules: "the values in the HPA's status do not lead to that count under these rules",
};

const DECIDERS: Partial<Record<Reason, string>> = {
  TooManyReplicas: 'the maximum',
  TooFewReplicas: 'the minimum',
  ScaleUpLimit: 'a rate limit',
  ScaleDownLimit: 'a rate limit',
  ScaleUpStabilized: 'the window',
  ScaleDownStabilized: 'the window',
};

function doubtText(doubt: Doubt | undefined): string {
  if (doubt?.kind !== 'EitherReason') return doubt ? DOUBTS[doubt.kind] : 'no event says why';
  const deciders = new Set(doubt.reasons.map((reason) => DECIDERS[reason] ?? 'the metric alone'));
  return `${listOf([...deciders], 3, 'or')} may have set that count`;
}

/** What stood between the metrics and the count, as a clause. */
function obstacleText(rescale: Rescale, settings: Settings): string | undefined {
  const { reason, hpa, rateLimit, to } = rescale;
  switch (reason) {
    case 'TooManyReplicas':
      return `the maximum is ${to}`;
    case 'TooFewReplicas':
      return `the minimum is ${to}`;
    case 'ScaleUpLimit':
    case 'ScaleDownLimit':
      return `${rateLimitText(hpa, rateLimit)} allowed ${to}`;
    case 'ScaleUpStabilized':
      return `the lowest in ${windowText(hpa, 'scaleUp', settings)} was ${to}`;
    case 'ScaleDownStabilized':
      return `the highest in ${windowText(hpa, 'scaleDown', settings)} was ${to}`;
    default:
      return undefined;
  }
}

/** As a clause that starts with a metric's name or in lower case. */
export function causeText(rescale: Rescale, settings: Settings): string {
  const { by, reason, leader, isEstimate, wanted, stated, doubt, sign, to } = rescale;
  if (by === KEDA)
    return to === 0
      ? 'KEDA scaled it to zero, which the HPA does not do'
      : 'KEDA woke it from zero';
  if (sign === 'OutOfRange' && rescale.from === 0)
    return `set by ${writerText(by)}: the HPA does not scale up from zero`;
  if (by !== HPA && by !== UNKNOWN)
    return `set by ${writerText(by)}${sign ? `: ${SIGNS[sign]}` : ', not by the HPA'}`;
  if (stated !== undefined) return stated;
  if (reason === 'AboveMaxReplicas') return `the count was above the maximum of ${to}`;
  if (reason === 'BelowMinReplicas') return `the count was below the minimum of ${to}`;
  const level = leader && levelText(leader, isEstimate);
  if (reason === 'Undetermined')
    return `unexplained: ${level ? `${level}; ` : ''}${doubtText(doubt)}`;
  const obstacle = obstacleText(rescale, settings);
  if (!level)
    return (
      obstacle ??
      (isUp(rescale) ? 'a metric was above its target' : 'all metrics were below target')
    );
  const steps = rescale.hasSeveralSteps ? ' (in several steps)' : '';
  if (!obstacle) return level + steps;
  return `${level}${wanted === undefined || wanted === to ? '' : ` and asked for ${wanted}`}, but ${obstacle}${steps}`;
}
