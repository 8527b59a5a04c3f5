import { findingsFor } from '../findings/index.ts';
import { hpaKey } from '../kube/hpa.ts';
import { metricWithUnshownTarget } from '../kube/keda/derived-hpa.ts';
import { idleCountOf } from '../kube/keda/state.ts';
import { metricLabel, shortName } from '../kube/metric.ts';
import { listDocument } from '../render/data.ts';
import type { TuningList } from '../render/documents.ts';
import { asIfRunning } from '../simulation/keda-notes.ts';
import { fallsWithPods } from '../simulation/tuning/demand-profile.ts';
import { accountOf, withoutLoad, type Examined } from '../simulation/tuning/report/account.ts';
import { blockersAmong, pastCrashes } from '../simulation/tuning/report/blockers.ts';
import { largestFirst, totalGain } from '../simulation/tuning/report/gain.ts';
import { hasTooManyHoles } from '../simulation/tuning/report/recorded.ts';
import type { Tuning } from '../simulation/tuning/report/tuning.ts';
import type { Job, Outcome } from '../simulation/tuning/tune.ts';
import type { Wishes } from '../simulation/tuning/wishes.ts';
import type { Case } from '../memory/case.ts';
import type { Subject } from '../snapshot/subject.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { capitalize, count, withoutPeriod } from '../util/words.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import { load } from './load.ts';
import { demandsFor, type Demand } from './simulation-demand.ts';
import { demandMetrics, setupFor, type ModelOptions } from './simulation-setup.ts';

export interface TuningOptions extends ModelOptions {
  wishes: Wishes;
  /** Runs one search. Every HPA's is asked for at once. */
  search: (job: Job) => Promise<Outcome>;
}

export interface Tuned {
  document: TuningList;
  /** Each HPA is to get the full account, and not one line. */
  inFull: boolean;
}

function examine(now: Case, { requests, limits }: ModelOptions, kubectlFlags: string[]): Examined {
  const findings = findingsFor(now, 'relevant', kubectlFlags);
  const blockers = blockersAmong(findings, now, (requests ?? limits) !== undefined);
  const others = findings.filter((finding) => !blockers.includes(finding));
  return { subject: { ...now, hpa: asIfRunning(now).hpa }, blockers, others, kubectlFlags };
}

/** `simulate` can hold a metric steady, but a target fitted to one value would be a guess. */
function checkSearchable({ hpa }: Subject, { steady }: Demand, source: string): void {
  const untargeted = metricWithUnshownTarget(hpa);
  if (untargeted) {
    throw new UserError(
      `the ScaledObject does not show the target of ${metricLabel(untargeted)}`,
      'Tune it against the cluster, where its HPA has the target.',
    );
  }
  const lacking = steady.find(fallsWithPods);
  if (lacking) {
    throw new UserError(
      `${source} has nothing for ${metricLabel(lacking)}`,
      `Give --load a file with a column named ${shortName(lacking)}.`,
    );
  }
}

async function tuneOne(examined: Examined, demand: Demand, options: TuningOptions) {
  const { subject, kubectlFlags } = examined;
  const { hpa, settings, scaledObject } = subject;
  const { loadFile } = options;
  const source = demand.source ?? (loadFile === '-' ? 'stdin' : (loadFile ?? ''));
  checkSearchable(subject, demand, source);
  const recorded = { ...demand, source };
  const { setup, provenance } = setupFor(subject, [hpa], demand, settings, options);
  const blockers = [...examined.blockers, ...pastCrashes(subject, recorded, kubectlFlags)];
  const job: Job = {
    hpa,
    setup: { ...setup, isStartGiven: Boolean(options.replicas) },
    wishes: {
      ...options.wishes,
      keepsMinimum: scaledObject && idleCountOf(scaledObject) === 0 && hpa.minReplicas === 1,
    },
  };
  if (blockers.length > 0) job.stoppedBy = 'Finding';
  else if (hasTooManyHoles(recorded)) job.stoppedBy = 'ShortLoad';
  const outcome = await options.search(job);
  return accountOf({ ...examined, blockers }, { job, outcome, provenance, recorded });
}

function sentenceOf(error: unknown): string {
  const nextStep = error instanceof UserError ? error.nextStep : undefined;
  return `No advice: ${withoutPeriod(messageOf(error))}.${nextStep ? ` ${capitalize(nextStep)}` : ''}`;
}

/** Named HPAs come in the order given; others, the largest gain first. */
export async function tuneHpas(
  inquiry: Inquiry,
  options: TuningOptions,
  reporter: Reporter,
): Promise<Tuned> {
  const loaded = await load(inquiry, 'demand', reporter);
  const { subjects, decide, settings, snapshot, selection } = loaded;
  const fleet = subjects.map((each) => examine(decide(each), options, inquiry.kubectlFlags));
  const wanted = fleet.map(({ subject }) => ({ subject, metrics: demandMetrics([subject.hpa]) }));
  const context = { inquiry, settings, now: snapshot.capturedAt, reporter };
  const demands = fleet.length > 0 ? await demandsFor(wanted, options, context) : [];

  const mistakes: UserError[] = [];
  let done = 0;
  const answer = async (examined: Examined, demand: Demand | UserError): Promise<Tuning> => {
    try {
      if (demand instanceof UserError) throw demand;
      return await tuneOne(examined, demand, options);
    } catch (error) {
      // That Prometheus has nothing on an HPA is an answer, and so is a finding.
      const isAnswer = (options.past && error === demand) || examined.blockers.length > 0;
      if (!(error instanceof UserError)) {
        if (fleet.length === 1) throw error;
        reporter.fault(`${hpaKey(examined.subject.hpa)}: ${messageOf(error)}`);
      } else if (!isAnswer) mistakes.push(error);
      return withoutLoad(examined, sentenceOf(error));
    } finally {
      done++;
    }
  };
  const items = await reporter.during(
    () => `Searching: ${done} of ${count(fleet.length, 'HPA')} done`,
    Promise.all(fleet.map((each, index) => answer(each, demands[index] as Demand | UserError))),
  );
  const [mistake] = mistakes;
  if (mistake && mistakes.length === fleet.length) throw mistake;

  const isNamed = selection.names.length > 0;
  return {
    document: {
      ...listDocument('TuningList', isNamed ? items : largestFirst(items)),
      total: totalGain(items),
    },
    inFull: isNamed || (inquiry.files !== undefined && items.length === 1),
  };
}
