import { isRecord, parseJsonOrSkip } from '../../util/json.ts';
import { ApiError } from './api-error.ts';
import type { Response } from './connection/transport.ts';
import { decodeStatus } from './protobuf.ts';

export const JSON_TYPE = 'application/json';
export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

export type Decoder = (bytes: Buffer) => unknown;

export interface Answer extends Response {
  /** Called for each part of the body as it arrives. */
  heard: () => void;
}

async function readBody({ body, headers, heard }: Answer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of body) {
    heard();
    chunks.push(chunk as Buffer);
  }
  const bytes = Buffer.concat(chunks);
  if (headers['content-encoding'] !== 'gzip') return bytes;
  const { gunzipSync } = await import('node:zlib');
  // A gzip stream ends with its original size, which lets it be unpacked into one buffer.
  return gunzipSync(bytes, {
    chunkSize: Math.min(bytes.readUInt32LE(bytes.length - 4), 2 ** 26) + 64,
  });
}

function decode(bytes: Buffer, { headers }: Response, decodeProtobuf?: Decoder): unknown {
  return decodeProtobuf && headers['content-type'] === PROTOBUF
    ? decodeProtobuf(bytes)
    : parseJsonOrSkip(bytes.toString());
}

export async function readObject(response: Answer, decodeProtobuf?: Decoder): Promise<unknown> {
  const parsed = decode(await readBody(response), response, decodeProtobuf);
  if (!isRecord(parsed))
    throw new ApiError(response.status, 'the answer is not JSON from a Kubernetes API');
  return parsed;
}

export async function statusError(response: Answer): Promise<ApiError> {
  const bytes = await readBody(response);
  const body = decode(bytes, response, decodeStatus);
  const { message, metadata } = isRecord(body) ? body : ({} as Record<string, unknown>);
  const token =
    isRecord(metadata) && typeof metadata.continue === 'string' ? metadata.continue : undefined;
  const summary = typeof message === 'string' ? message : bytes.toString('utf8', 0, 200).trim();
  return new ApiError(response.status, summary || `HTTP ${response.status}`, token);
}
