import { STATUS_CODES } from 'node:http';
import {
  OpenApiGeneratorV31,
  OpenAPIRegistry,
  type ResponseConfig,
  type RouteConfig,
} from '@asteasolutions/zod-to-openapi';
import {
  describeCall,
  KEY_ROLES,
  mayCall,
  problem,
  PROBLEM_STATUSES,
  type Role,
  type Route,
  ROUTES,
} from '@dibs/contract';
import { z } from 'zod';

const SECURITY: Record<Role, RouteConfig['security']> = {
  anyone: [{}, { serviceKey: [] }],
  service: [{ serviceKey: [] }],
  viewer: [{ adminKey: [] }],
  support: [{ adminKey: [] }],
  admin: [{ adminKey: [] }],
};

const LIMITER_HEADERS = {
  'Dibs-Client': z
    .string()
    .optional()
    .describe("With a key: the end user's address, so that the check is limited like an anonymous one."),
  'Dibs-Solution': z
    .string()
    .optional()
    .describe('A solved ALTCHA challenge, as base64 of the JSON `{challenge, solution}`.'),
};

function pathOf(route: Route): RouteConfig {
  const { method, path, summary, role, orStaff, params, query, headers, body, answer, statuses, problems } =
    describeCall(route);
  const responses: Record<number, ResponseConfig> = {};
  for (const status of statuses)
    responses[status] = {
      description: STATUS_CODES[status] ?? '',
      content: answer && { 'application/json': { schema: answer } },
    };
  for (const { status, code } of PROBLEM_STATUSES.filter(({ code }) => problems.includes(code))) {
    const description = [responses[status]?.description ?? [], code].flat().join(', ');
    responses[status] = { description, content: { 'application/problem+json': { schema: problem } } };
  }
  return {
    method: method.toLowerCase() as Lowercase<typeof method>,
    path,
    summary,
    description:
      role === 'anyone'
        ? undefined
        : `Roles: ${KEY_ROLES.filter((one) => mayCall(one, { role, orStaff })).join(', ')}.`,
    operationId: route
      .toLowerCase()
      .replace(' /v1', '')
      .replace(/\W+(\w|$)/g, (_, letter: string) => letter.toUpperCase()),
    security: SECURITY[role],
    request: {
      params,
      query,
      headers: headers.extend(problems.includes('rate_limited') ? LIMITER_HEADERS : {}),
      body: body && {
        required: !(body instanceof z.ZodOptional),
        content: { 'application/json': { schema: body } },
      },
    },
    responses,
  };
}

export function openApi(): object {
  const registry = new OpenAPIRegistry();
  for (const route of ROUTES) registry.registerPath(pathOf(route));
  for (const [name, description] of Object.entries({
    serviceKey: 'For your backend. The admin key also does.',
    adminKey: 'For operators and staff: DIBS_ADMIN_KEY, or a named key.',
  }))
    registry.registerComponent('securitySchemes', name, { type: 'http', scheme: 'bearer', description });
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: '3.1.0',
    info: {
      title: 'dibs',
      version: '1',
      description: 'A username registry.',
      license: { name: 'MIT', identifier: 'MIT' },
    },
  });
}
