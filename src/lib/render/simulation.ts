import { specChanges } from '../explain/text/spec-change.ts';
import { hpaKey, refText } from '../kube/hpa.ts';
import { metricLabel, type Metric } from '../kube/metric.ts';
import { formatAmount } from '../kube/quantity.ts';
import { isPerPodDemand } from '../simulation/demand.ts';
import { formatPodHours, type Simulation, type Variant } from '../simulation/simulation.ts';
import { demandKey, type Load, type Series } from '../snapshot/load.ts';
import { printable } from '../util/safe-text.ts';
import { formatDuration, SECOND } from '../util/time.ts';
import { AXIS_WIDTH, chart, sideBySide, peaks } from './chart.ts';
import type { SimulationList } from './documents.ts';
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

const COLUMN = 9;

/** Each spec under the same demand, so that the two can be read down the page against it. */
function charts(
  variants: Variant[],
  metrics: Metric[],
  { duration, series }: Load,
  { width, color }: Style,
): string[] {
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
  const top = Math.max(1, ...variants.map(({ run }) => run.peakReplicas));
  const axis = color.dim(
    `${' '.repeat(AXIS_WIDTH)}0${formatDuration(duration).padStart(plot - 1)}`,
  );
  const blocks = variants.map(({ variant, run: { replicas } }) => {
    const times = Float64Array.from(
      replicas,
      (_, step) => (step * duration) / Math.max(1, replicas.length - 1),
    );
    const values = peaks({ times, values: replicas }, duration, plot);
    return [
      ...demands,
      heading(`replicas, ${variant}`),
      ...chart({ values, width: each, height: 4, top, label: String }),
      axis,
    ];
  });
  return sideBySide(blocks, each);
}

const FIGURES: [string, (item: Simulation) => string][] = [
  ['Pod-hours', ({ podHours }) => formatPodHours(podHours)],
  ['Above target', ({ secondsAboveTarget }) => formatDuration(secondsAboveTarget * SECOND)],
  ['Rescales', ({ rescales }) => String(rescales)],
  ['Peak replicas', ({ peakReplicas }) => String(peakReplicas)],
];

/** A simulation's document, with the series that its charts are drawn from. */
export interface Simulated {
  document: SimulationList;
  variants: Variant[];
  metrics: Metric[];
  load: Load;
}

export function renderSimulation(
  { document, variants, metrics, load }: Simulated,
  style: Style,
): string[] {
  const { items, summary, assumptions, fixSteps = [], ...settings } = sanitized(document);
  const [current, candidate] = variants;
  const [first] = items;
  if (!current || !first) return [];
  const changes = candidate && (specChanges(current.hpa, candidate.hpa).join('; ') || 'nothing');
  const [head = '', ...figures] = columns([
    ['', ...items.map(({ variant }) => variant.toUpperCase())],
    ...FIGURES.map(([label, show]) => [label, ...items.map(show)]),
  ]);
  return paragraphs(
    wrap(
      `${style.color.bold(hpaKey(first))}  ${refText(first.target)}${changes ? `  changing ${printable(changes)}` : ''}`,
      style.width,
    ),
    wrap(summary, style.width),
    charts(variants, metrics, load, style),
    [style.color.dim(head), ...figures],
    [
      ...field(
        'Assumed',
        COLUMN,
        `${assumptions.join(' ')} Controller: ${settingsText(settings, style.wide)}.`,
        style,
      ),
      ...labelled('Apply', COLUMN - 2, renderFix(fixSteps, style.width - COLUMN + 2, style, 2)),
    ],
  );
}
