import { join } from 'node:path';
import type { Lab } from '@dibs/bench';
import { DibsClient } from '@dibs/client';
import { dibs } from '@dibs/testing';
import pMap from 'p-map';
import type { Clients } from './clients';
import type { Call, Span } from './history';

const COMMAND_MAX_MS = 600_000;

/** An export that was taken while the clients wrote. */
export class Backup {
  private constructor(
    private readonly lab: Lab,
    private readonly file: string,
    private readonly span: Span,
    private readonly names: readonly string[],
  ) {}

  static async take(lab: Lab, clients: Clients): Promise<Backup> {
    const [file, start] = [join(lab.folder.path, 'backup.jsonl'), performance.now()];
    await run(['export', file], lab.stack.environment);
    return new Backup(lab, file, { start, end: performance.now() }, clients.names);
  }

  /** Restores it into an embedded registry, and looks up every name there. */
  async lookUps(): Promise<Call[]> {
    const { url } = await this.lab.embedded({});
    await run(['import', this.file], { ...this.lab.stack.environment, DIBS_URL: url });
    const client = new DibsClient(url, this.lab.setting('DIBS_SERVICE_KEY'));
    const lookUp = async (name: string): Promise<Call> => {
      const record = await client.lookUp(name);
      const owner = record?.state === 'active' ? (record.ownerId ?? undefined) : undefined;
      return { ...this.span, kind: 'lookUp', name, owner, status: owner ? 200 : record ? 410 : 404 };
    };
    return pMap(this.names, lookUp, { concurrency: 16 });
  }
}

async function run(args: string[], environment: Record<string, string>): Promise<void> {
  const { exitCode, stderr } = await dibs(args, environment, COMMAND_MAX_MS);
  if (exitCode !== 0) throw new Error(`dibs ${args.join(' ')}: ${stderr}`);
}
