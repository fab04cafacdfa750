import { SqliteDatabase } from '@dibs/store';
import { registryContract } from './contract.suite';

registryContract(async () => [new SqliteDatabase(':memory:')], 150);
