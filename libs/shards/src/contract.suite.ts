import type { Database } from '.';
import { backupContract } from './backup.suite';
import { importContract } from './imports.suite';
import { lifeCycleContract } from './life-cycle.suite';
import { modelContract } from './model.suite';
import { renameContract } from './renames.suite';
import { repairContract } from './repairs.suite';
import { returnContract } from './returns.suite';
import { statementsContract } from './statements.suite';
import { useWorld } from './world.suite';

/** What every kind of shard must do. `open` gives empty databases, one for each shard. */
export function storageContract(open: () => Promise<Database[]>, modelRuns: number) {
  describe('statements', () => statementsContract(open));
  describe("a name's life", () => {
    const world = useWorld(open);
    lifeCycleContract(world);
    renameContract(world);
    importContract(world);
    returnContract(world);
    repairContract(world);
    backupContract(world, modelRuns);
    modelContract(world, modelRuns);
  });
}
