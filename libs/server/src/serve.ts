import {
  type AnswerOf,
  type Caller,
  describeCall,
  type InputOf,
  type Route,
  type Signature,
  type Staff,
} from '@dibs/contract';
import { parseName } from '@dibs/names';
import { type Call, fingerprintOf } from '@dibs/registry';
import {
  applyDecorators,
  createParamDecorator,
  HttpCode,
  RequestMapping,
  RequestMethod,
  Res,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Access, type Admitted } from './access';
import { ProblemError } from './problem';
import { requestSchemaOf } from './validation';

/** What a handler is given: the checked request, its reply, and what a write needs to know of its caller. */
export type In<R extends Route> = InputOf<R> &
  Admitted & { readonly reply: FastifyReply; readonly call: Call };

type Handler<R extends Route> = (input: In<R>) => AnswerOf<R> | Promise<AnswerOf<R>>;

type HandlerDecorator<R extends Route> = <Method extends Handler<R>>(
  controller: object,
  name: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

const Input = createParamDecorator((_, context) => {
  const { params, query, body, headers } = context.switchToHttp().getRequest<FastifyRequest>();
  return { params, query, body, headers };
});

/** A named key cannot sign as somebody else. */
function staffOf(caller: Caller, { actor, reason }: Signature): Staff {
  if (caller.named) return { actor: caller.name, reason };
  if (actor === undefined)
    throw new ProblemError('bad_request', 'actor is required, unless the key is a named one.');
  return { actor, reason };
}

/**
 * Makes a controller's method the handler of a call. The contract gives its path, role, validation and status, and the
 * compiler holds the method to the call's request and answer.
 */
export function Serve<R extends Route>(route: R): HandlerDecorator<R> {
  const { method, path, role, orStaff, statuses, signed } = describeCall(route);
  const pattern = path.replace(/\{(\w+)\}/g, ':$1');

  function callOf(
    { params, headers, body = {} }: { params: object; body: unknown } & Pick<InputOf<R>, 'headers'>,
    caller: Caller,
  ): Call {
    const { name = '', ownerId } = params as { name?: string; ownerId?: string };
    const key = headers['idempotency-key'];
    // Shards store this fingerprint. It has the parsed body, so that spacing and order do not make another request.
    return {
      request: key && fingerprintOf(key, [pattern, parseName(name).key, ownerId, body]),
      staff: signed && staffOf(caller, body as Signature),
    };
  }

  return (controller, name, descriptor) => {
    const handler = descriptor.value;
    (descriptor as PropertyDescriptor).value = function (
      this: object,
      input: InputOf<R>,
      reply: FastifyReply,
    ) {
      const { caller } = reply.request as FastifyRequest & Admitted;
      return handler?.call(this, { ...input, reply, caller, call: callOf(input, caller) });
    };
    Input({ schema: requestSchemaOf(route) })(controller, name, 0);
    Res({ passthrough: true })(controller, name, 1);
    const mapping = RequestMapping({ method: RequestMethod[method], path: pattern });
    applyDecorators(mapping, HttpCode(statuses[0] ?? 200), Access({ role, orStaff }))(
      controller,
      name,
      descriptor,
    );
  };
}
