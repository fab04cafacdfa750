import type { AnswerOf, RulePreview, StoredRule, WordRule } from '@dibs/contract';
import { NAME_LENGTH_MAX, parseName, patternFault } from '@dibs/names';
import { GAPPED_RULES_MAX, RuleLists, RULES_MAX, WordRules } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';

/** The rule with its pattern trimmed like a name, or a 400. The contract cannot judge a pattern: that needs the name tables. */
export function checkedRule<Given extends WordRule>(given: Given): Given {
  if (given.ownerId !== undefined && given.kind !== 'protected')
    throw new ProblemError('bad_request', 'ownerId is only for a protected rule.');
  const rule = { ...given, pattern: parseName(given.pattern).username };
  const fault = patternFault(rule);
  if (fault)
    throw new ProblemError('bad_request', `pattern ${JSON.stringify(rule.pattern.slice(0, 100))} ${fault}.`);
  return rule;
}

@Controller()
export class WordRulesController {
  constructor(
    @Inject(WordRules) private readonly wordRules: WordRules,
    @Inject(RuleLists) private readonly lists: RuleLists,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('GET /v1/admin/rules')
  async list(): Promise<AnswerOf<'GET /v1/admin/rules'>> {
    return { rules: await this.wordRules.list(), lists: await this.lists.summaries() };
  }

  @Serve('POST /v1/admin/rules')
  add(request: In<'POST /v1/admin/rules'>): Promise<StoredRule> {
    const { body, reply } = request;
    return this.auditor.record(
      request,
      {
        action: 'rule.add',
        detail: `${body.kind} ${body.pattern.slice(0, NAME_LENGTH_MAX)}`,
        ownerId: body.ownerId,
        reason: body.note,
      },
      async () => {
        const result = await this.wordRules.add(checkedRule(body));
        if (result.outcome === 'full')
          throw new ProblemError(
            'too_many_rules',
            `There may be ${RULES_MAX} single rules, ${GAPPED_RULES_MAX} of them with * between letters. Import more as a list.`,
          );
        if (result.outcome === 'replayed') reply.status(200);
        return result.rule;
      },
    );
  }

  @Serve('DELETE /v1/admin/rules/{kind}/{pattern}')
  remove(request: In<'DELETE /v1/admin/rules/{kind}/{pattern}'>): Promise<undefined> {
    const { params } = request;
    return this.auditor.record(
      request,
      { action: 'rule.remove', detail: `${params.kind} ${params.pattern}`, ...request.query },
      async (): Promise<undefined> => {
        if (await this.wordRules.remove(checkedRule(params))) return;
        const list = await this.lists.holding(params);
        throw new ProblemError(
          'not_found',
          list === undefined
            ? 'There is no such rule. To allow a built-in word, add an exception.'
            : `This rule is in the list ${JSON.stringify(list)}. Import that again without it, or add an exception.`,
        );
      },
    );
  }

  @Serve('POST /v1/admin/rules/preview')
  preview({ body }: In<'POST /v1/admin/rules/preview'>): Promise<RulePreview> {
    return this.wordRules.preview(checkedRule(body), body.usernames, body.after);
  }
}
