import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import yaml from 'js-yaml';
import { TextDecoder } from 'node:util';

/** UTF-8, or UTF-16 where a byte order mark says so, as PowerShell writes it. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/** For the later parts of a file that opens with these bytes. */
export function decoderFor(opening: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(opening) ?? 'utf-8');
}

/** For text that arrives in pieces. */
export async function* decodeStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of chunks) {
    decoder ??= decoderFor(chunk);
    yield decoder.decode(chunk, { stream: true });
  }
}

type YamlOptions = Pick<yaml.LoadOptions, 'listener'> & { maxDepth?: number };

/** Times stay text, and `<<` merges. Like kubectl, a repeated key takes its last value. */
export function parseYaml(text: string, options: YamlOptions = {}): unknown[] {
  const { merge, binary } = (yaml as unknown as { types: Record<'merge' | 'binary', yaml.Type> })
    .types;
  const schema = yaml.CORE_SCHEMA.extend({ implicit: [merge], explicit: [binary] });
  return yaml.loadAll(text, null, { schema, json: true, ...options });
}

/** As much of a file's text as a message should quote. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}
