import { mkdirSync } from 'node:fs';
import { execa } from 'execa';
import { CERTIFICATE, HOST, PASSWORD, PRIVATE_KEY } from './layout';
import { installedProgram } from './programs';

/** Makes one certificate for loopback, which is its own authority, and Java's two stores of it. */
export async function makeCertificate(cwd: string, names = `DNS:localhost,IP:${HOST}`): Promise<void> {
  mkdirSync(cwd, { recursive: true });
  const run = async (name: 'openssl' | 'keytool', args: string): Promise<unknown> =>
    execa(await installedProgram(name), args.split(' '), { cwd });
  await run(
    'openssl',
    `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=localhost -addext subjectAltName=${names} -keyout ${PRIVATE_KEY} -out ${CERTIFICATE}`,
  );
  await run(
    'openssl',
    `pkcs12 -export -in ${CERTIFICATE} -inkey ${PRIVATE_KEY} -out key.p12 -passout pass:${PASSWORD}`,
  );
  await run(
    'keytool',
    `-importcert -noprompt -file ${CERTIFICATE} -keystore trust.p12 -storepass ${PASSWORD}`,
  );
}

export function redisTlsOptions(folder: string, port: number): string[] {
  const [certificate, key] = [`${folder}/${CERTIFICATE}`, `${folder}/${PRIVATE_KEY}`];
  return [
    ...`--port 0 --tls-port ${port} --tls-auth-clients no --tls-replication yes --tls-cluster yes`.split(' '),
    ...['--tls-cert-file', certificate, '--tls-key-file', key, '--tls-ca-cert-file', certificate],
  ];
}
