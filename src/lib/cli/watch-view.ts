import { toJson } from '../render/data.ts';
import { eventLine, eventLines, renderScreen, renderSummary } from '../render/watch.ts';
import type { LiveWatch, WatchView } from '../services/watch.ts';
import type { WatchEvent } from '../timeline/events.ts';
import { Tally } from '../timeline/tally.ts';
import { SECOND } from '../util/time.ts';
import type { CommonFlags } from './flags.ts';
import { print, styleOf } from './terminal.ts';

const ENTER = '\u001b[?1049h\u001b[?25l';
const LEAVE = '\u001b[?25h\u001b[?1049l';
const [HOME, CLEAR_LINE, CLEAR_BELOW] = ['\u001b[H', '\u001b[2K', '\u001b[J'];
const EVENTS_KEPT = 200;

export function lineView(flags: CommonFlags): WatchView {
  const style = styleOf(flags);
  const render = (event: WatchEvent): string[] => {
    if (flags.output !== 'json')
      return style.terminal ? eventLines(event, true, style) : [eventLine(event, style)];
    return [toJson(event)];
  };
  return { show: (events) => print(events.flatMap(render)), close: () => undefined };
}

/** Takes over the terminal, and gives it back with a summary. */
function screenView(live: LiveWatch, flags: CommonFlags): WatchView {
  const { now, watched } = live;
  const started = now();
  const tally = new Tally();
  let events: WatchEvent[] = [];

  const draw = (): void => {
    const file = live.recordingTo();
    const status = [
      live.isDisconnected() && 'DISCONNECTED: the above is stale',
      file && `recording to ${file}`,
      'Ctrl-C to stop',
    ]
      .filter(Boolean)
      .join(', ');
    const lines = renderScreen(
      { watched: watched(), events, status, height: process.stdout.rows || 24 },
      styleOf(flags),
    );
    process.stdout.write(
      HOME +
        lines.map((line) => CLEAR_LINE + line).join('\r\n') +
        (lines.length < process.stdout.rows ? `\r\n${CLEAR_BELOW}` : ''),
    );
  };
  // Taken only once there is something to show, so that a login prompt or an error stays readable.
  let timer: NodeJS.Timeout | undefined;
  const restore = (): void => void process.stdout.write(LEAVE);
  const enter = (): NodeJS.Timeout => {
    process.stdout.write(ENTER);
    process.on('exit', restore);
    process.stdout.on('resize', draw);
    return setInterval(draw, SECOND);
  };

  return {
    show(added) {
      if (added.length === 0) return;
      for (const event of added) tally.add(event);
      events = [...events, ...added].slice(-EVENTS_KEPT);
      timer ??= enter();
      draw();
    },
    close() {
      if (!timer) return;
      clearInterval(timer);
      process.stdout.off('resize', draw);
      process.off('exit', restore);
      restore();
      print(renderSummary(tally, watched(), now() - started, styleOf(flags)));
    },
  };
}

export function liveView(live: LiveWatch, flags: CommonFlags): WatchView {
  const onScreen = process.stdout.isTTY && flags.output !== 'json' && process.env.TERM !== 'dumb';
  return onScreen ? screenView(live, flags) : lineView(flags);
}
