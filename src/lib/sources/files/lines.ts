import { decodeStream } from '../text.ts';
import { lineTooLong, MAX_LINE_MIB, MIB } from './limits.ts';

export interface Line {
  number: number;
  text: string;
}

/** The lines of a stream that are not blank, trimmed. Node's readline has no limit on their length. */
export async function* linesOf(name: string, bytes: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  let number = 1;
  let line = '';
  let afterReturn = false;
  for await (const chunk of decodeStream(bytes)) {
    // A CRLF may lie across two chunks.
    const rest = afterReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    afterReturn = chunk.endsWith('\r');
    for (const [index, piece] of rest.split(/\r\n?|\n/).entries()) {
      if (index > 0) {
        const text = line.trim();
        if (text !== '') yield { number, text };
        number++;
        line = '';
      }
      line += piece;
      if (line.length > MAX_LINE_MIB * MIB) throw lineTooLong(`${name}:${number}`, MAX_LINE_MIB);
    }
  }
  if (line.trim() !== '') yield { number, text: line.trim() };
}
