import { controllerFlagsIn } from '../../kube/controller-flags.ts';
import { hpaKey } from '../../kube/hpa.ts';
import { TARGET_KINDS } from '../../kube/target.ts';
import { malformedGap } from '../../snapshot/admission.ts';
import {
  CLUSTER_SCOPED,
  RESOURCES,
  type CollectionName,
  type Item,
} from '../../snapshot/collections.ts';
import { placeOf, selectHpas, type Selection } from '../../snapshot/selection.ts';
import { API_VERSION, snapshotFromDocument, type Snapshot } from '../../snapshot/snapshot.ts';
import { Store } from '../../snapshot/store.ts';
import { UserError } from '../../util/errors.ts';
import { isRecord } from '../../util/json.ts';
import { unique } from '../../util/lists.ts';
import { InvalidField } from '../../util/schema.ts';
import { Documents } from './documents.ts';
import { newestTime, noteWhatIsMissing } from './dump.ts';
import { readInputs, type Input } from './inputs.ts';
import { admitFromFile, collectionOf, objectsIn, type RawObject } from './objects.ts';
import { opensLikeRecording } from './recording-header.ts';

const KINDS = [
  'Snapshot',
  ...[...Object.values(RESOURCES), ...TARGET_KINDS].map(({ kind }) => kind),
];
const NAMES_A_KIND = new RegExp(`\\bkind["']?\\s*:\\s*["']?(${KINDS.join('|')})(List)?\\b`);
/** A fault in one of these is refused. In any other it costs only the check that reads it. */
const ESSENTIAL: CollectionName[] = ['hpas', 'workloads', 'pods', 'podMetrics'];

interface Contents {
  items: [CollectionName, Item][];
  snapshots: Snapshot[];
  cluster: Snapshot['cluster'];
  objects: number;
  /** Where each HPA and workload came from, to notice one that is given twice. */
  places: Map<string, { file: string; json: string }>;
  warn: (message: string) => void;
}

function readSnapshot({ fields, path }: RawObject, documents: Documents): Snapshot {
  try {
    return snapshotFromDocument(fields);
  } catch (error) {
    if (!(error instanceof InvalidField)) throw error;
    throw documents.refusal(
      documents.lineOf([...path, ...error.path]),
      `in the snapshot, ${error.message}`,
    );
  }
}

/** A dump of kube-system or of the nodes shows the controller's flags and the version. */
function learnAboutCluster({ fields }: RawObject, cluster: Snapshot['cluster']): void {
  const name = isRecord(fields.metadata) ? fields.metadata.name : undefined;
  if (
    fields.kind === 'Pod' &&
    typeof name === 'string' &&
    name.startsWith('kube-controller-manager-')
  ) {
    cluster.controllerFlags ??= controllerFlagsIn(fields);
    cluster.serverVersion ??= /kube-controller-manager[\w-]{0,40}:(v1\.\d+[\w.]*)/.exec(
      JSON.stringify(fields.spec),
    )?.[1];
  }
}

function noticeRepeat(
  object: string,
  { spec }: { spec?: unknown },
  file: string,
  { places, warn }: Contents,
): void {
  const [earlier, json] = [places.get(object), JSON.stringify(spec)];
  if (earlier && earlier.json !== json)
    warn(
      `${object.replace(' /', ' ')} is in ${earlier.file} and, differently, in ${file}. The later one is used.`,
    );
  places.set(object, { file, json });
}

function absorb(input: Input, contents: Contents): void {
  if (opensLikeRecording(input.text))
    throw new UserError(`${input.name} is a recording`, 'Give it to -f as a file, and alone.');
  let documents: Documents;
  try {
    if (input.incidental && !/\bkind["']?\s*:/.test(input.text)) return;
    documents = new Documents(input);
  } catch (error) {
    if (input.incidental && !NAMES_A_KIND.test(input.text)) return;
    throw error;
  }
  const mayBeTemplate = /\{\{|\$\{/.test(input.text);
  for (const object of objectsIn(documents.values, [])) {
    contents.objects++;
    const { apiVersion, kind, metadata } = object.fields;
    if (apiVersion === API_VERSION && kind === 'Snapshot')
      contents.snapshots.push(readSnapshot(object, documents));
    const collection = collectionOf(object);
    // An object with only a generateName is nothing that an HPA could refer to.
    const unnamed = collection !== 'hpas' && !(isRecord(metadata) && 'name' in metadata);
    if (!collection || unnamed) continue;
    try {
      const item = admitFromFile(collection, object, documents, mayBeTemplate);
      if (item) contents.items.push([collection, item]);
      if (item && 'origin' in item)
        noticeRepeat(`${kind} ${hpaKey(item.metadata)}`, item, input.name, contents);
    } catch (error) {
      if (!(error instanceof UserError) || ESSENTIAL.includes(collection)) throw error;
      contents.items.push(['gaps', malformedGap(kind, object.fields, error.message)]);
    }
    learnAboutCluster(object, contents.cluster);
  }
}

function fromObjects({ items, cluster }: Contents, selection: Selection): Snapshot {
  const namespaced = items
    .filter(([collection]) => !CLUSTER_SCOPED.includes(collection))
    .map(([, item]) => item.metadata);
  // Charts often name the release's namespace on some objects and leave it off others.
  const named = unique(namespaced.map(({ namespace }) => namespace)).filter(Boolean);
  const fallback = selection.namespace ?? (named.length === 1 ? named[0] : undefined) ?? 'default';
  for (const metadata of namespaced) metadata.namespace ||= fallback;
  const store = new Store();
  for (const [collection, item] of items) store.put(collection, item);
  noteWhatIsMissing(store);
  const selected = store.list('hpas').map(({ metadata }) => hpaKey(metadata));
  return {
    capturedAt: newestTime(store) ?? Date.now(),
    cluster,
    selected,
    ...store.toCollections(),
  };
}

/** Narrows a snapshot to the HPAs asked for. Neighbours that came along cannot be asked about. */
function narrow(snapshot: Snapshot, selection: Selection): Snapshot {
  const complete = new Set(snapshot.selected);
  const hpas = snapshot.hpas.filter(({ metadata }) => complete.has(hpaKey(metadata)));
  const place =
    selection.namespace === undefined ? 'in the files' : `${placeOf(selection)} of the files`;
  return { ...snapshot, selected: selectHpas(hpas, selection, place) };
}

/** Reads manifests, dumps or one snapshot. No cluster is contacted. */
export async function readFiles(
  names: string[],
  selection: Selection,
  warn: (message: string) => void,
): Promise<Snapshot> {
  const contents: Contents = {
    items: [],
    snapshots: [],
    cluster: {},
    objects: 0,
    places: new Map(),
    warn,
  };
  for await (const input of readInputs(names)) absorb(input, contents);
  const [snapshot, ...more] = contents.snapshots;
  if (contents.objects === 0) {
    throw new UserError(
      `${names.map((name) => (name === '-' ? 'standard input' : name)).join(', ')} holds no Kubernetes objects`,
      'Give manifests, the output of kubectl get -o yaml, or a snapshot. A list that was cut off has lost its kind, which comes last.',
    );
  }
  if (snapshot && (more.length > 0 || contents.items.length > 0)) {
    throw new UserError(
      'a snapshot is one moment of one cluster, so it cannot be mixed with other files',
      'Give the snapshot alone to -f.',
    );
  }
  return narrow(snapshot ?? fromObjects(contents, selection), selection);
}
