import { resolveSettings, type Settings } from '../decision/settings.ts';
import { hpaKey } from '../kube/hpa.ts';
import { decideCase, type DecidedCase } from '../memory/case.ts';
import { Inventory } from '../snapshot/inventory.ts';
import type { Analysis } from '../snapshot/needs/need.ts';
import { placeOf, type Selection } from '../snapshot/selection.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { Store } from '../snapshot/store.ts';
import type { Subject } from '../snapshot/subject.ts';
import { UsageError } from '../util/errors.ts';
import type { NamedTime } from '../util/named-time.ts';
import { connect } from './connect.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import type { RecordedMoment } from './recorded-moment.ts';

export interface Loaded {
  snapshot: Snapshot;
  selection: Selection;
  settings: Settings;
  store: Store;
  subjects: Subject[];
  /** An HPA's next sync: by the observed history in a recording, else by the inferred one. */
  decide: (subject: Subject) => DecidedCase;
  rescales?: RecordedMoment['rescales'];
}

interface Gathered extends Pick<Loaded, 'snapshot' | 'selection' | 'rescales'> {
  inventory: Inventory;
  cases?: Map<string, DecidedCase>;
}

const needsRecording = () =>
  new UsageError(
    '--at needs a recording',
    'Make one with kubectl hpa watch --record FILE, and give it to -f.',
  );

async function fromCluster(
  inquiry: Inquiry,
  analysis: Analysis,
  { during }: Reporter,
): Promise<Gathered> {
  const { client, selection } = await connect(inquiry);
  const { Reader } = await import('../sources/cluster/reader.ts');
  const { collect } = await import('../sources/cluster/collect.ts');
  const reader = new Reader(client);
  // Nothing is shown while a login plugin may be prompting.
  const progress = () =>
    client.loggedIn &&
    `Reading ${new URL(client.connection.cluster.server).host}: ${reader.objectsRead} objects`;
  try {
    const snapshot = await during(
      progress,
      collect(reader, selection, analysis, inquiry.overrides),
    );
    return { selection, snapshot, inventory: reader.inventory };
  } finally {
    client.close();
  }
}

async function fromFiles(
  files: string[],
  inquiry: Inquiry,
  reporter: Reporter,
  at: NamedTime | undefined,
): Promise<Gathered> {
  const { selection } = inquiry;
  const { isRecording } = await import('../sources/files/recording-header.ts');
  if (files.some(isRecording)) {
    const { recordedMoment } = await import('./recorded-moment.ts');
    const moment = await recordedMoment(inquiry, at, reporter);
    return { ...moment, selection, inventory: new Inventory(Store.of(moment.snapshot)) };
  }
  const { readFiles } = await import('../sources/files/read-files.ts');
  const snapshot = await readFiles(files, selection, reporter.note);
  if (at) throw needsRecording();
  return { selection, snapshot, inventory: new Inventory(Store.of(snapshot)) };
}

function notesOn(
  { snapshot, selection }: Gathered,
  { files, overrides: { tolerance = 0 } }: Inquiry,
): string[] {
  const notes = snapshot.gaps
    .filter(({ cause }) => cause === 'Malformed')
    .map(
      ({ metadata, message }) =>
        `Skipped ${metadata.name} in ${metadata.namespace || 'the cluster'}: ${message}.`,
    );
  if (snapshot.selected.length === 0) {
    const place = files && !selection.namespace ? 'in the files' : placeOf(selection);
    notes.push(`No HPAs${selection.labels.length > 0 ? ' with those labels' : ''} found ${place}.`);
  }
  if (tolerance >= 1)
    notes.push(`--tolerance is a fraction, so ${tolerance} means ${tolerance * 100}%.`);
  return notes;
}

/** Reads what the inquiry points at, live or from files, and resolves the HPAs asked about. */
export async function load(
  inquiry: Inquiry,
  analysis: Analysis,
  reporter: Reporter,
  at?: NamedTime,
): Promise<Loaded> {
  if (at && !inquiry.files) throw needsRecording();
  const read = inquiry.files
    ? await fromFiles(inquiry.files, inquiry, reporter, at)
    : await fromCluster(inquiry, analysis, reporter);
  for (const note of notesOn(read, inquiry)) reporter.note(note);
  const { snapshot, selection, inventory, cases, rescales } = read;
  const settings = resolveSettings(inquiry.overrides, snapshot);
  return {
    snapshot,
    selection,
    settings,
    decide: (subject) =>
      cases?.get(hpaKey(subject.hpa)) ?? decideCase(subject, settings, snapshot.capturedAt),
    rescales,
    store: inventory.store,
    subjects: inventory.subjects(snapshot.selected),
  };
}
