// The peer of `history`: fetches and parses the URLs in a file, four at a time, and does nothing else.
import { readFileSync } from 'node:fs';

const urls = JSON.parse(readFileSync(process.argv[2], 'utf8'));

async function work() {
  while (urls.length > 0) {
    const { status, error } = await (await fetch(urls.shift())).json();
    if (status !== 'success') throw new Error(error);
  }
}

await Promise.all([work(), work(), work(), work()]);
