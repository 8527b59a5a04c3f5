import { HpaCommand } from '../lib/cli/command.ts';
import { namesArg, parsedFlag, reportFlags } from '../lib/cli/flags.ts';
import { kubectlFlagsOf } from '../lib/cli/options.ts';
import { hint, report } from '../lib/cli/terminal.ts';
import { explain } from '../lib/explain/explain.ts';
import { troubleFirst } from '../lib/explain/trouble.ts';
import { listDocument } from '../lib/render/data.ts';
import { renderExplanationList } from '../lib/render/explanation-list.ts';
import { renderExplanation } from '../lib/render/explanation.ts';
import { paragraphs } from '../lib/render/layout.ts';
import { load } from '../lib/services/load.ts';
import { parseNamedTime } from '../lib/util/named-time.ts';

export class Explain extends HpaCommand {
  static override id = 'explain';
  static override summary = 'Say why an HPA scaled, or did not';
  static override description =
    "Redoes the controller's next decision from live pods and metrics, and shows the work. With names, the full account; without, one line per HPA, trouble first.";
  static override usage = 'explain [NAME...] [FLAGS]';
  static override examples = [
    {
      description: 'Why does web have this many replicas?',
      command: 'kubectl hpa explain web -n shop',
    },
    {
      description: 'The HPA of a workload, with every pod',
      command: 'kubectl hpa explain deploy/web -o wide',
    },
    { description: 'Every HPA, trouble first', command: 'kubectl hpa explain -A' },
    {
      description: 'From a snapshot, with no cluster',
      command: 'kubectl hpa explain web -f web.json',
    },
  ];
  static override args = namesArg;
  static override flags = {
    ...reportFlags,
    at: parsedFlag(
      parseNamedTime,
      'a time such as 03:12 or 2026-01-31T03:12:00Z',
      'TIME',
    )({ summary: 'The moment of a recording to explain' }),
  };

  async run(): Promise<void> {
    const { names, flags } = await this.read(Explain.flags);
    const { subjects, decide, selection } = await load(names, flags, 'decision');
    const inFull = names.length > 0;
    const brief = !inFull && flags.output !== 'json' && flags.output !== 'yaml';
    const explained = subjects.map((subject) =>
      explain(decide(subject), { brief, kubectlFlags: kubectlFlagsOf(flags) }),
    );
    const items = inFull ? explained : troubleFirst(explained);
    report(listDocument('ExplanationList', items), flags, (style) => {
      if (inFull || items.length === 0)
        return paragraphs(...items.map((item) => renderExplanation(item, style)));
      return renderExplanationList(items, selection.namespace === undefined, style);
    });
    if (brief && items.length > 0)
      hint('For the full account of one, give its name: kubectl hpa explain NAME');
  }
}
