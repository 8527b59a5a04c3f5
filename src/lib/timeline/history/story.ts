// A past in two or three sentences: the peak and its cause, the time capped, and the way down.
import { windowOf } from '../../decision/settings.ts';
import { clockFor } from '../../util/clock.ts';
import { highestBy } from '../../util/lists.ts';
import type { Period } from '../../util/period.ts';
import { MINUTE } from '../../util/time.ts';
import { capitalize, count } from '../../util/words.ts';
import {
  failureText,
  fightText,
  limitOf,
  mostWanted,
  shortageText,
  stayText,
  UNABLE,
} from './episode-text.ts';
import type { EpisodeKind, Stretch } from './stretch.ts';
import { isTrouble } from './overview.ts';
import {
  HPA,
  isDown,
  isUp,
  lengthOf,
  ratioOf,
  totalLength,
  type Past,
  type Rescale,
} from './past.ts';
import { lengthText, levelText, windowText } from './phrases.ts';
import { causeText } from './rescale-text.ts';

/** Steps that are further apart than this are not one climb. */
const LONGEST_PAUSE = 30 * MINUTE;

const ofKind = (stretches: Stretch[], ...kinds: EpisodeKind[]) =>
  stretches.filter(({ kind }) => kinds.includes(kind));
const overlaps = (one: Period, other: Period) => one.start <= other.end && one.end >= other.start;

const followsEdit = ({ time }: Rescale, { edits, interval }: Past): boolean =>
  edits.some((edit) => Math.abs(time - edit.time) <= interval);

export function peakOf({ moments, rescales }: Past): number | undefined {
  const counts = [
    highestBy(moments, ({ replicas }) => replicas)?.replicas,
    ...rescales.map(({ from = 0, to }) => Math.max(from, to)),
  ];
  return highestBy(counts, (each) => each ?? -1);
}

/** The unbroken run of steps one way that ends or starts at `index`. */
function runFrom(
  rescales: Rescale[],
  index: number,
  way: 1 | -1,
  goesOn: (next: Rescale, last: Rescale) => boolean,
): Rescale[] {
  const run = rescales.slice(index, index + 1);
  for (let place = index + way; ; place += way) {
    const [next, last] = [rescales[place], rescales[place - way]];
    if (!next || !last || !goesOn(next, last)) return way > 0 ? run : run.reverse();
    run.push(next);
  }
}

function steadyText(past: Past, replicas: number): string {
  const { moments, source } = past;
  const isAtMin = moments.every(({ hpa }) => hpa.minReplicas === replicas);
  const highest = highestBy(moments, ({ leader }) => (leader ? ratioOf(leader) : -1))?.leader;
  const stayed = `${count(replicas, 'replica')}${isAtMin ? ', its minimum' : ''}`;
  if (moments.every(({ reason }) => reason === 'FailedGetScale')) return 'It made no rescale.';
  if (source === 'events')
    return `It has ${stayed}, and no event of a rescale is left of this time.`;
  return `It stayed at ${stayed}${highest ? `; at its highest, ${levelText(highest)}` : ''}.`;
}

function climbText(past: Past, stretches: Stretch[], index: number, peak: number): string {
  const clock = clockFor(past);
  const top = past.rescales[index];
  if (!top) return `It began at its peak of ${count(peak, 'replica')}.`;
  const climbWith = (pause: number) =>
    runFrom(
      past.rescales,
      index,
      -1,
      (next, last) => isUp(next) && next.by === last.by && last.time - next.time <= pause,
    );
  const brisk = climbWith(LONGEST_PAUSE);
  // The last small step of a slow day is not the story.
  const climb = (brisk[0]?.from ?? 0) > 0.75 * peak ? climbWith(lengthOf(past) / 8) : brisk;
  const [first = top] = climb;
  const explained = climb.filter(({ reason }) => reason !== 'Undetermined');
  const strongest = highestBy(explained, ({ leader }) => (leader ? ratioOf(leader) : 0)) ?? top;
  const { leader, isEstimate } = strongest;
  const cause =
    leader && ratioOf(leader) > 1 && explained.length > 0
      ? levelText(leader, isEstimate)
      : causeText(strongest, past.settings);
  const when = clock(first.time) === clock(top.time) ? '' : ` at ${clock(first.time)}`;
  const origin = first.from === undefined ? '' : `, up from ${first.from}${when}`;
  // Pods that were failing before the climb put their share on the rest.
  const shortage = ofKind(stretches, 'PodsNotReady').find(
    ({ start, end }) => start < (first.after ?? first.time) && end >= first.time,
  );
  const before = shortage?.moments.findLast(({ start }) => start < first.time);
  const strain =
    before && top.by === HPA
      ? `, with only ${before.ready ?? 0} of ${before.replicas} pods Ready`
      : '';
  const edit = followsEdit(top, past) ? ', after an edit of its spec' : '';
  return `It peaked at ${count(peak, 'replica')} at ${clock(top.time)}${edit}${origin}: ${cause}${strain}.`;
}

