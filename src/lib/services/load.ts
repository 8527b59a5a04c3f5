import type { CommonFlags } from '../cli/flags.ts';
import { connectionOptions, selectionOf, settingOverrides } from '../cli/options.ts';
import { tell, withProgress } from '../cli/terminal.ts';
import { resolveSettings, type Settings } from '../decision/settings.ts';
import { hpaKey } from '../kube/hpa.ts';
import { decideCase, type DecidedCase } from '../memory/case.ts';
import { Inventory } from '../snapshot/inventory.ts';
import { placeOf, type Selection } from '../snapshot/selection.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { Store } from '../snapshot/store.ts';
import type { Subject } from '../snapshot/subject.ts';
import type { Client } from '../sources/cluster/client.ts';
import type { Depth } from '../sources/cluster/collect.ts';
import { UsageError } from '../util/errors.ts';
import type { NamedTime } from '../util/named-time.ts';

export interface Loaded {
  snapshot: Snapshot;
  selection: Selection;
  settings: Settings;
  store: Store;
  subjects: Subject[];
  /** An HPA's next sync: by the observed history in a recording, else by the inferred one. */
  decide: (subject: Subject) => DecidedCase;
}

type LoadFlags = CommonFlags & { at?: NamedTime };

interface Source extends Pick<Loaded, 'snapshot' | 'selection'> {
  inventory: Inventory;
  cases?: Map<string, DecidedCase>;
}

const needsRecording = () =>
  new UsageError(
    '--at needs a recording',
    'Make one with kubectl hpa watch --record FILE, and give it to -f.',
  );

export async function connect(flags: CommonFlags): Promise<Client> {
  const { resolveConnection } = await import('../sources/cluster/connection/kubeconfig.ts');
  const { Client } = await import('../sources/cluster/client.ts');
  const options = connectionOptions(flags);
  const connection = resolveConnection(options);
  // A later `kubectl config use-context` must not move a running watch to another cluster.
  const userNow = () => resolveConnection({ ...options, contextName: connection.contextName }).user;
  return new Client(connection, userNow, options.requestTimeout);
}

async function fromCluster(names: string[], flags: LoadFlags, depth: Depth): Promise<Source> {
  if (flags.at) throw needsRecording();
  const client = await connect(flags);
  const { Reader } = await import('../sources/cluster/reader.ts');
  const { collect } = await import('../sources/cluster/collect.ts');
  const selection = selectionOf(names, flags, client.connection.namespace);
  const reader = new Reader(client);
  // Nothing is shown while a login plugin may be prompting.
  const progress = () =>
    client.loggedIn &&
    `Reading ${new URL(client.connection.cluster.server).host}: ${reader.objectsRead} objects`;
  try {
    return {
      selection,
      snapshot: await withProgress(progress, collect(reader, selection, depth)),
      inventory: reader.inventory,
    };
  } finally {
    client.close();
  }
}

async function fromFiles(files: string[], selection: Selection, flags: LoadFlags): Promise<Source> {
  const { isRecording } = await import('../sources/files/recording.ts');
  if (files.some(isRecording)) {
    const { snapshot, cases } = await (
      await import('./replay.ts')
    ).recordedMoment(selection, flags, flags.at);
    return { selection, snapshot, cases, inventory: new Inventory(Store.of(snapshot)) };
  }
  const { readFiles } = await import('../sources/files/read-files.ts');
  const snapshot = await readFiles(files, selection, tell);
  if (flags.at) throw needsRecording();
  return { selection, snapshot, inventory: new Inventory(Store.of(snapshot)) };
}

/** Reads what the flags point at, live or from files, and resolves the HPAs asked about. */
export async function load(names: string[], flags: LoadFlags, depth: Depth): Promise<Loaded> {
  const asked = selectionOf(names, flags);
  const { snapshot, selection, inventory, cases } = flags.filename
    ? await fromFiles(flags.filename, asked, flags)
    : await fromCluster(names, flags, depth);
  for (const { cause, metadata, message } of snapshot.gaps) {
    if (cause === 'Malformed')
      tell(`Skipped ${metadata.name} in ${metadata.namespace || 'the cluster'}: ${message}.`);
  }
  if (snapshot.selected.length === 0) {
    const place = flags.filename && !selection.namespace ? 'in the files' : placeOf(selection);
    tell(`No HPAs${selection.labels.length > 0 ? ' with those labels' : ''} found ${place}.`);
  }
  if ((flags.tolerance ?? 0) >= 1)
    tell(
      `--tolerance is a fraction, so ${flags.tolerance ?? 0} means ${(flags.tolerance ?? 0) * 100}%.`,
    );
  const settings = resolveSettings(settingOverrides(flags), snapshot);
  return {
    snapshot,
    selection,
    settings,
    decide: (subject) =>
      cases?.get(hpaKey(subject.hpa)) ?? decideCase(subject, settings, snapshot.capturedAt),
    store: inventory.store,
    subjects: inventory.subjects(snapshot.selected),
  };
}
