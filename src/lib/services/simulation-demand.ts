// Where a simulation's demand comes from: a recording, a CSV, or the workload as it is now.
import type { Settings } from '../decision/settings.ts';
import { hpaKey } from '../kube/hpa.ts';
import { metricLabel, shortName, type Metric } from '../kube/metric.ts';
import { demandOf, LONGEST_STEADY, reportedDemandOf } from '../simulation/demand.ts';
import { startupTimes } from '../simulation/startup.ts';
import { demandKey, type Load, type Series } from '../snapshot/load.ts';
import type { Subject } from '../snapshot/subject.ts';
import { readText } from '../sources/files/inputs.ts';
import { readLoad } from '../sources/files/load/read-load.ts';
import { isRecording, opensLikeRecording } from '../sources/files/recording-header.ts';
import { Timeline } from '../timeline/timeline.ts';
import { UserError } from '../util/errors.ts';
import type { Reporter } from './inquiry.ts';
import { replay } from './replay.ts';

export interface Demand {
  load: Load;
  /** The metrics for which today's demand is held steady. */
  steady: Metric[];
  /** What a recording also shows: its first count, and how long its pods took to start. */
  replicas?: number;
  startups?: number[];
}

async function fromRecording(
  file: string,
  { hpa }: Subject,
  metrics: Metric[],
  reporter: Reporter,
): Promise<Omit<Demand, 'steady'>> {
  const selection = { names: [{ name: hpa.name }], labels: [] };
  const timeline = new Timeline({ narrowTo: selection });
  const series = new Map<string, Series>();
  const startups = new Map<string, number>();
  let start: { time: number; replicas?: number; key: string } | undefined;
  let duration = 0;
  await replay(file, timeline, selection, reporter, ({ op, time }, apply) => {
    apply();
    // A manifest often has no namespace, so the only HPA of that name will do.
    const key =
      start?.key ??
      (timeline.trackers.size === 1 ? [...timeline.trackers.keys()].join() : hpaKey(hpa));
    const subject = op === 'decide' ? timeline.trackers.get(key)?.decided : undefined;
    if (subject?.now !== time) return undefined;
    start ??= { time, key, replicas: subject.trace.current };
    duration = time - start.time;
    for (const [pod, took] of startupTimes(subject)) startups.set(pod, took);
    for (const metric of metrics) {
      const demand = demandOf(subject, metric, timeline.settings, time);
      if (demand === undefined) continue;
      const points = series.get(demandKey(metric)) ?? { times: [], values: [] };
      series.set(demandKey(metric), points);
      points.times.push(duration);
      points.values.push(demand);
    }
    return undefined;
  });
  if (!start)
    throw new UserError(`${file} holds no decision of ${hpaKey(hpa)}`, 'Check the namespace (-n).');
  return { load: { duration, series }, replicas: start.replicas, startups: [...startups.values()] };
}

async function fromFile(
  file: string,
  subject: Subject,
  metrics: Metric[],
  reporter: Reporter,
): Promise<Omit<Demand, 'steady'>> {
  if (isRecording(file)) return fromRecording(file, subject, metrics, reporter);
  const text = await readText(file);
  if (opensLikeRecording(text))
    throw new UserError('a recording cannot be read from a pipe here', 'Give its file to --load.');
  const workload = { namespace: subject.hpa.namespace, name: subject.hpa.target.name };
  return readLoad(text, file === '-' ? 'stdin' : file, { metrics, workload });
}

export async function demandFor(
  file: string | undefined,
  subject: Subject,
  metrics: Metric[],
  settings: Settings,
  now: number,
  reporter: Reporter,
): Promise<Demand> {
  const given =
    file === undefined
      ? { load: { duration: LONGEST_STEADY, series: new Map<string, Series>() } }
      : await fromFile(file, subject, metrics, reporter);
  const steady = metrics.filter((metric) => !given.load.series.has(demandKey(metric)));
  for (const metric of steady) {
    const read = demandOf(subject, metric, settings, now);
    const demand = read ?? reportedDemandOf(subject, metric);
    if (demand === undefined) {
      throw file === undefined
        ? new UserError(
            `there is no reading of ${metricLabel(metric)} to hold steady`,
            'Give a load with --load FILE: a CSV, or a recording from kubectl hpa watch --record.',
          )
        : new UserError(
            `${file} has nothing for ${metricLabel(metric)}, and there is no live reading to use instead`,
            `Add a column named ${shortName(metric)}.`,
          );
    }
    if (read === undefined)
      reporter.note(`The demand of ${metricLabel(metric)} is taken from the HPA's status.`);
    given.load.series.set(demandKey(metric), { times: [0], values: [demand] });
  }
  return { ...given, steady };
}