function capText(stretches: Stretch[]): string | undefined {
  const capped = ofKind(stretches, 'AtMax');
  const longest = highestBy(capped, lengthOf);
  if (!longest) return undefined;
  const wanted = mostWanted(capped.flatMap(({ moments }) => moments));
  const often = capped.length > 1 ? ` over ${capped.length} stretches` : '';
  return `it was capped at its maximum of ${longest.moments.at(-1)?.hpa.maxReplicas ?? 0} for ${lengthText(totalLength(capped))}${often}, and wanted ${wanted === undefined ? 'more' : `up to ${wanted}`}`;
}

function delayText(stretch: Stretch, past: Past): string {
  const length = lengthOf(stretch);
  if (stretch.kind === 'MetricFailing') return `${lengthText(length)} without a metric`;
  if (stretch.kind === 'StayedHigh')
    return `${lengthText(length)} that today's behavior does not explain`;
  if (stretch.kind === 'RateLimited')
    return `${lengthText(length)} under ${limitOf(stretch, past)}`;
  const hpa = stretch.moments[0]?.hpa ?? past.hpa;
  const window = windowText(hpa, 'scaleDown', past.settings);
  const isOneWindow =
    Math.abs(length - windowOf(hpa, 'scaleDown', past.settings)) <= 2 * past.interval;
  return isOneWindow ? window : `${lengthText(length)} behind ${window}`;
}

/** The holds that follow one another without a break, around a time. */
function delaysAround(time: number, stretches: Stretch[], { interval }: Past): Stretch[] {
  const holds = ofKind(
    stretches,
    'HeldByWindow',
    'RateLimited',
    'MetricFailing',
    'StayedHigh',
  ).filter(({ moments }) => !moments[0]?.reason.startsWith('ScaleUp'));
  const near = ({ start, end }: Period) => ({
    start: start - 2 * interval,
    end: end + 2 * interval,
  });
  let chain: Stretch[] = [];
  for (const hold of holds) {
    const last = chain.at(-1);
    if (!last || !overlaps(near(last), hold)) {
      if (last && near(last).end >= time) break;
      chain = [];
    }
    chain.push(hold);
  }
  return chain.some((hold) => overlaps(near(hold), { start: time, end: time })) ? chain : [];
}

function descentText(
  past: Past,
  stretches: Stretch[],
  peakIndex: number,
  peak: number,
): string | undefined {
  const { rescales, interval, settings } = past;
  const index = rescales.findIndex((rescale, place) => place > peakIndex && isDown(rescale));
  const first = rescales[index];
  if (!first) {
    const hold = delaysAround(past.end, stretches, past).at(-1);
    return hold && hold.kind !== 'MetricFailing'
      ? `at the end it had yet to come down, after ${delayText(hold, past)}`
      : undefined;
  }
  const clock = clockFor(past);
  if (
    first.by !== HPA ||
    first.reason === 'Undetermined' ||
    first.reason === 'AboveMaxReplicas' ||
    followsEdit(first, past)
  )
    return `it dropped to ${first.to} at ${clock(first.time)}${followsEdit(first, past) ? ', after an edit of its spec' : ''} (${causeText(first, settings)})`;
  const descent = runFrom(rescales, index, 1, (next) => isDown(next) && next.by === HPA);
  const delays = delaysAround(first.time, stretches, past);
  const last = descent.findLast(({ time }) => time <= (delays.at(-1)?.end ?? 0) + 2 * interval);
  const bottom = descent.at(-1) ?? first;
  const followed =
    past.source !== 'events' &&
    descent.every(({ reason }) => reason !== 'Undetermined' && reason !== 'AboveMaxReplicas');
  // A load that ebbs for hours meets the window at every step, and is still what sets the pace.
  if (!last || !delays[0] || peak - last.to < (peak - bottom.to) / 2)
    return `it ${followed ? 'followed the metrics' : 'came'} down to ${bottom.to} by ${clock(bottom.time)}`;
  const isOver =
    (delays.at(-1)?.end ?? 0) < past.end ||
    last.reason === 'BelowTarget' ||
    last.reason === 'TooFewReplicas';
  const end = isOver ? last.time : past.end;
  const spent = delays
    .filter(({ start }) => start < end)
    .map((delay) => ({ ...delay, end: Math.min(delay.end, end) }));
  const shown = spent.length > 3 ? [highestBy(spent, lengthOf) ?? delays[0]] : spent;
  const why = shown.map((delay) => delayText(delay, past)).join(', then ');
  const took = lengthText(end - delays[0].start);
  const way = isOver
    ? `the way down to ${last.to} took ${took}`
    : `it was still on its way down, at ${last.to}, after ${took}`;
  return `${way}: ${shown === spent ? '' : 'above all '}${why}`;
}

