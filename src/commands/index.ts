import { DescribeHpa } from './describe-hpa.ts';
import { Explain } from './explain.ts';
import { Snapshot } from './snapshot.ts';
import { Conflicts } from './conflicts.ts';
import { Watch } from './watch.ts';
import { Simulate } from './simulate.ts';

/** By the name that help shows. A command's oclif id works too. */
export const COMMANDS = {
  explain: Explain,
  describe: DescribeHpa,
  watch: Watch,
  conflicts: Conflicts,
  simulate: Simulate,
  snapshot: Snapshot,
};
