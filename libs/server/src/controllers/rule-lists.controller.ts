import { LISTED_RULES_MAX, type RuleList, type RuleListSummary } from '@dibs/contract';
import { GAPPED_RULES_MAX, LISTS_BYTES_MAX, RuleLists } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';
import { checkedRule } from './word-rules.controller';

const noSuchList = (): ProblemError =>
  new ProblemError('not_found', 'There is no list of this kind and name.');
const tooMany = (): ProblemError =>
  new ProblemError(
    'too_many_rules',
    `All lists together may have ${LISTED_RULES_MAX} rules in ${LISTS_BYTES_MAX / 2 ** 20} MiB, ${GAPPED_RULES_MAX} of them with * between letters. Nothing was changed.`,
  );

@Controller()
export class RuleListsController {
  constructor(
    @Inject(RuleLists) private readonly lists: RuleLists,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('GET /v1/admin/lists/{kind}/{list}')
  async read({ params }: In<'GET /v1/admin/lists/{kind}/{list}'>): Promise<RuleList> {
    const list = await this.lists.read({ kind: params.kind, name: params.list });
    if (!list) throw noSuchList();
    return list;
  }

  @Serve('PUT /v1/admin/lists/{kind}/{list}')
  load(request: In<'PUT /v1/admin/lists/{kind}/{list}'>): Promise<RuleListSummary> {
    const {
      params: { kind, list },
      body,
      reply,
    } = request;
    return this.auditor.record(request, { action: 'rule.import', detail: `${kind} ${list}` }, async () => {
      let given: string[] = [];
      for (const id of body.parts) {
        const part = await this.lists.parts.read(id);
        if (!part)
          throw new ProblemError('bad_request', 'parts names one that has expired. Send the list again.');
        given = given.concat(part);
        if (given.length > LISTED_RULES_MAX) throw tooMany();
      }
      const patterns = given.concat(body.patterns).map((pattern) => checkedRule({ kind, pattern }).pattern);
      const result = await this.lists.load({ kind, name: list }, patterns, body.importedAt);
      if (result.outcome === 'full') throw tooMany();
      if (result.outcome === 'replaced') reply.status(200);
      return result.list;
    });
  }

  @Serve('DELETE /v1/admin/lists/{kind}/{list}')
  remove(request: In<'DELETE /v1/admin/lists/{kind}/{list}'>): Promise<undefined> {
    const { params } = request;
    return this.auditor.record(
      request,
      { action: 'rule.remove_list', detail: `${params.kind} ${params.list}` },
      async (): Promise<undefined> => {
        if (!(await this.lists.remove({ kind: params.kind, name: params.list }))) throw noSuchList();
      },
    );
  }

  @Serve('POST /v1/admin/lists/parts')
  async addPart({ body }: In<'POST /v1/admin/lists/parts'>): Promise<{ id: string }> {
    return { id: await this.lists.parts.add(body.patterns) };
  }
}
