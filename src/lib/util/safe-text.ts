import { quote } from 'shlex';

/** Removes what a terminal would obey or reorder: control and bidirectional characters. */
export function printable(text: string): string {
  return text.replace(/[\t\r\n]+/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, '');
}

export function shellWord(word: string): string {
  return quote(printable(word));
}
