// From a history's trends to what the page's script draws.
import { holdText } from '../../explain/text/state.ts';
import { metricLabel, targetUnit } from '../../kube/metric.ts';
import type { History } from '../../timeline/history/history.ts';
import { isTrouble } from '../../timeline/history/overview.ts';
import type { MetricTrend, Trends } from '../../timeline/history/trends.ts';
import { zoneText } from '../../util/clock.ts';
import { unique } from '../../util/lists.ts';
import { printable } from '../../util/safe-text.ts';
import { MINUTE, SECOND } from '../../util/time.ts';
import type { ChartData, Line, Panel, Zone } from '../html/browser/chart-data.ts';
import { stepText } from './facts.ts';

/** How a level is shown, by how many of its own units make one that is shown. */
const UNITS = {
  percent: { unit: '%', per: 1 },
  cpu: { unit: 'm', per: 1 },
  bytes: { unit: 'Mi', per: 1000 * 2 ** 20 },
  plain: { unit: '', per: 1000 },
};

/** Clocks are changed on a quarter of an hour. */
const QUARTER = 15 * MINUTE;

const secondsOf = (time: string): number => Date.parse(time) / SECOND;

function plain(values: Float64Array, per = 1): Line['values'] {
  return Array.from(values, (value) =>
    Number.isNaN(value) ? null : Number((value / per).toPrecision(5)),
  );
}

function metricPanel({ metric, levels, targets }: MetricTrend): Panel {
  const { unit, per } = UNITS[targetUnit(metric)];
  return {
    title: printable(metricLabel(metric)),
    unit,
    lines: [
      { label: 'value', color: 'blue', isFilled: true, values: plain(levels, per) },
      { label: 'target', color: 'red', isDashed: true, values: plain(targets, per) },
    ],
  };
}

function replicasPanel({ replicas, ready, wanted, max }: Trends, peak: number): Panel {
  const lines: Line[] = [
    { label: 'replicas', color: 'blue', isFilled: true, values: plain(replicas) },
    { label: 'Ready', color: 'green', values: plain(ready) },
    { label: 'asked for', color: 'orange', isDashed: true, values: plain(wanted) },
    // A maximum far above the peak would flatten the rest.
    {
      label: 'maximum',
      color: 'red',
      isDashed: true,
      values: plain(max.map((most) => (most > 2 * peak ? NaN : most))),
    },
  ];
  return {
    title: 'replicas',
    unit: '',
    lines: lines.filter(({ values }) => values.some((value) => value !== null)),
  };
}

function zonesOf({ start, end }: History): Zone[] {
  const zones: Zone[] = [];
  const [first, last] = [Math.floor(Date.parse(start) / QUARTER) * QUARTER, Date.parse(end)];
  for (let time = first; time <= last; time += QUARTER) {
    const offset = -60 * new Date(time).getTimezoneOffset();
    if (offset !== zones.at(-1)?.offset)
      zones.push({ since: time / SECOND, offset, name: zoneText(time) });
  }
  return zones;
}

export function chartDataOf(history: History, trends: Trends): ChartData {
  const reasons = unique(trends.reasons);
  return {
    start: secondsOf(history.start),
    end: secondsOf(history.end),
    zones: zonesOf(history),
    times: trends.times.map((time) => time / SECOND),
    panels: [...trends.metrics.map(metricPanel), replicasPanel(trends, history.peakReplicas ?? 0)],
    stateAt: trends.reasons.map((reason) => reasons.indexOf(reason)),
    states: reasons.map((reason) => (reason ? `${holdText(reason)} (${reason})` : 'no data')),
    rescales: history.rescales.map((rescale) => ({
      time: secondsOf(rescale.time),
      text: printable(`${stepText(rescale)}: ${rescale.summary}`),
    })),
    episodes: history.episodes.map((episode) => ({
      start: secondsOf(episode.start),
      end: secondsOf(episode.end),
      text: printable(`${episode.kind}: ${episode.summary}`),
      isTrouble: isTrouble(episode),
    })),
  };
}
