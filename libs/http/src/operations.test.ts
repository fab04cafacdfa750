import { readFileSync } from 'node:fs';
import { createLog, Runtime } from '@dibs/runtime';
import { RequestMethod } from '@nestjs/common';
import { mountChecks } from './check.routes';
import { operations } from './operations';
import { registryRoutes } from './routes';

const described = Object.keys(operations(1e6));

test('the description lists every route that is mounted, and no other', () => {
  const mounted: string[] = [];
  const collect = (method: string) => (path: string) => mounted.push(`${method} ${path}`);
  mountChecks({ get: collect('GET'), post: collect('POST') } as any, {} as any, {} as any, () => undefined);
  for (const controller of registryRoutes(new Runtime(createLog('test', 'silent')), {} as any).controllers!) {
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(controller.prototype))) {
      const method = RequestMethod[Reflect.getMetadata('method', value)];
      for (const path of method ? [Reflect.getMetadata('path', value)].flat() : [])
        collect(method!)(
          `/${Reflect.getMetadata('path', controller)}/${path}`
            .replace(/\/+$/, '')
            .replace(/:(\w+)/g, '{$1}'),
        );
    }
  }
  expect(mounted.sort()).toEqual(described.toSorted());
});

test('the manual has every route that needs no admin key', () => {
  const manual = readFileSync('docs/api.md', 'utf8');
  expect(described.filter((route) => !route.includes('/admin/') && !manual.includes(`\`${route}`))).toEqual(
    [],
  );
});
