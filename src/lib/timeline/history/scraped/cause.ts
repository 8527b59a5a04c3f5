// The reason for one change. It is given only if every trial that ends at the new count agrees on it.
import type { Reason } from '../../../decision/trace.ts';
import type { Hpa } from '../../../kube/hpa.ts';
import { unique } from '../../../util/lists.ts';
import type { Doubt } from '../past.ts';
import type { Change } from './changes.ts';
import { isPartial, type Frame } from './frames.ts';
import { mayBeAtLimit, mayHaveGrownSince, wantedMore } from './ties.ts';
import { specsAround, trialsOf, type Surroundings, type Trial } from './trials.ts';

export interface Cause {
  reason: Reason;
  /** A trial that shows it. */
  trial?: Trial;
  /** That trial ends at the very count. */
  isReproduced?: boolean;
  doubt?: Doubt;
  /** Every metric has values, and none asks for a move that way. */
  isAgainstMetrics?: boolean;
}

/** A sync between two scrapes read levels that neither has, so its count can be this far from theirs. */
const SLACK = 0.15;
const LIMITS: Reason[] = ['TooManyReplicas', 'TooFewReplicas', 'ScaleUpLimit', 'ScaleDownLimit'];

export const isLimit = (reason: Reason): boolean => LIMITS.includes(reason);
const undetermined = (doubt: Doubt): Cause => ({ reason: 'Undetermined', doubt });
const eitherOf = (reasons: Reason[]): Cause => undetermined({ kind: 'EitherReason', reasons });
const byMetric = ({ from, to }: Change): Reason => (to > from ? 'AboveTarget' : 'BelowTarget');

function limitAt({ from, to }: Change, { minReplicas, maxReplicas }: Hpa): Reason {
  if (to > from) return to === maxReplicas ? 'TooManyReplicas' : 'ScaleUpLimit';
  return to === minReplicas ? 'TooFewReplicas' : 'ScaleDownLimit';
}

/** A count outside the bounds is corrected before any metric is read. */
function correction({ from, to }: Change, { minReplicas, maxReplicas }: Hpa): Reason | undefined {
  if (from > maxReplicas && to === maxReplicas) return 'AboveMaxReplicas';
  return from > 0 && from < minReplicas && to === minReplicas ? 'BelowMinReplicas' : undefined;
}

const asksThatWay = ({ from, to }: Change, { trace }: Trial): boolean =>
  ((trace.settlement?.recommended ?? from) - from) * (to - from) > 0;

function agreedBy(matches: [Trial, ...Trial[]], change: Change, hasOwnValues: boolean): Cause {
  const [first] = matches;
  const reasons = unique(matches.map(({ trace }) => trace.reason));
  // That the metric moved it is true whether or not a window had a say, which only the sync's own values can show.
  const plain =
    matches.find(({ trace }) => trace.reason === byMetric(change)) ??
    matches.find((trial) => asksThatWay(change, trial));
  const isWindowSure = reasons.length === 1 && hasOwnValues;
  if (plain && !isWindowSure && !reasons.some(isLimit))
    return { reason: byMetric(change), trial: plain, isReproduced: true };
  if (reasons.length === 1) return { reason: first.trace.reason, trial: first, isReproduced: true };
  return { ...eitherOf(reasons), trial: first, isReproduced: true };
}

/** A trial whose metrics ask for a move that way, if the trials end around the new count. */
function nearMiss(change: Change, trials: Trial[]): Trial | undefined {
  const { from, to } = change;
  const ends = trials.map(({ trace }) => trace.desired ?? from);
  const slack = Math.max(1, SLACK * to);
  if (to < Math.min(...ends) - slack || to > Math.max(...ends) + slack) return undefined;
  const missBy = ({ trace }: Trial) => Math.abs((trace.desired ?? from) - to);
  const moves = ({ trace: { reason, desired = from } }: Trial) =>
    (desired - from) * (to - from) > 0 &&
    // Nothing gets past a limit.
    !(isLimit(reason) && (to - desired) * (to - from) > 0);
  return trials
    .filter((trial) => asksThatWay(change, trial) && moves(trial))
    .sort((a, b) => missBy(a) - missBy(b))[0];
}

/** The status of the sync itself says that a limit cut it short. */
function limitedCause(change: Change, specs: Hpa[], matches: Trial[], trials: Trial[]): Cause {
  const reasons = unique(
    matches.length > 0
      ? matches.map(({ trace }) => trace.reason)
      : specs.map((hpa) => limitAt(change, hpa)),
  );
  const [reason] = reasons;
  const trial = matches[0] ?? trials[0];
  const shown = { trial, isReproduced: matches.length > 0 };
  return reason && reasons.length === 1 ? { reason, ...shown } : { ...eitherOf(reasons), ...shown };
}

export function causeOf(
  change: Change,
  next: Change | undefined,
  frame: Frame,
  around: Surroundings,
): Cause {
  if (change.seen === 'acrossHole') return undetermined({ kind: 'InHole' });
  const specs = specsAround(change, around.frames);
  const corrected = specs.map((hpa) => correction(change, hpa)).find(Boolean);
  if (corrected) return { reason: corrected };

  const isLimited = change.seen === 'inStatus' ? frame.isLimited : undefined;
  const trials = trialsOf(change, around);
  const matches = trials.filter(
    (trial) =>
      trial.trace.desired === change.to &&
      (isLimited ?? isLimit(trial.trace.reason)) === isLimit(trial.trace.reason),
  );
  if (isLimited) return limitedCause(change, specs, matches, trials);
  if (trials.length === 0) return undetermined({ kind: 'NoValues' });

  const hasOwnValues =
    change.seen === 'inStatus' && frame.levels.every(({ isReported }) => isReported);
  const isInDoubt = isLimited === undefined && mayBeAtLimit(change, trials, around);
  const [first, ...more] = matches;
  if (first) {
    const isCutShort = isLimit(first.trace.reason) && wantedMore(change, next, frame);
    const others = more.filter(({ trace }) => !isCutShort || trace.reason !== byMetric(change));
    const cause = agreedBy([first, ...others], change, hasOwnValues);
    if (isLimit(cause.reason) && !isCutShort && mayHaveGrownSince(change, first, around.frames))
      return { ...cause, ...eitherOf([byMetric(change), cause.reason]) };
    // A metric without series can only have asked for more, and that would change these reasons.
    const mayBeOther = change.to > change.from ? !isLimit(cause.reason) : isLimit(cause.reason);
    return isPartial(frame) && isInDoubt && mayBeOther ? undetermined({ kind: 'NoValues' }) : cause;
  }
  const near = nearMiss(change, trials);
  if (near && !isInDoubt && !(isLimited === undefined && isLimit(near.trace.reason)))
    return { reason: byMetric(change), trial: near };
  if (near) return { ...eitherOf([byMetric(change), limitAt(change, frame.hpa)]), trial: near };
  if (isPartial(frame)) return undetermined({ kind: 'NoValues' });
  return {
    ...undetermined({ kind: hasOwnValues ? 'AgainstRules' : 'NotSeen' }),
    isAgainstMetrics: !trials.some((trial) => asksThatWay(change, trial)),
  };
}
