// Prints the failed suites of a vitest report if all of them depend on timing; otherwise fails.
import { readFileSync } from 'node:fs';
import path from 'node:path';

const TIMED = /^(watch|watch-faults|simulate|settled|conflicts|terminal)\.test\.ts$/;

const failed = JSON.parse(readFileSync(process.argv[2], 'utf8'))
  .testResults.filter(({ status }) => status === 'failed')
  .map(({ name }) => path.basename(name));
if (failed.length === 0 || !failed.every((name) => TIMED.test(name))) process.exit(1);
console.log(failed.join(' '));
