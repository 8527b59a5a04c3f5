import { resolveSettings, type Settings } from '../decision/settings.ts';
import { faultsIn, uncheckedAutoscalers } from '../findings/coverage/unreadable.ts';
import { hpaKey } from '../kube/hpa.ts';
import { decideCase, type DecidedCase } from '../memory/case.ts';
import { Inventory } from '../snapshot/inventory.ts';
import type { Analysis } from '../snapshot/needs/need.ts';
import { placeOf, type Selection } from '../snapshot/selection.ts';
import { mergeSnapshots, type Snapshot } from '../snapshot/snapshot.ts';
import { Store } from '../snapshot/store.ts';
import type { Subject } from '../snapshot/subject.ts';
import { UserError } from '../util/errors.ts';
import { unique, uniqueBy } from '../util/lists.ts';
import type { NamedTime } from '../util/named-time.ts';
import { listOf } from '../util/words.ts';
import { connect } from './connect.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import type { RecordedMoment } from './recorded-moment.ts';

const MOST_NOTES = 3;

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
): Promise<Gathered[]> {
  const { selection, kustomization } = inquiry;
  const { isRecording } = await import('../sources/files/recording-header.ts');
  if (files.some(isRecording)) {
    const { recordedMoment } = await import('./recorded-moment.ts');
    const moment = await recordedMoment(inquiry, at, reporter);
    return [{ ...moment, selection, inventory: new Inventory(Store.of(moment.snapshot)) }];
  }
  const { readFileSets, readKustomization } = await import('../sources/files/read-files.ts');
  const snapshots = await (kustomization === undefined
    ? readFileSets(files, selection, reporter.note)
    : readKustomization(kustomization, selection, reporter.note));
  return snapshots.map((snapshot) => ({
    selection,
    snapshot,
    inventory: new Inventory(Store.of(snapshot)),
  }));
}

function notesOn(sets: Loaded[], { files, overrides: { tolerance = 0 } }: Inquiry): string[] {
  const notes = sets
    .flatMap(({ snapshot }) => snapshot.gaps)
    .filter(({ cause, about }) => cause === 'Malformed' && about.type !== 'Source')
    .map(
      ({ metadata, message }) =>
        `Skipped ${metadata.name} in ${metadata.namespace || 'the cluster'}: ${message}.`,
    );
  const selection = sets[0]?.selection;
  const passedOver = sets.flatMap(({ store }) => uncheckedAutoscalers(store));
  if (selection && sets.every(({ subjects }) => subjects.length === 0)) {
    const place = files && !selection.namespace ? 'in the files' : placeOf(selection);
    const outcome = passedOver.length > 0 ? 'could be read' : 'found';
    notes.push(
      `No HPAs${selection.labels.length > 0 ? ' with those labels' : ''} ${outcome} ${place}.`,
    );
  }
  if (tolerance >= 1)
    notes.push(`--tolerance is a fraction, so ${tolerance} means ${tolerance * 100}%.`);
  return unique(notes);
}

function resolve(
  { snapshot, selection, inventory, cases, rescales }: Gathered,
  inquiry: Inquiry,
): Loaded {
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

/**
 * Reads what the inquiry points at, live or from files, and resolves the HPAs asked about. A cluster
 * is one set. A directory has one for each group of objects that are applied together.
 */
export async function loadSets(
  inquiry: Inquiry,
  analysis: Analysis,
  reporter: Reporter,
  at?: NamedTime,
): Promise<Loaded[]> {
  const read = inquiry.files
    ? await fromFiles(inquiry.files, inquiry, reporter, at)
    : [await fromCluster(inquiry, analysis, reporter)];
  const sets = read.map((set) => resolve(set, inquiry));
  for (const note of notesOn(sets, inquiry)) reporter.note(note);
  for (const { location, message } of sets.flatMap(({ store }) =>
    faultsIn(store, inquiry.selection),
  ))
    reporter.fault(`${location.file}:${location.line}: ${message}`);
  return sets;
}

/** `conflicts` lists these in its report. The other commands have no place for them but a note. */
function notesOnPassedOver(sets: Loaded[]): string[] {
  const gaps = sets
    .flatMap(({ store }) => uncheckedAutoscalers(store))
    .filter(({ cause }) => cause !== 'Malformed');
  if (gaps.length <= MOST_NOTES)
    return gaps.map(({ metadata, message }) => `Not read: ${metadata.name}: ${message}`);
  return [
    `Not read: ${listOf(gaps.map(({ metadata }) => metadata.name))}. kubectl hpa conflicts says why.`,
  ];
}

/** The sets as one, with each HPA still resolved and decided within its own. */
export async function load(
  inquiry: Inquiry,
  analysis: Analysis,
  reporter: Reporter,
  at?: NamedTime,
): Promise<Loaded> {
  const sets = await loadSets(inquiry, analysis, reporter, at);
  for (const note of notesOnPassedOver(sets)) reporter.note(note);
  const [first] = sets as [Loaded];
  if (sets.length === 1) return first;
  const { snapshot, replaced } = mergeSnapshots(sets.map((set) => set.snapshot));
  if (analysis === 'conflicts' && replaced.length > 0) {
    throw new UserError(
      `a snapshot is of one cluster, and these files have more than one ${listOf(replaced)}`,
      'Give the directory or the files of one environment.',
    );
  }
  const subjects = uniqueBy(
    sets.flatMap((set) => set.subjects),
    ({ hpa }) => JSON.stringify(hpa.object),
  );
  const setOf = new Map(sets.map((set) => [set.store, set]));
  const decide = (subject: Subject) => (setOf.get(subject.store) ?? first).decide(subject);
  return { ...first, snapshot, store: Store.of(snapshot), subjects, decide };
}
