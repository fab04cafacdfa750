// A topic's `compression.type` makes the broker compress whatever it is sent. kafkajs itself reads only gzip.
import { createRequire } from 'node:module';
import { decompress } from 'fzstd';
import kafkajs from 'kafkajs';

const { CompressionTypes } = kafkajs;

export const CODECS = {
  [CompressionTypes.Snappy]: createRequire(import.meta.url)('kafkajs-snappy') as unknown,
  [CompressionTypes.ZSTD]: () => ({ decompress: (bytes: Buffer) => Buffer.from(decompress(bytes)) }),
  // It is native code, so only those who need it load it.
  [CompressionTypes.LZ4]: () => ({
    decompress: async (bytes: Buffer) => (await import('lz4-napi')).decompressFrame(bytes),
  }),
};
