import type { CommonFlags } from '../cli/flags.ts';
import { kubectlFlagsOf, settingOverrides } from '../cli/options.ts';
import { report, tell, whileShowing } from '../cli/terminal.ts';
import { resolveSettings, type Settings } from '../decision/settings.ts';
import { settingsAccount } from '../explain/settings-account.ts';
import { wordFix } from '../findings/fix-text.ts';
import { whyNoTarget } from '../findings/workload/target-not-found.ts';
import { hpaKey, normalizeHpa, type Hpa } from '../kube/hpa.ts';
import type { StringMap } from '../kube/objects/fields.ts';
import { listDocument } from '../render/data.ts';
import type { SimulationList } from '../render/documents.ts';
import { renderSimulation } from '../render/simulation.ts';
import { assumptionsOf, unitWarnings } from '../simulation/assumptions.ts';
import { candidateOf } from '../simulation/candidate.ts';
import { startupTimes } from '../simulation/demand.ts';
import { podSpecFor } from '../simulation/pod-spec.ts';
import { runLoop, stepCount, timeToSettle, type Setup } from '../simulation/run.ts';
import {
  howToApply,
  loadSummary,
  simulationOf,
  steadySummary,
  type Variant,
} from '../simulation/simulation.ts';
import { demandKey } from '../snapshot/load.ts';
import { targetIsAbsent, type Subject } from '../snapshot/subject.ts';
import { readFiles } from '../sources/files/read-files.ts';
import { UsageError, UserError } from '../util/errors.ts';
import { groupBy } from '../util/lists.ts';
import { formatDuration, SECOND } from '../util/time.ts';
import { count, listOf } from '../util/words.ts';
import { load } from './load.ts';
import { demandFor } from './simulation-demand.ts';

const DEFAULT_STARTUP = 30 * SECOND;
/** Nearly a year of 15-second syncs. */
const MAX_STEPS = 2_000_000;
const SLOW_STEPS = 30_000;
const MAX_PODS = 100_000;

interface Flags extends CommonFlags {
  load?: string;
  patch?: Record<string, unknown>;
  with?: string;
  min?: number;
  max?: number;
  target?: string[];
  replicas?: number;
  requests?: StringMap;
  startup?: number;
}

function theOnly(subjects: Subject[]): Subject {
  const [subject, another] = subjects;
  if (subject && !another) return subject;
  if (!subject)
    throw new UserError(
      'there is no HPA to simulate',
      'Name a namespace with -n, or give a manifest with -f.',
    );
  throw new UsageError(
    `simulate takes one HPA, and there are ${subjects.length}`,
    `Name one of ${listOf(
      subjects.map(({ hpa }) => hpaKey(hpa)),
      5,
      'or',
    )}, as NAME -n NAMESPACE.`,
  );
}

/** The spec in a --with file, as if it were applied to this HPA. */
async function specFrom(file: string, current: Hpa): Promise<Hpa> {
  const { hpas, workloads } = await readFiles([file], { names: [], labels: [] }, tell);
  const chosen =
    hpas.length === 1 ? hpas[0] : hpas.find(({ metadata }) => metadata.name === current.name);
  if (!chosen)
    throw new UserError(
      `${file} holds no HPA${hpas.length > 0 ? ` named ${current.name}` : ''}`,
      "Give --with the HPA's manifest as it would be applied.",
    );
  if (workloads.length > 0)
    tell(
      `Only the HPA in ${file} is the candidate; its workload is not read. Try other requests with --requests.`,
    );
  return normalizeHpa({ ...current.object, spec: chosen.spec });
}

async function candidateFrom(flags: Flags, current: Hpa, { featureGates, rules }: Settings) {
  const { patch, min, max, target: targets } = flags;
  const edited = [patch, min, max, targets].some((change) => change !== undefined);
  if (!edited && flags.with === undefined) return undefined;
  const base = flags.with === undefined ? current : await specFrom(flags.with, current);
  const candidate = candidateOf(
    current,
    base,
    { patch, min, max, targets },
    featureGates.HPAScaleToZero ?? rules.scalesFromZero,
  );
  return {
    hpa: candidate.hpa,
    fix: candidate.patch && howToApply(current, candidate.patch, edited ? undefined : flags.with),
  };
}

function startupFrom(
  flag: number | undefined,
  measured: number[],
): { time: number; source: string } {
  if (flag !== undefined) return { time: flag, source: '--startup' };
  const median = measured.toSorted((a, b) => a - b)[measured.length >> 1];
  if (median === undefined) return { time: DEFAULT_STARTUP, source: 'a guess; set --startup' };
  return { time: median, source: `measured on ${count(measured.length, 'pod')}` };
}

