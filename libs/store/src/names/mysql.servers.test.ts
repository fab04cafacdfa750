import { emptyShards } from '@dibs/testing';
import { statementsContract } from './statements.suite';

statementsContract(emptyShards);
