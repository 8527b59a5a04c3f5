import type { Settlement, Trace } from '../decision/trace.ts';
import { wordFix } from '../findings/fix-text.ts';
import { findingsFor } from '../findings/index.ts';
import { identityOf } from '../kube/hpa.ts';
import { isManifest, resourceName } from '../kube/target.ts';
import type { DecidedCase } from '../memory/case.ts';
import { releaseOf } from '../memory/release.ts';
import { RESOURCES } from '../snapshot/collections.ts';
import { aboutList } from '../snapshot/gap.ts';
import { unique } from '../util/lists.ts';
import { toRfc3339 } from '../util/time.ts';
import { listOf } from '../util/words.ts';
import { agreementOf } from './agreement.ts';
import type { Explanation, Step } from './explanation.ts';
import { describeGap, permissionsFor, restsOnHistory } from './inferences.ts';
import { metricAccount } from './metric-account.ts';
import { obstacleOf } from './obstacle.ts';
import { remedyOf } from './remedy.ts';
import { settingsAccount, settingsUsed } from './settings-account.ts';
import { headlineOf } from './text/headline.ts';
import { lastChangeOf } from './text/last-change.ts';
import { countdownOf, nextChangeOf } from './text/next-change.ts';
import { summarize } from './text/summary.ts';
import { thresholdsOf } from './thresholds.ts';
import { isTrouble } from './trouble.ts';

function stepsOf({ recommended, stabilized, rateLimit, rateLimited, desired }: Settlement): Step[] {
  return [
    { step: 'proposal', replicas: recommended },
    { step: 'stabilization', replicas: stabilized },
    {
      step: 'rate limit',
      replicas: rateLimited,
      note: rateLimit && `allows ${Math.max(0, rateLimit.allows)}`,
    },
    { step: 'min/max', replicas: desired },
  ];
}

function actionOf({ current = 0, desired = 0 }: Trace): Explanation['action'] {
  if (desired === current) return 'Hold';
  return desired > current ? 'ScaleUp' : 'ScaleDown';
}

function unread(subject: DecidedCase): string {
  return listOf(unique(subject.gaps.map((gap) => describeGap(gap, subject))));
}

function undetermined(subject: DecidedCase): Explanation['summaryParts'] {
  const rest = isManifest(subject.hpa.object)
    ? 'this is a manifest, with no status, pods or metrics. Run this against the cluster, or on a snapshot or a dump of hpa,deploy,rs,pods,podmetrics.'
    : `could not read ${unread(subject) || "the target's live count"}, and the HPA's status does not hold the answer either.`;
  return { lead: 'Cannot tell:', rest };
}

function inferencesOf(subject: DecidedCase): string[] {
  const { gaps, known, settings, trace, store, hpa } = subject;
  const undecided = trace.reason === 'Undetermined';
  const rivalsUnseen =
    settings.rules.refusesSharedPods &&
    store.gap(hpa.namespace, aboutList(resourceName(RESOURCES.hpas)));
  return [
    gaps.length > 0 &&
      !undecided &&
      `Could not read ${unread(subject)}, so the HPA's status stands in.`,
    known.basis === 'Inferred' &&
      restsOnHistory(subject) &&
      'Only the controller knows its recent recommendations and rescales; they are inferred from the status and events.',
    rivalsUnseen &&
      trace.settlement &&
      !hpa.object.status?.conditions &&
      'Other HPAs could not be listed, so one that shares these pods would be missed.',
    obstacleOf(subject)?.reported &&
      'The count shown is what the next sync sets if the failure that the controller reports is over.',
    settings.approximation,
  ].filter((line) => typeof line === 'string');
}

export interface ExplainOptions {
  /** Leaves out what a one-line list does not show. */
  brief?: boolean;
  /** The flags that point a suggested command at the cluster that was read. */
  kubectlFlags?: string[];
}

/** The account of one HPA's next sync. */
export function explain(
  subject: DecidedCase,
  { brief = false, kubectlFlags = [] }: ExplainOptions = {},
): Explanation {
  const { hpa, trace, settings, known, now } = subject;
  const { current, desired, settlement, reason } = trace;
  const moment = { hpa, current: current ?? 0, history: known.history, settings, now };
  const metrics = (brief ? [] : trace.metrics).map((result) =>
    metricAccount(result, subject, thresholdsOf(result, trace, moment)),
  );
  const release = releaseOf(trace, moment);
  const findings = findingsFor(subject, 'relevant', kubectlFlags);
  const remedy = remedyOf(subject);
  const inferences = inferencesOf(subject);

  const undecided = reason === 'Undetermined';
  let summaryParts = { lead: '', rest: '' };
  if (undecided) summaryParts = undetermined(subject);
  else if (!brief) summaryParts = summarize(subject, metrics, known.basis, findings);
  const { namespace, name, target, minReplicas, maxReplicas } = identityOf(hpa);
  return {
    namespace,
    name,
    target,
    minReplicas,
    maxReplicas,
    time: toRfc3339(now),
    currentReplicas: current ?? null,
    recommendedReplicas: settlement?.recommended ?? null,
    desiredReplicas: desired ?? null,
    action: actionOf(trace),
    reason,
    summary: `${summaryParts.lead} ${summaryParts.rest}`,
    summaryParts,
    headline: headlineOf(subject),
    trouble: isTrouble(subject, findings),
    certainty: inferences.length > 0 || undecided ? 'Inferred' : 'Exact',
    inferences,
    missingPermissions: permissionsFor(subject.gaps, subject),
    conditions: trace.conditions,
    metrics,
    steps: settlement ? stepsOf(settlement) : [],
    heldUntil: release && {
      earliest: toRfc3339(release.earliest),
      latest: toRfc3339(release.latest),
      replicas: release.replicas,
    },
    nextChange: nextChangeOf(subject, metrics, release),
    countdown: release && countdownOf(subject, release),
    lastChange: brief ? null : lastChangeOf(subject, now),
    ...(remedy && wordFix(remedy, kubectlFlags)),
    agreement: agreementOf(subject),
    settings: brief
      ? []
      : settingsAccount(hpa, settings, settingsUsed(trace, settings, release !== undefined)),
    controllerFlagsVisible: settings.controllerVisible,
    findings,
  };
}
