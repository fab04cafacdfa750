import type { Database } from '@dibs/store';
import { backupContract } from './backup.suite';
import { importContract } from './imports.suite';
import { lifeCycleContract } from './life-cycle.suite';
import { modelContract } from './model.suite';
import { ownerContract } from './owners.suite';
import { resolveContract } from './resolve.suite';
import { renameContract } from './renames.suite';
import { repairContract } from './repairs.suite';
import { returnContract } from './returns.suite';
import { useWorld } from './world.suite';

/** The rules and use cases, on one kind of shard. `open` gives empty databases, one for each shard. */
export function registryContract(open: () => Promise<Database[]>, modelRuns: number) {
  describe("a name's life", () => {
    const world = useWorld(open);
    lifeCycleContract(world);
    renameContract(world);
    ownerContract(world);
    resolveContract(world);
    importContract(world);
    returnContract(world);
    repairContract(world);
    backupContract(world, modelRuns);
    modelContract(world, modelRuns);
  });
}
