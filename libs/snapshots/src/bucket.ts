import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import {
  CreateBucketCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { Unavailable } from '@dibs/registry';
import { messageOf, type Runtime } from '@dibs/runtime';

export interface BucketOptions {
  readonly name: string;
  readonly region: string;
  /** Undefined for AWS. */
  readonly endpoint: string | undefined;
  /** Whether the bucket's name goes in the path, and not in the host. */
  readonly isPathStyle: boolean;
  /** The SDK's own search for credentials ends at a cloud's metadata service, so it must be asked for. */
  readonly credentials: { accessKeyId: string; secretAccessKey: string } | 'sdk';
}

interface StoredObject {
  readonly key: string;
  readonly bytes: number;
  readonly writtenAt: Date;
}

const SILENCE_MAX_MS = 5000;
const DELETE_BATCH = 1000;

/** The plain S3 calls that snapshots need. A failure to reach the bucket is `Unavailable`. */
export class Bucket {
  private readonly client: S3Client;
  private readonly name: string;

  constructor(runtime: Runtime, { name, region, endpoint, isPathStyle, credentials }: BucketOptions) {
    this.name = name;
    this.client = new S3Client({
      region,
      endpoint,
      forcePathStyle: isPathStyle,
      credentials: credentials === 'sdk' ? undefined : credentials,
      defaultsMode: 'standard',
      maxAttempts: 2,
      requestHandler: { connectionTimeout: 3000, socketTimeout: SILENCE_MAX_MS },
      // Manifests carry checksums of their own.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    });
    runtime.onStop(() => this.client.destroy());
  }

  async exists(): Promise<boolean> {
    // The answer to a HEAD has no body, and so never says why it failed.
    const command = new ListObjectsV2Command({ Bucket: this.name, MaxKeys: 1 });
    return (await this.unless([404], this.client.send(command))) !== undefined;
  }

  /** Makes it if it is missing, and tries each call that snapshots need. */
  async create(): Promise<void> {
    if (!(await this.exists()))
      await this.unless([409], this.client.send(new CreateBucketCommand({ Bucket: this.name })));
    const key = `init-${randomUUID()}`;
    await this.putIfAbsent(key, '1');
    try {
      if (await this.putIfAbsent(key, '2'))
        throw new Error('this server ignores If-None-Match, so builders could overwrite each other');
      await this.readInto(key, new Uint8Array(1));
    } finally {
      await this.delete([key]);
    }
  }

  async put(Key: string, Body: Uint8Array): Promise<void> {
    await this.unless([], this.client.send(new PutObjectCommand({ Bucket: this.name, Key, Body })));
  }

  /** Of several writers of one key, one gets true. */
  async putIfAbsent(Key: string, Body: string | Uint8Array): Promise<boolean> {
    const command = new PutObjectCommand({ Bucket: this.name, Key, Body, IfNoneMatch: '*' });
    return (await this.unless([409, 412], this.client.send(command))) !== undefined;
  }

  /** Streams the object into `target` and returns its length. Undefined if it is missing or does not fit. */
  readInto(Key: string, target: Uint8Array): Promise<number | undefined> {
    const read = async (): Promise<number | undefined> => {
      const { Body } = await this.client.send(new GetObjectCommand({ Bucket: this.name, Key }));
      let length = 0;
      for await (const chunk of Body as Readable as AsyncIterable<Buffer>) {
        if (length + chunk.length > target.length) return undefined;
        target.set(chunk, length);
        length += chunk.length;
      }
      return length;
    };
    return this.unless([404], read());
  }

  async list(Prefix: string): Promise<StoredObject[]> {
    const objects: StoredObject[] = [];
    const read = async (): Promise<void> => {
      for await (const page of paginateListObjectsV2(
        { client: this.client },
        { Bucket: this.name, Prefix },
      )) {
        for (const { Key = '', Size = 0, LastModified = new Date() } of page.Contents ?? [])
          objects.push({ key: Key, bytes: Size, writtenAt: LastModified });
      }
    };
    await this.unless([], read());
    return objects;
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (let from = 0; from < keys.length; from += DELETE_BATCH) {
      const Objects = keys.slice(from, from + DELETE_BATCH).map((Key) => ({ Key }));
      const command = new DeleteObjectsCommand({ Bucket: this.name, Delete: { Objects, Quiet: true } });
      // The answer is a 200 even if nothing could be deleted.
      const [failure] = (await this.unless([], this.client.send(command)))?.Errors ?? [];
      if (failure)
        throw new Unavailable(
          `bucket ${this.name}: cannot delete ${failure.Key ?? ''} (${failure.Code ?? ''}): allow s3:DeleteObject`,
        );
    }
  }

  /** Undefined when S3 answers with one of `statuses`. */
  private async unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
    try {
      return await call;
    } catch (cause) {
      if (cause instanceof S3ServiceException && statuses.includes(cause.$metadata.httpStatusCode ?? 0))
        return undefined;
      throw new Unavailable(`bucket ${this.name}: ${explained(cause)}`, { cause });
    }
  }
}

function explained(error: unknown): string {
  if (!(error instanceof S3ServiceException)) return messageOf(error);
  const status = error.$metadata.httpStatusCode;
  const said = `${status ?? ''} ${error.name}: ${messageOf(error)}`;
  if (status === 301 || /region/i.test(said)) return `${said} Check DIBS_S3_REGION.`;
  return status === 403 ? `${said} Check DIBS_S3_CREDENTIALS, and what they are allowed.` : said;
}
