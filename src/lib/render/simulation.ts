import { specChanges } from '../explain/text/spec-change.ts';
import type { Finding } from '../findings/finding.ts';
import { hpaKey, refText } from '../kube/hpa.ts';
import { metricLabel, type Metric } from '../kube/metric.ts';
import { formatAmount } from '../kube/quantity.ts';
import { capacitySentence } from '../simulation/capacity-account.ts';
import { isPerPodDemand } from '../simulation/demand.ts';
import type { Setup } from '../simulation/setup.ts';
import { formatPodHours, type Simulation, type Variant } from '../simulation/simulation.ts';
import { demandKey, type Series } from '../snapshot/load.ts';
import { unique } from '../util/lists.ts';
import { printable } from '../util/safe-text.ts';
import { formatDuration, SECOND } from '../util/time.ts';
import { capitalize, listOf } from '../util/words.ts';
import { AXIS_WIDTH, chart, sideBySide, peaks } from './chart.ts';
import type { SimulationList } from './documents.ts';
import { severityText } from './findings.ts';
import { renderFix } from './fix.ts';
import {
  columns,
  field,
  labelled,
  paragraphs,
  sanitized,
  truncate,
  wrap,
  type Style,
} from './layout.ts';
import { settingsText } from './settings.ts';

const COLUMN = 14;

/** A simulation's document, with the series that its steps and charts are made from. */
export interface Simulated {
  document: SimulationList;
  variants: Variant[];
  metrics: Metric[];
  setup: Setup;
  /** The counts that really ran. */
  ran?: Series;
}

/** Each spec under the same demand, so that the two can be read down the page against it. */
function charts({ variants, metrics, setup, ran }: Simulated, { width, color }: Style): string[] {
  const { duration, series } = setup.load;
  const each = Math.floor((width + 2) / variants.length) - 2;
  const plot = each - AXIS_WIDTH;
  const heading = (text: string): string => color.dim(truncate(printable(text), each));
  const demands = metrics.flatMap((metric) => {
    const values = peaks(series.get(demandKey(metric)) as Series, duration, plot);
    const label = (value: number): string =>
      metric.unit === 'cpu'
        ? formatAmount(BigInt(Math.round(value)), 'plain')
        : formatAmount(BigInt(Math.round(value)), metric.unit);
    const what = `${metricLabel(metric)} ${isPerPodDemand(metric) ? 'per pod' : 'demand'}${metric.unit === 'cpu' ? ', cores' : ''}`;
    return [heading(what), ...chart({ values, width: each, height: 3, label })];
  });
  const real = ran && peaks(ran, duration, plot);
  const top = Math.max(1, ...variants.map(({ run }) => run.peakReplicas), ...(real ?? []));
  const counts = (whose: string, values: number[]): string[] => [
    heading(`replicas, ${whose}`),
    ...chart({ values, width: each, height: 4, top, label: String }),
  ];
  const axis = color.dim(
    `${' '.repeat(AXIS_WIDTH)}0${formatDuration(duration).padStart(plot - 1)}`,
  );
  const blocks = variants.map(({ variant, run: { replicas } }) => {
    const times = new Float64Array(replicas.length).map(
      (_, step) => step * setup.settings.syncPeriod,
    );
    return [
      ...demands,
      ...counts(variant, peaks({ times, values: replicas }, duration, plot)),
      ...(real && variant === 'current' ? counts('really ran', real) : []),
      axis,
    ];
  });
  return sideBySide(blocks, each);
}

type Figures = Pick<Simulation, 'podHours' | 'rescales' | 'peakReplicas'> & Partial<Simulation>;

/** The source of a load does not show how long the real pods were overloaded. */
const timeText = (seconds?: number): string =>
  seconds === undefined ? '-' : formatDuration(seconds * SECOND);

const FIGURES: [string, (figures: Figures) => string][] = [
  ['Overloaded', ({ secondsOverloaded }) => timeText(secondsOverloaded)],
  ['Pod-hours', ({ podHours }) => formatPodHours(podHours)],
  ['Rescales', ({ rescales }) => String(rescales)],
  ['Peak replicas', ({ peakReplicas }) => String(peakReplicas)],
  ['Above own target', ({ secondsAboveTarget }) => timeText(secondsAboveTarget)],
];

function figuresTable({ items, actual }: SimulationList, { color }: Style): string[] {
  const all: Figures[] = actual ? [...items, actual] : items;
  const [head = '', ...rows] = columns([
    ['', ...all.map(({ variant }) => variant?.toUpperCase() ?? 'REALLY RAN')],
    ...FIGURES.map(([label, show]) => [label, ...all.map(show)]),
  ]);
  return [color.dim(head), ...rows];
}

/** What the candidate brings is told. What the current spec has already is only named. */
function findingsOf([current, candidate]: Simulation[], style: Style): string[] {
  const known = current?.findings ?? [];
  const isKnown = ({ code, message }: Finding): boolean =>
    known.some((each) => each.code === code && each.message === message);
  const findings = candidate?.findings ?? known;
  const added = findings.filter((finding) => !isKnown(finding));
  const kept = unique(findings.filter(isKnown).map(({ code }) => code));
  return [
    ...field(
      'Candidate',
      COLUMN,
      added.map(
        ({ severity, code, message }) => `${severityText(severity, style)} ${code}: ${message}`,
      ),
      style,
    ),
    ...field(
      candidate ? 'Both specs' : 'Findings',
      COLUMN,
      kept.length > 0 ? `${listOf(kept, 9)}; see kubectl hpa conflicts.` : [],
      style,
    ),
  ];
}

export function renderSimulation(simulated: Simulated, style: Style): string[] {
  const document = sanitized(simulated.document);
  const { items, summary, actual, assumptions, notModelled, fixSteps = [] } = document;
  const [current, candidate] = simulated.variants;
  const [first] = items;
  if (!current || !first) return [];
  const changes = candidate && (specChanges(current.hpa, candidate.hpa).join('; ') || 'nothing');
  const warning =
    actual && !actual.agrees ? `${style.color.yellow('Warning:')} ${actual.summary}` : undefined;
  return paragraphs(
    wrap(
      `${style.color.bold(hpaKey(first))}  ${refText(first.target)}${changes ? `  changing ${printable(changes)}` : ''}`,
      style.width,
    ),
    wrap(summary, style.width),
    warning ? wrap(warning, style.width) : [],
    charts(simulated, style),
    figuresTable(document, style),
    [
      ...findingsOf(items, style),
      ...field('Capacity', COLUMN, printable(capacitySentence(simulated.setup.capacity)), style),
      ...field('Checked', COLUMN, actual?.agrees ? actual.summary : [], style),
      ...field(
        'Assumed',
        COLUMN,
        `${assumptions.join(' ')} Controller: ${settingsText(document, style.wide)}.`,
        style,
      ),
      ...field('Not modelled', COLUMN, `${capitalize(notModelled.join('; '))}.`, style),
      ...labelled('Apply', COLUMN - 2, renderFix(fixSteps, style.width - COLUMN + 2, style, 2)),
    ],
  );
}
