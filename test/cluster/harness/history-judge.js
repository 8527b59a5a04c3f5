// Compares a history with the statuses that the real controller wrote.

/** How late the harness may hear of a status. */
const DELAY = 1000;

/** The reasons that are true of a sync. Its status names a limit, and its proposal shows a window. */
function trueReasons({ currentReplicas: from, desiredReplicas: to, conditions }, proposed) {
  const limit = conditions.find(
    ({ type, status }) => type === 'ScalingLimited' && status === 'True',
  );
  if (limit) return [limit.reason];
  const byMetric = to > from ? 'AboveTarget' : 'BelowTarget';
  if (proposed === to) return [byMetric];
  const window = proposed > to ? 'ScaleUpStabilized' : 'ScaleDownStabilized';
  // Where the window only shortened the step, it is still true that the metric caused it.
  return (proposed - from) * (to - from) > 0 ? [window, byMetric] : [window];
}

const withoutRepeats = (counts) => counts.filter((count, index) => count !== counts[index - 1]);

function isSubsequence(some, all) {
  let found = 0;
  for (const each of all) if (each === some[found]) found++;
  return found === some.length;
}

/** Gives a verdict on each listed rescale, and says what is wrong with the list itself. */
export function judge(
  { rescales, start, end },
  { scenario, rescales: real, proposals, seen },
  profile,
) {
  const faults = [];
  if (proposals.length < real.length) faults.push('the log lacks a rescale');
  const inPeriod = seen[profile].filter(
    ({ time, desired }) => desired && time > Date.parse(start) && time < Date.parse(end),
  );
  const scraped = withoutRepeats(inPeriod.map(({ desired }) => desired));
  const listed =
    rescales.length > 0 ? [rescales[0].from, ...rescales.map(({ to }) => to)] : scraped.slice(0, 1);
  if (!isSubsequence(scraped, listed))
    faults.push(`scrapes saw ${scraped}, and the list has ${listed}`);
  if (rescales.some(({ from }, index) => from !== listed[index]))
    faults.push('the list has a break');

  let next = 0;
  const verdicts = rescales.map((rescale) => {
    const { to, time, after, by, reason } = rescale;
    const isThat = (sync, index) =>
      index >= next &&
      sync.status.desiredReplicas === to &&
      sync.time > Date.parse(after) - DELAY &&
      sync.time < Date.parse(time) + DELAY;
    const index = real.findIndex(isThat);
    if (index < 0) return { verdict: 'invented', rescale };
    next = index + 1;
    const truth = trueReasons(real[index].status, proposals[index]);
    let verdict = truth.includes(reason) && by === 'hpa' ? 'right' : 'wrong';
    if (reason === 'Undetermined' && ['hpa', 'unknown'].includes(by)) verdict = 'unexplained';
    return { verdict, truth, rescale, namespace: scenario.namespace };
  });
  return { faults, verdicts };
}