function checkSize({ load: demand, settings, replicas }: Setup, specs: Hpa[]): void {
  if (stepCount(demand, settings) > MAX_STEPS) {
    throw new UserError(
      `the load spans ${formatDuration(demand.duration)}, which is more than the limit of ${MAX_STEPS} syncs`,
      'Check its first and last time, or simulate a part of it.',
    );
  }
  if (Math.max(replicas, ...specs.map(({ maxReplicas }) => maxReplicas)) > MAX_PODS) {
    throw new UsageError(
      `simulate handles up to ${MAX_PODS} replicas`,
      'Lower the maximum or --replicas.',
    );
  }
}

export async function simulate(names: string[], flags: Flags): Promise<void> {
  const { subjects, snapshot, settings: ofCluster } = await load(names, flags, 'decision');
  const subject = theOnly(subjects);
  const { hpa } = subject;
  if (flags.load === undefined && subject.targetGap && targetIsAbsent(subject.targetGap)) {
    throw new UserError(
      `${whyNoTarget(subject, subject.targetGap)}, so there is no demand to hold steady`,
      'See kubectl hpa explain, or give a load with --load FILE.',
    );
  }
  if ((flags.replicas ?? subject.scale?.replicas) === 0 && hpa.minReplicas > 0) {
    throw new UserError(
      'at zero replicas the HPA is switched off, so nothing would happen',
      'Start from another count with --replicas N, and give a load with --load FILE.',
    );
  }
  const candidate = await candidateFrom(flags, hpa, ofCluster);
  const specs = candidate ? [hpa, candidate.hpa] : [hpa];
  // A candidate's own tolerance implies the feature gate, as the HPA's does.
  const settings = resolveSettings(settingOverrides(flags), {
    cluster: snapshot.cluster,
    hpas: specs.map(({ object }) => object),
  });
  const allMetrics = specs.flatMap((spec) => spec.metrics);
  const metrics = [...groupBy(allMetrics, demandKey).values()].flatMap(
    (same) => same.find(({ targetType }) => targetType === 'Utilization') ?? same.slice(0, 1),
  );

  const demand = await demandFor(flags.load, subject, metrics, settings, snapshot.capturedAt);
  const startup = startupFrom(
    flags.startup,
    demand.startups?.length ? demand.startups : startupTimes(subject).map(([, took]) => took),
  );
  const setup: Setup = {
    load: demand.load,
    settings,
    replicas:
      flags.replicas ??
      demand.replicas ??
      subject.scale?.replicas ??
      (hpa.object.status?.currentReplicas || hpa.minReplicas),
    podSpec: podSpecFor(subject, allMetrics, flags.requests, settings.rules),
    startup: startup.time,
  };
  checkSize(setup, specs);
  const isSteady = flags.load === undefined;
  if (!isSteady) unitWarnings(hpa, setup).forEach(tell);
  if (isSteady) demand.load.duration = Math.max(...specs.map((spec) => timeToSettle(spec, setup)));

  const steps = stepCount(demand.load, settings);
  const run = (spec: Hpa) =>
    whileShowing(steps > SLOW_STEPS && `Simulating ${steps} syncs`, () => runLoop(spec, setup));
  const current: Variant = { variant: 'current', hpa, run: run(hpa) };
  const variants: [Variant, Variant?] = candidate
    ? [current, { variant: 'candidate', hpa: candidate.hpa, run: run(candidate.hpa) }]
    : [current];
  const ran = variants.filter((variant) => variant !== undefined);
  const asData = flags.output === 'json' || flags.output === 'yaml';
  const document: SimulationList = {
    ...listDocument(
      'SimulationList',
      ran.map((variant) => simulationOf(variant, asData ? settings.syncPeriod : undefined)),
    ),
    summary: isSteady ? steadySummary(variants, settings.syncPeriod) : loadSummary(variants),
    assumptions: assumptionsOf(metrics, setup, {
      startup: startup.source,
      steady: isSteady ? [] : demand.steady,
    }),
    settings: settingsAccount(hpa, settings, [
      'tolerance',
      'downscale-stabilization',
      'kubernetes-version',
    ]),
    controllerFlagsVisible: settings.controllerVisible,
    ...(candidate?.fix && wordFix(candidate.fix, kubectlFlagsOf(flags))),
  };

  report(document, flags, (style) => renderSimulation(document, ran, metrics, demand.load, style));
}