/** The worst of what the other sentences do not tell. */
function troubleText(past: Past, stretches: Stretch[]): string | undefined {
  const clock = clockFor(past);
  const longest = (kind: EpisodeKind) =>
    highestBy(ofKind(stretches, kind), (each) => lengthOf(each));
  const during = (stretch: Stretch) => {
    const { length: times } = ofKind(stretches, stretch.kind);
    const when =
      lengthOf(stretch) === 0
        ? `at ${clock(stretch.start)}`
        : `for ${lengthText(lengthOf(stretch))} from ${clock(stretch.start)}`;
    return times > 1 ? `${when} (one of ${times} such episodes)` : when;
  };
  const [stuck, fight, failure, low, shortage, flap, high] = (
    [
      'UnableToScale',
      'Overwritten',
      'MetricFailing',
      'StayedLow',
      'PodsNotReady',
      'Flapping',
      'StayedHigh',
    ] as const
  ).map(longest);
  if (stuck) return `${during(stuck)}, ${UNABLE}`;
  if (fight) return `${during(fight)}, ${fightText(fight)}`;
  if (failure) return `${during(failure)}, ${failureText(failure)}`;
  if (low) return `${during(low)}, ${stayText(low)}`;
  if (shortage) return `${during(shortage)}, ${shortageText(shortage)}`;
  if (flap) return `it flapped ${during(flap)}`;
  // After a rescale, the way down tells of it.
  if (high && past.rescales.length === 0) return `${during(high)}, ${stayText(high)}`;
  const unseen = totalLength(ofKind(stretches, 'NoData'));
  return unseen > lengthOf(past) / 50
    ? `there is no data for ${lengthText(unseen)} of this time`
    : undefined;
}

export function storyOf(past: Past, stretches: Stretch[]): string {
  const peak = peakOf(past);
  if (peak === undefined) return 'There is no data on this HPA in this time.';
  const { rescales } = past;
  const peakIndex = rescales.findIndex(
    (rescale) => rescale.to === peak && !isDown(rescale) && rescale.reason !== 'BelowTarget',
  );
  const trouble = troubleText(past, stretches);
  // The HPA only made up for what another writer took, or that writer only undid its own step.
  const top = rescales[peakIndex];
  const fight = ofKind(stretches, 'Overwritten').find(({ start }) => top && start <= top.time);
  if (top && fight && trouble && past.moments[0]?.replicas === peak)
    return `${capitalize(trouble)}. It began at its peak of ${count(peak, 'replica')}.`;
  const opening =
    rescales.length === 0 ? steadyText(past, peak) : climbText(past, stretches, peakIndex, peak);
  const isTold =
    fight?.rescales.length === 1 &&
    fight.rescales[0] === top &&
    stretches.filter(isTrouble).length === 1;
  const clauses = [
    capText(stretches),
    descentText(past, stretches, peakIndex, peak),
    isTold ? undefined : trouble,
  ].filter((clause) => clause !== undefined);
  const sentences =
    clauses.length > 2 ? [clauses.slice(0, 2).join('; '), ...clauses.slice(2)] : clauses;
  return [opening, ...sentences.map((sentence) => `${capitalize(sentence)}.`)].join(' ');
}
