import { Conflicts } from './conflicts.ts';
import { DescribeHpa } from './describe-hpa.ts';
import { Explain } from './explain.ts';
import { History } from './history.ts';
import { Simulate } from './simulate.ts';
import { SnapshotCommand } from './snapshot.ts';
import { Tune } from './tune.ts';
import { Watch } from './watch.ts';

/** By the name that help shows. A command's oclif id works too. */
export const COMMANDS = {
  explain: Explain,
  describe: DescribeHpa,
  watch: Watch,
  history: History,
  conflicts: Conflicts,
  simulate: Simulate,
  tune: Tune,
  snapshot: SnapshotCommand,
};
