import pLimit from 'p-limit';
import { hpaKey } from '../kube/hpa.ts';
import { listDocument } from '../render/data.ts';
import type { TuningList } from '../render/documents.ts';
import { withoutLoad, type Examined } from '../simulation/tuning/report/account.ts';
import { largestFirst, totalGain } from '../simulation/tuning/report/gain.ts';
import type { Tuning } from '../simulation/tuning/report/tuning.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { unique } from '../util/lists.ts';
import { capitalize, count, withoutPeriod } from '../util/words.ts';
import { isInFull, type Inquiry, type Reporter } from './inquiry.ts';
import { load } from './load.ts';
import type { Reader, WantedDemand } from './past-load.ts';
import { withDemands, type Demand } from './simulation-demand.ts';
import { demandMetrics } from './simulation-setup.ts';
import { examine, tuneOne, type TuningOptions } from './tune-one.ts';

/** Two weeks of a whole fleet's pods are more than Prometheus answers in time, or than memory should hold. */
const READ_TOGETHER = 8;

export interface Tuned {
  document: TuningList;
  /** Each HPA is to get the full account, and not one line. */
  inFull: boolean;
}

interface Answer {
  item: Tuning;
  /** What kept it from a verdict. If every HPA has one, there is no answer at all. */
  error?: unknown;
  /** Set where that is no fault of the HPA's, so that the review is incomplete. */
  fault?: string;
}

const wantedOf = ({ subject }: Examined): WantedDemand => ({
  subject,
  metrics: demandMetrics([subject.hpa]),
});

function noAdvice(examined: Examined, error: unknown): Tuning {
  const nextStep = error instanceof UserError ? error.nextStep : undefined;
  const why = `No advice: ${withoutPeriod(messageOf(error))}.`;
  return withoutLoad(examined, nextStep ? `${why} ${capitalize(nextStep)}` : why);
}

async function answerFor(
  examined: Examined,
  demand: Demand | UserError,
  options: TuningOptions,
): Promise<Answer> {
  try {
    if (demand instanceof UserError) throw demand;
    return { item: await tuneOne(examined, demand, options) };
  } catch (error) {
    const item = noAdvice(examined, error);
    if (!(error instanceof UserError))
      return { item, error, fault: `${hpaKey(item)}: ${messageOf(error)}` };
    // That Prometheus has nothing on an HPA is an answer, and so is a finding.
    const isAnswer = (options.past && error === demand) || examined.blockers.length > 0;
    return isAnswer ? { item } : { item, error };
  }
}

/** Reads the next few loads while the last are searched, and keeps none that it is done with. */
async function answersFor(
  fleet: Examined[],
  read: Reader<Demand>,
  options: TuningOptions,
  progress: { read: number; done: number },
): Promise<Answer[]> {
  const answerBatch = async (batch: Examined[]): Promise<Answer[]> => {
    const demands = await read(batch.map(wantedOf));
    progress.read += batch.length;
    return Promise.all(
      batch.map((each, index) =>
        answerFor(each, demands[index] as Demand | UserError, options).finally(
          () => progress.done++,
        ),
      ),
    );
  };
  const unread = (batch: Examined[], error: unknown): Answer[] => {
    progress.done += batch.length;
    return batch.map((each) => ({ item: noAdvice(each, error), error, fault: messageOf(error) }));
  };
  const batches = Array.from({ length: Math.ceil(fleet.length / READ_TOGETHER) }, (_, index) =>
    fleet.slice(index * READ_TOGETHER, (index + 1) * READ_TOGETHER),
  );
  const inTurn = pLimit(1 + Math.ceil(options.threads / READ_TOGETHER));
  const answers = batches.map((batch) =>
    inTurn(answerBatch, batch).catch((error: unknown) => unread(batch, error)),
  );
  return (await Promise.all(answers)).flat();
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

  const progress = { read: 0, done: 0 };
  const status = () =>
    progress.read > 0 && `Searching: ${progress.done} of ${count(fleet.length, 'HPA')} done`;
  // The source's own progress has the line only until the first search.
  const untilSearching: Reporter = {
    ...reporter,
    during: (own, work) => reporter.during(() => progress.read === 0 && own(), work),
  };
  const context = { inquiry, settings, now: snapshot.capturedAt, reporter: untilSearching };
  const answers =
    fleet.length === 0
      ? []
      : await withDemands(fleet.map(wantedOf), options, context, (read) =>
          reporter.during(status, answersFor(fleet, read, options, progress)),
        );

  if (answers[0] && answers.every(({ error }) => error)) throw answers[0].error;
  for (const fault of unique(answers.flatMap((each) => each.fault ?? []))) reporter.fault(fault);
  const items = answers.map(({ item }) => item);
  const isNamed = selection.names.length > 0;
  return {
    document: {
      ...listDocument('TuningList', isNamed ? items : largestFirst(items)),
      total: totalGain(items),
    },
    inFull: isInFull(inquiry, items.length),
  };
}
