import {
  closeSync,
  createReadStream,
  fstatSync,
  openSync,
  readSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createInterface } from 'node:readline';
import { entryFromLine, entryToLine, RECORDING_HEADER, type Entry } from '../../snapshot/entry.ts';
import { redactEntry } from '../../snapshot/redact.ts';
import { messageOf, UserError } from '../../util/errors.ts';
import { parseJsonOrSkip } from '../../util/json.ts';
import { InvalidField } from '../../util/schema.ts';
import { cannotRead } from './inputs.ts';

const OPENING = JSON.stringify(RECORDING_HEADER).slice(0, -1);

const HEADER_WITHIN = 4096;

export function opensLikeRecording(text: string): boolean {
  return /^\s*\{[^\n]*"kind": ?"Recording"/.test(text.slice(0, HEADER_WITHIN));
}

function bytesAt(file: number, position: number, length: number): string {
  const buffer = Buffer.alloc(length);
  return buffer.toString('utf8', 0, readSync(file, buffer, 0, length, position));
}

export function isRecording(name: string): boolean {
  try {
    if (!statSync(name).isFile()) return false;
    const file = openSync(name, 'r');
    const opening = bytesAt(file, 0, HEADER_WITHIN);
    closeSync(file);
    return opensLikeRecording(opening);
  } catch {
    // Whoever reads the file next says what is wrong with it.
    return false;
  }
}

/** Appends entries to a recording. It refuses a file that holds anything else. */
export class Recorder {
  private readonly file: number;
  private pending = '';

  constructor(readonly name: string) {
    try {
      this.file = openSync(name, 'a+');
    } catch (error) {
      throw new UserError(
        `cannot write ${name}: ${messageOf(error)}`,
        'Give --record a file in a directory that you may write to.',
      );
    }
    const { size } = fstatSync(this.file);
    const opening = bytesAt(this.file, 0, HEADER_WITHIN);
    if (!opensLikeRecording(opening) && !OPENING.startsWith(opening)) {
      throw new UserError(
        `${name} exists and is not a recording, so nothing was written to it`,
        'Give --record a new file name.',
      );
    }
    // The last run may have been cut off in mid-line.
    if (size > 0 && bytesAt(this.file, size - 1, 1) !== '\n') this.pending = '\n';
  }

  add(entry: Entry): void {
    this.pending += `${entryToLine(redactEntry(entry))}\n`;
  }

  flush(): void {
    const text = this.pending;
    this.pending = '';
    if (text !== '') writeFileSync(this.file, text);
  }
}

/** The entries of a recording, read as a stream. A line cut off at the end of a run is passed over. */
export async function* readRecording(
  name: string,
  warn: (message: string) => void,
): AsyncGenerator<Entry> {
  const label = name === '-' ? 'stdin' : name;
  const notOne = () =>
    new UserError(`${label} is not a recording`, 'Make one with: kubectl hpa watch --record FILE');
  let [number, entries] = [0, 0];
  let cut: number | undefined;
  try {
    for await (const line of createInterface({
      input: name === '-' ? process.stdin : createReadStream(name),
      crlfDelay: Infinity,
    })) {
      number++;
      if (line.trim() === '') continue;
      const value = parseJsonOrSkip(line.trim());
      const starts = (entries === 0 || cut !== undefined) && opensLikeRecording(line);
      if (entries === 0 && !starts && !OPENING.startsWith(line)) throw notOne();
      if (cut !== undefined && !starts)
        throw new UserError(`${label}:${cut}: this line is damaged`, 'Remove it to open the rest.');
      cut = value === undefined ? number : undefined;
      if (cut !== undefined) {
        warn(`${label}:${cut}: this line was cut off, and is passed over.`);
        continue;
      }
      entries++;
      yield entryFromLine(value);
    }
  } catch (error) {
    throw error instanceof InvalidField
      ? new UserError(`${label}:${number}: ${error.message}`, 'Remove the line to open the rest.')
      : cannotRead(label, error);
  }
  if (entries === 0) throw notOne();
}
