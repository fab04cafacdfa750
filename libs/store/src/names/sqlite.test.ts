import { SqliteDatabase } from '../drivers/sqlite';
import { statementsContract } from './statements.suite';

statementsContract(async () => [new SqliteDatabase(':memory:')]);
