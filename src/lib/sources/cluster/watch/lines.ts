import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { messageOf } from '../../../util/errors.ts';
import { ApiError } from '../api-error.ts';

/** The lines of a watch's body. It fails if the body has not ended within `limit` milliseconds. */
export async function* linesOfWatch(
  body: Readable,
  signal: AbortSignal,
  limit: number,
): AsyncGenerator<string> {
  const lines = createInterface({ input: body, signal });
  let failure: string | undefined;
  const end = (why: string): void => {
    failure ??= why;
    lines.close();
  };
  const timer = setTimeout(() => end('the watch went silent'), limit);
  lines.on('error', (error) => end(messageOf(error)));
  body
    .on('error', () => undefined)
    .on('close', () => body.readableEnded || end('the connection closed'));
  try {
    for await (const line of lines) yield line;
  } catch (error) {
    failure ??= messageOf(error);
  } finally {
    clearTimeout(timer);
    body.destroy();
  }
  if (failure) throw new ApiError('unreachable', failure);
}
