// Runs in the page. It draws each .chart element from the data inside it, and writes only textContent.
import uPlot from 'uplot';
import type { ChartData, Line, Panel } from './chart-data.ts';
import { timeText, zonedDate } from './clock.ts';

const HEIGHT = 220;
/** A rescale this many pixels from the pointer is under it. */
const REACH = 8;
const MOST_RESCALES_SHOWN = 4;
const CLOCK = '{HH}:{mm}';
const DAY = '{MMM} {D}';

const colorOf = (name: string) => () =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function seriesOf({ label, color, isDashed, isFilled }: Line, unit: string): uPlot.Series {
  return {
    label,
    stroke: colorOf(color),
    fill: isFilled ? () => `${colorOf(color)()}22` : undefined,
    dash: isDashed ? [6, 4] : undefined,
    width: isDashed ? 1 : 1.5,
    paths: uPlot.paths.stepped?.({ align: 1 }),
    points: { show: false },
    value: (_, value: number | null) => (value === null ? '' : `${value}${unit}`),
  };
}

function axesOf(unit: string): uPlot.Axis[] {
  const line = { stroke: colorOf('rule'), width: 1 };
  const look = { stroke: colorOf('faint'), grid: line, ticks: line };
  const dated = (step: number, format: string) => [
    step,
    format,
    `\n${DAY}`,
    null,
    `\n${DAY}`,
    null,
    null,
    null,
    1,
  ];
  const times = [
    [86_400, DAY, null, null, null, null, null, null, 1],
    dated(60, CLOCK),
    dated(0.001, `${CLOCK}:{ss}`),
  ];
  return [
    { ...look, space: 70, values: times },
    { ...look, size: 64, values: (_, ticks) => ticks.map((tick) => `${tick}${unit}`) },
  ];
}

function shadeEpisodes(plot: uPlot, { episodes }: ChartData): void {
  const { ctx, bbox } = plot;
  const xOf = (time: number) =>
    Math.min(Math.max(plot.valToPos(time, 'x', true), bbox.left), bbox.left + bbox.width);
  ctx.save();
  for (const { start, end, isTrouble } of episodes) {
    ctx.fillStyle = isTrouble ? `${colorOf('red')()}22` : `${colorOf('faint')()}18`;
    ctx.fillRect(xOf(start), bbox.top, xOf(end) - xOf(start), bbox.height);
  }
  ctx.restore();
}

/** What was decided at the pointer: the rescales there, or else why the count stayed. */
function linesAt(plot: uPlot, data: ChartData, left: number): string[] {
  const time = plot.posToVal(left, 'x');
  const index = data.times.findLastIndex((each) => each <= time);
  const near = data.rescales.filter(
    (rescale) => Math.abs(plot.valToPos(rescale.time, 'x') - left) <= REACH,
  );
  const more = near.length - MOST_RESCALES_SHOWN;
  const decisions = near
    .slice(0, MOST_RESCALES_SHOWN)
    .map((rescale) => `${timeText(data.zones, rescale.time)}  ${rescale.text}`);
  const state = data.states[data.stateAt[index] ?? -1] ?? 'no data';
  return [
    ...(near.length > 0 ? decisions : [`${timeText(data.zones, time)}  ${state}`]),
    ...(more > 0 ? [`and ${more} more; drag to zoom in`] : []),
    ...data.episodes
      .filter(({ start, end }) => start <= time && time <= end)
      .map(({ text }) => text),
  ];
}

function followPointer(plot: uPlot, data: ChartData): void {
  const tip = Object.assign(document.createElement('div'), { className: 'tip', hidden: true });
  plot.over.append(tip);
  plot.over.addEventListener('mouseleave', () => (tip.hidden = true));
  plot.over.addEventListener('mousemove', ({ clientX }) => {
    const left = clientX - plot.over.getBoundingClientRect().left;
    tip.textContent = linesAt(plot, data, left).join('\n');
    tip.hidden = false;
    tip.style.left = `${left > plot.over.clientWidth / 2 ? Math.max(0, left - tip.offsetWidth - 12) : left + 12}px`;
  });
}

/** The value in force at the pointer is that of the last time before it, which may not be the nearest. */
function indexInForce(plot: uPlot, _: number, nearest: number, time: number): number {
  return (plot.data[0][nearest] ?? 0) > time ? Math.max(0, nearest - 1) : nearest;
}

function draw(holder: HTMLElement, key: string): uPlot[] {
  const data = JSON.parse(holder.querySelector('script')?.textContent ?? '') as ChartData;
  const zoomAll = (min: number, max: number) => {
    for (const plot of plots) plot.setScale('x', { min, max });
  };
  const plotOf = ({ title, unit, lines }: Panel): uPlot => {
    const options: uPlot.Options = {
      title,
      width: holder.clientWidth,
      height: HEIGHT,
      cursor: { y: false, sync: { key }, dataIdx: indexInForce, bind: { dblclick: () => null } },
      scales: { y: { range: (_, __, most) => [0, (most || 1) * 1.05] } },
      tzDate: (time) => zonedDate(data.zones, time),
      axes: axesOf(unit),
      series: [
        {
          label: 'time',
          value: (_, time: number | null) => (time ? timeText(data.zones, time) : ''),
        },
        ...lines.map((line) => seriesOf(line, unit)),
      ],
      hooks: {
        drawClear: [(plot) => shadeEpisodes(plot, data)],
        setScale: [
          ({ scales }) => (holder.dataset.range = `${scales.x?.min ?? ''} ${scales.x?.max ?? ''}`),
        ],
      },
    };
    const plot = new uPlot(options, [data.times, ...lines.map(({ values }) => values)], holder);
    followPointer(plot, data);
    return plot;
  };
  const plots = data.panels.map(plotOf);
  zoomAll(data.start, data.end);
  holder.addEventListener('dblclick', () => zoomAll(data.start, data.end));
  addEventListener('resize', () => {
    for (const plot of plots) plot.setSize({ width: holder.clientWidth, height: HEIGHT });
  });
  return plots;
}

const all = [...document.querySelectorAll<HTMLElement>('.chart')].flatMap((holder, index) =>
  draw(holder, String(index)),
);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  for (const plot of all) plot.redraw();
});
