import { backupContract } from './backup.suite';
import { secondCluster } from './site';

backupContract(secondCluster);
