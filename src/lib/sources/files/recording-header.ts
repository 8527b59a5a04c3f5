// How a recording is told from other files.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { RECORDING_HEADER } from '../../snapshot/entry.ts';
import { decodeText } from '../text.ts';

export const HEADER_WITHIN = 4096;
const HEADER_START = JSON.stringify(RECORDING_HEADER).slice(0, -1);

export function opensLikeRecording(text: string): boolean {
  return /^\s*\{[^\n]*"kind": ?"Recording"/.test(text.slice(0, HEADER_WITHIN));
}

/** What a watch leaves if the disk fills within its first few bytes. */
export function isCutHeader(text: string): boolean {
  return HEADER_START.startsWith(text);
}

/** A file's opening without the cut headers that earlier runs left. */
export function afterCutHeaders(opening: string): string {
  const lines = opening.split('\n');
  const first = lines.findIndex((line) => !isCutHeader(line.trim()));
  return first < 0 ? '' : lines.slice(first).join('\n');
}

export function bytesAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.alloc(length);
  return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
}

export function isRecording(name: string): boolean {
  try {
    if (!statSync(name).isFile()) return false;
    const descriptor = openSync(name, 'r');
    const opening = bytesAt(descriptor, 0, HEADER_WITHIN);
    closeSync(descriptor);
    return opensLikeRecording(afterCutHeaders(decodeText(opening)));
  } catch {
    // Whoever reads the file next says what is wrong with it.
    return false;
  }
}
