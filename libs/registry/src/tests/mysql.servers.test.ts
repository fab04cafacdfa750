import { emptyShards } from '@dibs/testing';
import { registryContract } from './contract.suite';

registryContract(emptyShards, 30);
