import mysql, { type SslOptions } from 'mysql2';

const { ConnectionConfig } = mysql as unknown as {
  ConnectionConfig: new (url: string) => { ssl: SslOptions | false };
};

/** What the driver makes of the `ssl` in a shard's URL. */
export function tlsOf(url: URL): SslOptions | false {
  return new ConnectionConfig(url.href).ssl;
}
