import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  statSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs';
import { devNull } from 'node:os';
import { entryToLine, type Entry } from '../../snapshot/entry.ts';
import { redactEntry } from '../../snapshot/redact.ts';
import { whyFileFailed, UserError } from '../../util/errors.ts';
import { lockFile, type Unlock } from './lock.ts';
import { afterCutHeaders, bytesAt, HEADER_WITHIN, opensLikeRecording } from './recording-header.ts';

const STDOUT = 1;
const STDERR = 2;

function isSameFile(stats: BigIntStats, descriptor: number): boolean {
  const other = fstatSync(descriptor, { bigint: true });
  return other.isFile() && other.dev === stats.dev && other.ino === stats.ino;
}

/** Looks before opening, since a pipe whose reader is absent or slow would stall the watch. */
function checkTarget(name: string): void {
  const stats = statSync(name, { bigint: true, throwIfNoEntry: false });
  if (!stats || name === devNull) return;
  if (!stats.isFile()) {
    throw new UserError(
      `cannot record to ${name}: it is ${stats.isDirectory() ? 'a directory' : 'a pipe or a device'}`,
      'Give --record a regular file. To pass events on as they come, use -o json.',
    );
  }
  if (isSameFile(stats, STDOUT) || isSameFile(stats, STDERR)) {
    throw new UserError(
      `cannot record to ${name}: the watch's own output goes there`,
      'Give --record a file of its own.',
    );
  }
}

function openToAppend(name: string): number {
  try {
    checkTarget(name);
    return openSync(name, 'a+');
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `cannot write ${name}: ${whyFileFailed(error)}`,
      'Give --record a file in a directory that you may write to.',
    );
  }
}

/** Appends entries to a recording. It refuses a file that holds anything else. */
export class Recorder {
  private readonly descriptor: number;
  private unlock?: Unlock;
  private pending = '';
  /** The file's size after this recorder's last write. */
  private size?: number;

  constructor(readonly name: string) {
    this.descriptor = openToAppend(name);
    const opening = afterCutHeaders(bytesAt(this.descriptor, 0, HEADER_WITHIN).toString());
    if (opening === '' || opensLikeRecording(opening)) return;
    this.close();
    throw new UserError(
      `${name} exists and is not a recording, so nothing was written to it`,
      'Give --record a new file name.',
    );
  }

  /** A recorder that has the file to itself. */
  static async exclusive(name: string): Promise<Recorder> {
    const recorder = new Recorder(name);
    if (name === devNull) return recorder;
    recorder.unlock = await lockFile(name);
    if (recorder.unlock) return recorder;
    recorder.close();
    throw new UserError(
      `another watch is recording to ${name}`,
      'Stop that one, or give --record another file.',
    );
  }

  add(entry: Entry): void {
    this.pending += `${entryToLine(redactEntry(entry))}\n`;
  }

  flush(): void {
    const lines = this.pending;
    this.pending = '';
    if (lines === '' || this.name === devNull) return;
    const { size, nlink } = fstatSync(this.descriptor);
    // Some network file systems count no links, but they still know the name.
    if (nlink === 0 && !existsSync(this.name)) throw new Error('it has been deleted');
    // The lock does not reach another machine or container, nor a release that takes none.
    if (this.size !== undefined && this.size !== size)
      throw new Error('another program has written to it');
    // The last run may have been cut off in mid-line.
    const isMidLine = size > 0 && bytesAt(this.descriptor, size - 1, 1).toString() !== '\n';
    const bytes = Buffer.from(isMidLine ? `\n${lines}` : lines);
    writeFileSync(this.descriptor, bytes);
    this.size = size + bytes.length;
  }

  close(): void {
    this.unlock?.();
    closeSync(this.descriptor);
  }
}
