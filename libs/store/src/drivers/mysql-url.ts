import { SetupError } from '@dibs/runtime';
import mysql, { type SslOptions } from 'mysql2';

const { ConnectionConfig } = mysql as unknown as {
  ConnectionConfig: new (url: string) => { ssl: SslOptions | false };
};

/** The driver's options are the fields of its configuration, and these. */
const OTHER_OPTIONS =
  /^(charset|flags|password1|connectionLimit|maxIdle|idleTimeout|queueLimit|resetOnRelease|waitForConnections)$/;
const DEFAULTS = new ConnectionConfig('mysql://host');

/** What the driver makes of the `ssl` in a shard's URL. */
export function tlsOf(url: URL): SslOptions | false {
  return new ConnectionConfig(url.href).ssl;
}

/** The driver would ignore another client's `?sslmode=require`, and connect without TLS. */
export function requireKnownOptions(url: string): void {
  const { host, searchParams } = new URL(url);
  const unknown = [...searchParams.keys()].find((key) => !(key in DEFAULTS) && !OTHER_OPTIONS.test(key));
  if (unknown !== undefined)
    throw new SetupError(
      `the URL of shard ${host} has "${unknown}", which is no option of mysql2. For TLS, write ?ssl={"verifyIdentity":true}`,
    );
}
