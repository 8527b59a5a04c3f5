import { windowOf } from '../../decision/settings.ts';
import { isPerPod } from '../../kube/metric.ts';
import type { DecidedCase } from '../../memory/case.ts';
import type { Release } from '../../memory/release.ts';
import { formatDuration, SECOND } from '../../util/time.ts';
import { listOf } from '../../util/words.ts';
import type { MetricAccount, Threshold } from '../explanation.ts';

/** "in 2m10s" when the time is known to about one sync, else the range. */
function whenText({ earliest, latest }: Release, { now, settings, trace }: DecidedCase): string {
  const { syncPeriod } = settings;
  const [from = '', to = ''] = [earliest, latest].map((time) =>
    formatDuration(Math.ceil((time - now) / SECOND) * SECOND),
  );
  if (latest - now <= syncPeriod)
    return trace.desired === trace.current ? 'at the next sync' : 'at the sync after';
  if (earliest - now < SECOND) return `within ${to}`;
  return latest - earliest <= syncPeriod + 2 * SECOND ? `in ${from}` : `in ${from} to ${to}`;
}

function level(account: MetricAccount, { text }: Threshold, named: boolean): string {
  const isTotal = !isPerPod(account) && account.targetType === 'AverageValue';
  const onReady = account.pods.some(({ group }) => group === 'unready' || group === 'missing');
  return `${named ? `${account.name} ` : ''}${text}${isTotal ? ' in total' : ''}${onReady ? ' on the ready pods' : ''}`;
}

function stepUp(accounts: MetricAccount[]): string | undefined {
  const ways = accounts.flatMap((account) => {
    const { scaleUp } = account.thresholds;
    return scaleUp
      ? `to ${scaleUp.replicas} at ${level(account, scaleUp, accounts.length > 1)}`
      : [];
  });
  return ways.length > 0 ? `up ${listOf(ways, 3, 'or')}` : undefined;
}

/** Scaling down takes every metric, so each that still holds the count needs a threshold. */
function stepDown(accounts: MetricAccount[], current: number, ofAll = false): string | undefined {
  const holding = accounts.filter(
    ({ proposedReplicas = current }) => ofAll || proposedReplicas >= current,
  );
  const levels = holding.flatMap((account) => {
    const { scaleDown } = account.thresholds;
    return scaleDown
      ? { ...scaleDown, text: level({ ...account, pods: [] }, scaleDown, accounts.length > 1) }
      : [];
  });
  if (levels.length === 0 || levels.length < holding.length) return undefined;
  const to = Math.max(...levels.map(({ replicas }) => replicas));
  return `down to ${to} at ${listOf(levels.map(({ text }) => text))}`;
}

/** "down to 3 in 2m10s" */
export function countdownOf(subject: DecidedCase, release: Release): string {
  const { trace } = subject;
  const way = release.replicas < (trace.desired ?? 0) ? 'down' : 'up';

  const how = trace.settlement?.stabilizedBy && release.mayStopShort ? 'toward' : 'to';
  return `${way} ${how} ${release.replicas} ${whenText(release, subject)}`;
}

function releaseText(subject: DecidedCase, accounts: MetricAccount[], release: Release): string {
  const { current = 0, desired = 0 } = subject.trace;
  const leader = accounts.find(({ decides }) => decides);
  const waitsToGoDown = release.replicas < desired && desired === current;
  const limit = waitsToGoDown ? leader?.thresholds.scaleDown : undefined;
  const proviso =
    leader && limit
      ? `unless ${leader.name} passes ${level({ ...leader, pods: [] }, limit, false)}`
      : 'if the load stays';
  return `${countdownOf(subject, release)}, ${proviso}`;
}

/** Thresholds belong to a count, so while it is moving they say where the move begins. */
function afterThisMove(accounts: MetricAccount[], current: number): string | null {
  const steps = [stepUp(accounts), stepDown(accounts, current, true)].filter(Boolean);
  return steps.length > 0
    ? `this one, at the next sync; from ${current} it goes ${steps.join('; ')}`
    : null;
}

/** What would move the count after this sync. */
export function nextChangeOf(
  subject: DecidedCase,
  accounts: MetricAccount[],
  release: Release | undefined,
): string | null {
  const { trace, hpa, settings } = subject;
  if (release) return releaseText(subject, accounts, release);
  if (trace.current === undefined || subject.isPast) return null;
  if (trace.desired !== trace.current) return afterThisMove(accounts, trace.current);
  const delayed = (text: string | undefined, direction: 'scaleUp' | 'scaleDown') => {
    const window = windowOf(hpa, direction, settings);
    return text && (window > 0 ? `${text}, held for ${formatDuration(window)}` : text);
  };
  const steps = [
    delayed(stepUp(accounts), 'scaleUp'),
    delayed(stepDown(accounts, trace.current), 'scaleDown'),
  ];
  return steps.filter(Boolean).join('; ') || null;
}
