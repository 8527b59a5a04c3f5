// A history's charts for a terminal, over one axis of clock times.
import { formatLevel, metricLabel } from '../../kube/metric.ts';
import type { MetricTrend, Trends } from '../../timeline/history/trends.ts';
import { dayText, minuteText, secondText } from '../../util/clock.ts';
import type { Period } from '../../util/period.ts';
import { printable } from '../../util/safe-text.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../util/time.ts';
import { AXIS_WIDTH, chart } from '../chart.ts';
import { wrap } from '../layout.ts';

const HEIGHT = 6;
const HEIGHT_AMONG_MANY = 4;
/** A higher spike would press the target down to the axis. */
const MOST_TIMES_TARGET = 5;
const TICK_STEPS = [
  ...[10, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 30].map((days) => days * DAY),
];
const COLUMNS_A_TICK = 9;
const HOLE = '?';

/** The highest value in each column, so that no spike is lost; undefined where it has none. */
function columnsOf(
  times: number[],
  values: Float64Array,
  { start, end }: Period,
  width: number,
): (number | undefined)[] {
  const columns = new Array<number | undefined>(width).fill(undefined);
  const placeOf = (time: number) => ((time - start) / (end - start)) * width;
  values.forEach((value, index) => {
    if (Number.isNaN(value)) return;
    const first = Math.min(width - 1, Math.floor(placeOf(times[index] ?? start)));
    const last = Math.min(width, Math.max(first + 1, placeOf(times[index + 1] ?? end)));
    for (let column = first; column < last; column++)
      columns[column] = Math.max(columns[column] ?? 0, value);
  });
  return columns;
}

const highest = (values: (number | undefined)[]): number =>
  Math.max(0, ...values.map((value) => value ?? 0));

function timeAxis({ start, end }: Period, width: number): string[] {
  const step =
    TICK_STEPS.find((each) => (each / (end - start)) * width >= COLUMNS_A_TICK) ?? 30 * DAY;
  const marks = new Array<string>(width).fill('─');
  let labels = '';
  for (let tick = new Date(start).setHours(0, 0, 0, 0); tick <= end;) {
    const column = Math.floor(((tick - start) / (end - start)) * width);
    const isMidnight = new Date(tick).setHours(0, 0, 0, 0) === tick;
    const timeOfDay = step < MINUTE ? secondText : minuteText;
    const label = (isMidnight ? dayText : timeOfDay)(tick);
    const at = AXIS_WIDTH + column - (label.length >> 1);
    if (column >= 0 && column < width && at + label.length <= AXIS_WIDTH + width) {
      marks[column] = '┬';
      labels = labels.padEnd(at) + label;
    }
    // Counted on the local clock, which a change of daylight saving moves.
    const local = new Date(tick);
    tick = Math.max(tick + step / 2, local.setSeconds(local.getSeconds() + step / SECOND));
  }
  return [`${' '.repeat(AXIS_WIDTH - 1)}└${marks.join('')}`, labels];
}

export function renderCharts(trends: Trends, period: Period, width: number): string[] {
  const plotWidth = width - AXIS_WIDTH;
  const sampled = (values: Float64Array) => columnsOf(trends.times, values, period, plotWidth);
  const height = trends.metrics.length > 2 ? HEIGHT_AMONG_MANY : HEIGHT;

  const metricChart = ({ metric, levels, targets }: MetricTrend): string[] => {
    const [values, lines] = [sampled(levels), sampled(targets)];
    const top = Math.max(
      highest(lines),
      Math.min(highest(values), MOST_TIMES_TARGET * highest(lines)),
    );
    const label = (value: number) => formatLevel(metric, BigInt(Math.floor(value)));
    const cut = highest(values) > top ? `; cut off, with a peak of ${label(highest(values))}` : '';
    return [
      ...wrap(printable(`${metricLabel(metric)} (┄ target${cut})`), width),
      ...chart({ values, width, height, top, target: lines, hole: HOLE, label }),
    ];
  };

  const [counts, maxima] = [sampled(trends.replicas), sampled(trends.max)];
  const showsMax = highest(maxima) <= 1.5 * highest(counts);
  const legend = [
    showsMax ? '┄ maximum' : `maximum ${highest(maxima)}`,
    ...(counts.includes(undefined) ? [`${HOLE} no data`] : []),
  ];
  return [
    ...trends.metrics.flatMap(metricChart),
    `replicas (${legend.join(', ')})`,
    ...chart({
      values: counts,
      width,
      height: HEIGHT,
      top: Math.max(1, highest(counts), showsMax ? highest(maxima) : 0),
      target: showsMax ? maxima : undefined,
      hole: HOLE,
      label: String,
    }),
    ...timeAxis(period, plotWidth),
  ];
}
