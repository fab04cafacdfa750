import { requireKnownOptions } from './mysql-url';

const vet = (query: string) => () => requireKnownOptions(`mysql://u:p@shard/dibs?${query}`);

test.each(['sslmode=require', 'ssl-mode=REQUIRED', 'useSSL=true', 'tls=true', 'SSL={}', 'sll={}'])(
  '?%s is refused, since it would connect without TLS',
  (query) => expect(vet(query)).toThrow(`"${query.split('=')[0]}", which is no option`),
);

test("the driver's own options pass", () => {
  const query =
    'ssl={}&allowPublicKeyRetrieval=true&socketPath=/s&charset=utf8mb4&connectTimeout=5&maxIdle=1&gracefulEnd=true&jsonStrings=true';
  expect(vet(query)).not.toThrow();
});
