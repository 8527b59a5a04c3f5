import { HpaCommand } from '../lib/cli/command.ts';
import { namesArg, reportFlags } from '../lib/cli/flags.ts';
import { load } from '../lib/services/load.ts';
import { report } from '../lib/cli/terminal.ts';
import { describe } from '../lib/explain/description.ts';
import { listDocument } from '../lib/render/data.ts';
import { renderDescription } from '../lib/render/description.ts';
import { paragraphs } from '../lib/render/layout.ts';

export class DescribeHpa extends HpaCommand {
  static override id = 'describe-hpa';
  static override summary = 'Show what is configured and reported, with the defaults';
  static override description =
    'Shows all that "kubectl describe hpa" shows, and what it hides: the effective behavior, tolerance, metric selectors, last scale time and owner. Also runs as describe-hpa.';
  static override usage = 'describe [NAME...] [FLAGS]';
  static override examples = [
    { description: 'One HPA', command: 'kubectl hpa describe web -n shop' },
    { description: 'A manifest of any HPA version', command: 'kubectl hpa describe -f hpa.yaml' },
  ];
  static override args = namesArg;
  static override flags = reportFlags;

  async run(): Promise<void> {
    const { names, flags } = await this.read(DescribeHpa.flags);
    const { subjects, settings, snapshot } = await load(names, flags, 'spec');
    const items = subjects.map((subject) => describe(subject, settings, snapshot.capturedAt));
    report(listDocument('DescriptionList', items), flags, (style) =>
      paragraphs(...items.map((item) => renderDescription(item, style))),
    );
  }
}
