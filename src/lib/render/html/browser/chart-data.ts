// What a page's charts are drawn from. The renderer writes it, and the page's script reads it.

export interface Line {
  label: string;
  /** A colour of page.css. */
  color: 'blue' | 'green' | 'orange' | 'red' | 'faint';
  isDashed?: boolean;
  isFilled?: boolean;
  values: (number | null)[];
}

export interface Panel {
  title: string;
  /** What follows each number. */
  unit: string;
  lines: Line[];
}

/** The zone of the page's text, from a time on. A name would not do: a TZ variable need not have one. */
export interface Zone {
  since: number;
  /** Seconds ahead of UTC. */
  offset: number;
  name: string;
}

/** Times are epoch seconds. */
export interface ChartData {
  start: number;
  end: number;
  zones: Zone[];
  times: number[];
  panels: Panel[];
  /** For each time, which of `states` says why the count was what it was. */
  stateAt: number[];
  states: string[];
  rescales: { time: number; text: string }[];
  episodes: { start: number; end: number; text: string; isTrouble: boolean }[];
}
