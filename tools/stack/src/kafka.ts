import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { brokersOf, HOST, type Layout, PASSWORD, portOf, ROOT, USER } from './layout';
import { accepts, answers, deployed, type Part } from './part';
import { KAFKA_HOME, program } from './programs';

const CLUSTER_ID = 'ZGlicy1sb2NhbC1zdGFjaw';
const HARDENED = join(ROOT, 'tools/stack/hardened');

function javaOptions({ tls }: Layout): string[] {
  return [
    '-Xmx768m',
    '-XX:+UseSerialGC',
    '-Djava.net.preferIPv4Stack=true',
    '-Dorg.slf4j.simpleLogger.showDateTime=true',
    ...(tls
      ? [`-Djavax.net.ssl.trustStore=${tls}/trust.p12`, `-Djavax.net.ssl.trustStorePassword=${PASSWORD}`]
      : []),
    ...['-cp', 'libs/*'],
  ];
}

/** The deployed file. A hardened stack adds its own lines, and of two with one key the later counts. */
function propertiesIn(folder: string, name: string, { tls }: Layout, more = ''): string {
  if (!tls) return deployed(`kafka/${name}`);
  const files = [deployed(`kafka/${name}`), join(HARDENED, name)].map((file) => readFileSync(file, 'utf8'));
  const file = join(folder, name);
  writeFileSync(file, [...files, more].join('\n').replaceAll('@TLS@', tls));
  return file;
}

export function kafkaBrokers(layout: Layout): Part[] {
  const brokers = brokersOf(layout);
  const voters = brokers.map(({ controllerPort }, index) => `${index + 1}@${HOST}:${controllerPort}`);
  return brokers.map(({ name, port, controllerPort }, index) => ({
    name,
    port,
    async prepare(folder) {
      const [clients, controller] = [`CLIENTS://${HOST}:${port}`, `${HOST}:${controllerPort}`];
      const own = `node.id=${index + 1}\ncontroller.quorum.voters=${voters.join()}`;
      const config = propertiesIn(folder, 'broker.properties', layout, own);
      const data = join(folder, 'data');
      const env = {
        BROKER_LISTENERS: `${clients},CONTROLLER://${controller}`,
        BROKER_ADVERTISED_LISTENERS: clients,
        BROKER_CONTROLLER: controller,
        BROKER_DATA: data,
      };
      const [command, java] = [program('java'), javaOptions(layout)];
      if (!existsSync(join(data, 'meta.properties'))) {
        const format = ['kafka.tools.StorageTool', 'format', '--cluster-id', CLUSTER_ID, '--config', config];
        const user = layout.tls ? ['--add-scram', `SCRAM-SHA-512=[name=${USER},password=${PASSWORD}]`] : [];
        await execa(command, [...java, ...format, ...user], { cwd: KAFKA_HOME, env });
      }
      return { command, args: [...java, 'kafka.Kafka', config], cwd: KAFKA_HOME, env };
    },
    // The broker binds its port only when it has recovered its logs.
    probe: () => accepts(port),
  }));
}

export function kafkaConnect(layout: Layout): Part {
  const { tls } = layout;
  const port = portOf(layout, 'connect');
  return {
    name: 'connect',
    port,
    prepare: (folder) => ({
      command: program('java'),
      args: [
        ...(tls ? [`-Djava.security.auth.login.config=${HARDENED}/rest.jaas`, `-Dhardened=${HARDENED}`] : []),
        ...javaOptions(layout),
        'org.apache.kafka.connect.cli.ConnectDistributed',
        propertiesIn(folder, 'connect.properties', layout),
      ],
      cwd: KAFKA_HOME,
      env: {
        WORKER_BROKERS: brokersOf(layout)
          .map((broker) => `${HOST}:${broker.port}`)
          .join(),
        WORKER_LISTENERS: `${tls ? 'https' : 'http'}://${HOST}:${port}`,
      },
    }),
    probe: () =>
      answers(port, '/health', { tls, headers: { authorization: `Basic ${btoa(`${USER}:${PASSWORD}`)}` } }),
  };
}
