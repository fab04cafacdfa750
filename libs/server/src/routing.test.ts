import { readFileSync } from 'node:fs';
import { describeCall, ROUTES } from '@dibs/contract';
import { openApi } from './openapi';

const calls = ROUTES.map(describeCall);

test("the chart's ingress sends each call to the service that has it", () => {
  const rules = readFileSync('deploy/helm/dibs/templates/ingress.yaml', 'utf8').matchAll(
    /range \$path.* := (?:list|dict) (.*?) \}\}\n.*pathType: (Exact|\{\{ \$type).*\}\}-([\w-]+), port/g,
  );
  const paths = [...rules].flatMap(([, listed = '', type, service]) =>
    [...listed.matchAll(/"(\/[^"]*)"(?: "([A-Z]\w+)")?/g)].map(([, path, own = type]) => ({
      path: path!,
      type: own,
      service,
    })),
  );
  // An exact path wins over a prefix.
  const serviceOf = (asked: string) =>
    (
      paths.find(({ path, type }) => type === 'Exact' && path === asked) ??
      paths.find(({ path, type }) => type === 'Prefix' && asked.startsWith(`${path}/`))
    )?.service;
  expect(calls.map(({ path }) => [path, serviceOf(path)])).toEqual(
    calls.map(({ path, service }) => [path, service]),
  );
});

test("the manual has every call of a backend's", () => {
  const manual = readFileSync('docs/api.md', 'utf8');
  expect(ROUTES.filter((route) => !route.includes('/admin/') && !manual.includes(`\`${route}`))).toEqual([]);
});

test('the description names what its answers share, and says it once', () => {
  const { paths, components } = openApi() as any;
  const answers = Object.values<any>(paths)
    .flatMap((path) => Object.values<any>(path))
    .flatMap(({ responses }) => Object.values<any>(responses))
    .flatMap(({ content = {} }) => Object.values<any>(content));
  expect(
    answers.filter(({ schema }) => !schema.$ref && !schema.anyOf?.every((one: any) => one.$ref)),
  ).toEqual([]);
  expect(JSON.stringify([paths, components]).match(/"pending"/g)).toHaveLength(1);
});
