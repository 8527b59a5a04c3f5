import { hpaKey } from '../../kube/hpa.ts';
import { periodText } from '../../util/clock.ts';
import chartStyle from '../html/browser/chart.css?raw';
import chartScript from '../html/browser/chart.ts?raw';
import { bullets, data, element, table, type Content } from '../html/elements.ts';
import { page } from '../html/page.ts';
import { chartDataOf } from './chart-data.ts';
import {
  EPISODE_HEADER,
  episodeRows,
  groundsOf,
  LIST_HEADER,
  listRow,
  MOST_OPEN_ROWS,
  periodIn,
  RESCALE_HEADER,
  rescaleRows,
  subtitleOf,
  type Charted,
} from './facts.ts';

const HOW_TO_USE =
  'Point at the chart for each decision. Drag to zoom, and double-click to zoom out. Its times are in the zone named above.';

function section(title: string, header: string[], rows: string[][]): Content {
  if (rows.length === 0) return [];
  const cells = rows.map((row) =>
    row.map((cell, column) =>
      column < row.length - 1 ? element('span', cell, { class: 'unbroken' }) : cell,
    ),
  );
  const all = table([header, ...cells]);
  return [
    element('h3', title),
    rows.length > MOST_OPEN_ROWS
      ? element('details', [element('summary', `All ${rows.length}`), all])
      : all,
  ];
}

function account({ history, trends }: Charted, index: number): Content {
  return [
    element('h2', hpaKey(history), { id: `hpa-${index}` }),
    element('p', subtitleOf(history), { class: 'faint' }),
    element('p', history.summary, { class: 'lead' }),
    trends && [
      element('div', data(chartDataOf(history, trends)), { class: 'chart' }),
      element('p', HOW_TO_USE, { class: 'faint' }),
    ],
    section('Episodes', EPISODE_HEADER, episodeRows(history)),
    section('Rescales', RESCALE_HEADER, rescaleRows(history)),
    element('h3', 'What this rests on'),
    bullets(groundsOf(history).map((line) => line.join(': '))),
  ];
}

function overview(items: Charted[]): Content {
  const rows = items.map(({ history, trends }, index) => {
    const [namespace, name, ...rest] = listRow(history);
    return [namespace, trends ? element('a', name, { href: `#hpa-${index}` }) : name, ...rest];
  });
  return table([LIST_HEADER, ...rows]);
}

/** A list starts with its table, and goes on with those that have a chart. */
export function renderHistoryHtml(items: Charted[], inFull: boolean): string[] {
  const [first] = items;
  const about = inFull && first && items.length === 1 ? hpaKey(first.history) : 'HPA';
  const title = `${about} history${first ? `, ${periodText(periodIn(first.history))}` : ''}`;
  const body = [
    inFull ? [] : [element('h1', title), overview(items)],
    items.map((item, index) => (inFull || item.trends ? account(item, index) : [])),
  ];
  return page({ title, body, style: chartStyle, script: chartScript });
}
