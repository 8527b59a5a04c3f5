// The readings of a scrape that its own status allows.
import { largestProposal } from '../../../decision/decide.ts';
import { windowOf, type Settings } from '../../../decision/settings.ts';
import type { MetricResult } from '../../../decision/trace.ts';
import { isExact, type Bounds } from '../../../util/bounds.ts';
import type { Frame } from './frames.ts';
import { MIDDLE, podCountsAt, proposalsOf, sharingPods, type View } from './proposals.ts';

export function wantedBy(results: MetricResult[]): number | undefined {
  const leader = largestProposal(results);
  return leader && Math.max(0, leader.proposal.replicas);
}

/** No pod came or went while its levels were measured. */
export function isSettled(frames: Frame[], index: number): boolean {
  const shared = sharingPods(frames, index);
  return !shared || isExact(shared);
}

/** What a sync's outcome proves of its recommendation, without any memory. */
function provedBy({ hpa, current, desired, isLimited, levels }: Frame, settings: Settings): Bounds {
  const bounds = { least: 0, most: Infinity };
  if (!levels.every(({ isReported }) => isReported)) return bounds;
  const risesAtOnce = windowOf(hpa, 'scaleUp', settings) === 0;
  if (desired < current) bounds.most = desired;
  else if (isLimited === false && risesAtOnce) bounds.most = desired;
  // Without `behavior`, an older recommendation can be what raised it.
  if (desired > current && hpa.behavior && current >= hpa.minReplicas)
    bounds.least = desired + Number(isLimited === true);
  return bounds;
}

/** The likeliest first. If the status allows none, its spec was not today's, and all are kept. */
export function viewsOf(
  frames: Frame[],
  index: number,
  settings: Settings,
  leans = [MIDDLE],
): View[] {
  const frame = frames[index];
  if (!frame || frame.levels.length === 0) return [];
  const views = podCountsAt(frames, index, settings).flatMap((pods) =>
    leans.map((lean) => ({ frame, pods, lean })),
  );
  if (views.length < 2) return views;
  const { least, most } = provedBy(frame, settings);
  const allowed = views.filter((view) => {
    const wanted = wantedBy(proposalsOf(view, frame.current, frame.hpa, settings)) ?? least;
    return wanted >= least && wanted <= most;
  });
  return allowed.length > 0 ? allowed : views;
}

/** The reading with the fewest pods, and so the least work, though at the top of its error. */
export function leanestView(frames: Frame[], index: number, settings: Settings): View[] {
  return viewsOf(frames, index, settings, [1])
    .toSorted((a, b) => a.pods - b.pods)
    .slice(0, 1);
}
