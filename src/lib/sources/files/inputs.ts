import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { whyFileFailed, UserError } from '../../util/errors.ts';
import { compareText } from '../../util/lists.ts';
import { decodeText } from '../text.ts';
import { MIB } from './limits.ts';

/** `kubectl get -A -o yaml` of 30,000 pods fits; so does the longest string Node can hold. */
const MAX_FILE_MIB = 400;
const MAX_FILE_BYTES = MAX_FILE_MIB * MIB;

export interface Input {
  name: string;
  text: string;
  /** Found in a directory, so it may have nothing to do with Kubernetes. */
  incidental: boolean;
}

function tooLarge(name: string): UserError {
  return new UserError(
    `${name} is larger than the limit of ${MAX_FILE_MIB} MiB a file`,
    'Dump one namespace at a time, or use: kubectl hpa snapshot',
  );
}

export function cannotRead(name: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  return new UserError(`cannot read ${name}: ${whyFileFailed(error)}`, 'Check the path.');
}

async function readStream(name: string, stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw tooLarge(name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One file, pipe or `-` as text. */
export async function readText(name: string): Promise<string> {
  try {
    if (name === '-') return decodeText(await readStream('standard input', process.stdin));
    const stats = statSync(name);
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(name);
    return decodeText(
      stats.isFile() ? readFileSync(name) : await readStream(name, createReadStream(name)),
    );
  } catch (error) {
    throw cannotRead(name, error);
  }
}

/** Links to directories are not followed, so a loop cannot trap the walk. */
function* filesBelow(directory: string): Generator<string> {
  const entries = readdirSync(directory, { withFileTypes: true }).sort((a, b) =>
    compareText(a.name, b.name),
  );
  for (const entry of entries) {
    const file = path.join(directory, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory()) yield* filesBelow(file);
    else if (/\.(ya?ml|json)$/i.test(file) && statSync(file, { throwIfNoEntry: false })?.isFile())
      yield file;
  }
}

/** The text of everything that -f names, one file at a time. */
export async function* readInputs(names: string[]): AsyncGenerator<Input> {
  for (const name of names) {
    let files: string[] | undefined;
    try {
      if (name !== '-' && statSync(name).isDirectory()) files = [...filesBelow(name)];
    } catch (error) {
      throw cannotRead(name, error);
    }
    for (const file of files ?? [name]) {
      yield {
        name: file === '-' ? 'stdin' : file,
        text: await readText(file),
        incidental: files !== undefined,
      };
    }
  }
}
