import { withOverrides } from '../decision/settings.ts';
import type { Entry } from '../snapshot/entry.ts';
import { placeOf, selectHpas } from '../snapshot/selection.ts';
import { readClusterFacts } from '../sources/cluster/cluster-facts.ts';
import { readHpas } from '../sources/cluster/hpas.ts';
import { Reader } from '../sources/cluster/reader.ts';
import { Session } from '../sources/cluster/watch/session.ts';
import { Recorder } from '../sources/files/recording.ts';
import { Timeline } from '../timeline/timeline.ts';
import { messageOf } from '../util/errors.ts';
import { formatDuration, toRfc3339 } from '../util/time.ts';
import { EXIT } from '../cli/exit-codes.ts';
import type { CommonFlags } from '../cli/flags.ts';
import { connect } from './load.ts';
import { kubectlFlagsOf, selectionOf, settingOverrides } from '../cli/options.ts';
import { tell } from '../cli/terminal.ts';
import { lineView, screenView } from '../cli/watch-view.ts';

/** The longest that a timer can wait. */
const LONGEST_TIMER = 2 ** 31 - 1;

export async function watchLive(
  names: string[],
  flags: CommonFlags & { record?: string; for?: number },
): Promise<void> {
  const client = await connect(flags);
  const selection = selectionOf(names, flags, client.connection.namespace);
  const reader = new Reader(client);
  const [resource, facts] = await Promise.all([
    readHpas(reader, selection),
    readClusterFacts(reader),
  ]);
  if (selectHpas(reader.store.list('hpas'), selection).length === 0)
    tell(`No HPAs found ${placeOf(selection)} yet. Waiting for one.`);

  let recorder = flags.record === undefined ? undefined : new Recorder(flags.record);
  const timeline = new Timeline({ kubectlFlags: kubectlFlagsOf(flags) });
  const onScreen = process.stdout.isTTY && flags.output !== 'json' && process.env.TERM !== 'dumb';
  const view = onScreen
    ? screenView(
        timeline,
        () => client.now(),
        flags,
        () => recorder && `recording to ${recorder.name}`,
      )
    : lineView(flags);
  const flush = (): void => {
    try {
      recorder?.flush();
    } catch (error) {
      // The watch is still of use to whoever is looking at it.
      const message = `Recording stopped: cannot write ${flags.record ?? ''}: ${messageOf(error)}.`;
      view.show([
        { time: toRfc3339(client.now()), type: 'Notice', namespace: null, name: null, message },
      ]);
      recorder = undefined;
      process.exitCode = EXIT.couldNotAnswer;
    }
  };
  const record = (entry: Entry): void => {
    recorder?.add(entry);
    const events = timeline.apply(entry);
    // Whatever has been shown is also on disk.
    if (events.length > 0 || entry.op === 'decide') flush();
    view.show(events);
  };

  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
  if (flags.for !== undefined)
    setTimeout(() => stop.abort(), Math.min(flags.for, LONGEST_TIMER)).unref();
  record({
    time: client.now(),
    op: 'start',
    cluster: withOverrides(facts, settingOverrides(flags)),
    selection,
  });
  const { controllerVisible, sources, syncPeriod, downscaleStabilization } = timeline.settings;
  if (
    !controllerVisible &&
    sources.syncPeriod === 'default' &&
    sources.downscaleStabilization === 'default'
  ) {
    tell(
      `The controller's flags are not visible; assuming a sync every ${formatDuration(syncPeriod)} and a scale-down window of ${formatDuration(downscaleStabilization)}.`,
    );
  }
  try {
    await new Session(client, selection, resource, timeline, record).run(stop.signal);
  } finally {
    flush();
    view.close();
  }
}
