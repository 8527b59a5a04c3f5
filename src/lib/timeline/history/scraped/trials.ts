// Runs the controller's rules from the count before a change, once for each way that the scrapes
// around it can be read. Two syncs can fall between scrapes, so a trial may take several.
import { remember, weigh } from '../../../decision/decide.ts';
import type { History } from '../../../decision/history.ts';
import type { Settings } from '../../../decision/settings.ts';
import type { Trace } from '../../../decision/trace.ts';
import type { Hpa } from '../../../kube/hpa.ts';
import { unique, uniqueBy } from '../../../util/lists.ts';
import type { Change } from './changes.ts';
import { neighbours, type Frame } from './frames.ts';
import { MIDDLE, proposalsOf, type View } from './proposals.ts';
import type { Recollection } from './recollection.ts';
import { isSettled, leanestView, viewsOf, wantedBy } from './views.ts';

export interface Surroundings {
  frames: Frame[];
  changes: Change[];
  interval: number;
  /** The longer of that and cAdvisor's. */
  usageInterval: number;
  settings: Settings;
  recollection: Recollection;
  /** Decisions that were worked out before, by spec and values. */
  restingTraces: Map<Hpa, Map<string, Trace>>;
}

/** The last sync of a trial. */
export interface Trial {
  view: View;
  hpa: Hpa;
  history: History;
  now: number;
  trace: Trace;
  /** Of the first, where there were several. */
  firstTrace?: Trace;
}

/** In scrape intervals. */
const CLOCK_ERRORS = [0, -0.5, 0.5, -1, 1];
/** A rate blurs a step of the load, so the old level may have lasted this many intervals longer. */
const RATE_BLUR = 2;

/** The likeliest time of the sync that made a change. */
export function syncTimeOf(
  { index, seen }: Change,
  { frames, interval, settings }: Surroundings,
): number {
  const time = frames[index]?.time ?? 0;
  const period = Math.min(settings.syncPeriod, interval);
  if (seen === 'afterSync') return time;
  return seen === 'inStatus' ? time - period / 2 : time - (interval + period) / 2;
}

/** The scrapes whose levels that sync can have read, the likeliest first. */
function witnessesOf({ index, seen }: Change, frames: Frame[]): number[] {
  const at = (...offsets: number[]) => neighbours(frames, index, offsets);
  if (frames[index]?.levels.every(({ isReported }) => isReported)) {
    if (seen === 'inStatus') return [index];
    return seen === 'afterSync' ? at(1, 0) : at(0, -1);
  }
  // cAdvisor lags, and the change itself unsettles it until the new pods have a rate.
  const settled = at(1, 2, 3).find((other) => isSettled(frames, other));
  if (settled === undefined) return at(0, 1, -1);
  return [settled, ...at(0, -1).filter((other) => isSettled(frames, other))];
}

/** The spec may have been edited between the sync and the scrape. */
export function specsAround({ index }: Change, frames: Frame[]): Hpa[] {
  return unique([frames[index], frames[index - 1]].flatMap((frame) => frame?.hpa ?? []));
}

function run(
  { from, to, seen }: Change,
  start: Omit<Trial, 'trace'>,
  { interval, settings }: Surroundings,
): Trial {
  const { view, hpa } = start;
  const mostSyncs = seen !== 'beforeSync' ? 1 : Math.ceil(interval / settings.syncPeriod);
  let { history, now } = start;
  let firstTrace: Trace | undefined;
  for (let [current, syncs] = [from, 1]; ; syncs++) {
    const trace = weigh(proposalsOf(view, current, hpa, settings), {
      hpa,
      current,
      history,
      settings,
      now,
    });
    const { desired = current } = trace;
    const isOnTheWay = (desired - current) * (to - desired) > 0;
    if (!isOnTheWay || syncs === mostSyncs) return { view, hpa, history, now, trace, firstTrace };
    firstTrace ??= trace;
    history = remember(history, trace, hpa, settings, now);
    now += settings.syncPeriod;
    current = desired;
  }
}

/** A step that the HPA made proves that no window still held a count which forbids it. */
function releasing({ from, to }: Change, history: History): History {
  const allows = (replicas: number) => (to > from ? replicas >= to : replicas <= to);
  const recommendations = history.recommendations.filter(({ replicas }) => allows(replicas));
  return { ...history, recommendations };
}

/** Windows and policies each run on times of their own. */
function memoriesOf(change: Change, around: Surroundings): History[] {
  const { frames, interval, usageInterval, recollection } = around;
  const { hpa, levels = [] } = frames[change.index] ?? {};
  const now = syncTimeOf(change, around);
  const isByCadvisor = levels.some(({ isReported }) => !isReported);
  return [...CLOCK_ERRORS, ...(isByCadvisor ? [RATE_BLUR] : [])].flatMap((ofWindow) =>
    (hpa?.behavior ? CLOCK_ERRORS : [0]).map((ofPolicy) =>
      recollection.historyAt(
        now,
        ofWindow * (isByCadvisor ? usageInterval : interval),
        ofPolicy * interval,
      ),
    ),
  );
}

/**
 * Some scrape around a step up has more work than the old count could take, even on the fewest pods. Otherwise
 * an old level, taken for that of the new pods, would justify any count that someone had set.
 */
function showsNeed({ index, from }: Change, { frames, settings }: Surroundings): boolean {
  return neighbours(frames, index, [-1, 0, 1, 2, 3, 4])
    .flatMap((other) => leanestView(frames, other, settings))
    .some((view) => (wantedBy(proposalsOf(view, from, view.frame.hpa, settings)) ?? 0) > from);
}

export function trialsOf(change: Change, around: Surroundings): Trial[] {
  const { frames, settings } = around;
  const now = syncTimeOf(change, around);
  const isInDoubt =
    change.seen !== 'inStatus' && change.to > change.from && !showsNeed(change, around);
  const views = witnessesOf(change, frames).flatMap((index) =>
    isInDoubt
      ? leanestView(frames, index, settings)
      : viewsOf(frames, index, settings, [MIDDLE, 0, 1]),
  );
  const under = (memories: History[]): Trial[] =>
    specsAround(change, frames).flatMap((hpa) =>
      uniqueBy(views, (view) => wantedBy(proposalsOf(view, change.from, hpa, settings))).flatMap(
        (view) => memories.map((history) => run(change, { view, hpa, history, now }, around)),
      ),
    );
  const memories = memoriesOf(change, around);
  const trials = under(memories);
  return change.seen === 'inStatus' && trials.every(({ trace }) => trace.desired !== change.to)
    ? under(memories.map((history) => releasing(change, history)))
    : trials;
}
