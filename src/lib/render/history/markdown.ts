import { hpaKey } from '../../kube/hpa.ts';
import type { History } from '../../timeline/history/history.ts';
import { periodText } from '../../util/clock.ts';
import { paragraphs } from '../layout.ts';
import { bullets, codeBlock, heading, table, text } from '../markdown.ts';
import { renderCharts } from './charts.ts';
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

const CHART_WIDTH = 80;

function section(title: string, header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = table([header, ...rows]);
  return rows.length <= MOST_OPEN_ROWS
    ? paragraphs(heading(3, title), lines)
    : paragraphs(heading(3, title), [`<details><summary>All ${rows.length}</summary>`], lines, [
        '</details>',
      ]);
}

function account({ history, trends }: Charted): string[] {
  return paragraphs(
    heading(2, hpaKey(history)),
    [text(subtitleOf(history))],
    [text(history.summary)],
    trends ? codeBlock(renderCharts(trends, periodIn(history), CHART_WIDTH)) : [],
    section('Episodes', EPISODE_HEADER, episodeRows(history)),
    section('Rescales', RESCALE_HEADER, rescaleRows(history)),
    heading(3, 'What this rests on'),
    bullets(groundsOf(history).map((line) => line.join(': '))),
  );
}

function overview(items: History[]): string[] {
  const [first] = items;
  return first
    ? paragraphs(
        heading(1, `HPA history, ${periodText(periodIn(first))}`),
        table([LIST_HEADER, ...items.map(listRow)]),
      )
    : [];
}

/** A list starts with its table, and goes on with those that have a chart. */
export function renderHistoryMarkdown(items: Charted[], inFull: boolean): string[] {
  return paragraphs(
    inFull ? [] : overview(items.map(({ history }) => history)),
    ...items.filter(({ trends }) => inFull || trends).map(account),
  );
}
