import type { AnswerOf, RulePreview, StoredRule, WordRule } from '@dibs/contract';
import { parseName, patternFault, RULES_MAX, WILDCARD_RULES_MAX } from '@dibs/names';
import { WordRules } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';

/** The rule with its pattern trimmed like a name, or a 400. The contract cannot judge a pattern: that needs the name tables. */
export function checkedRule<Given extends WordRule>(given: Given): Given {
  const rule = { ...given, pattern: parseName(given.pattern).username };
  const fault = patternFault(rule);
  if (fault) throw new ProblemError('bad_request', `pattern ${fault}.`);
  return rule;
}

@Controller()
export class WordRulesController {
  constructor(@Inject(WordRules) private readonly wordRules: WordRules) {}

  @Serve('GET /v1/admin/rules')
  async list(): Promise<AnswerOf<'GET /v1/admin/rules'>> {
    return { rules: await this.wordRules.list() };
  }

  @Serve('POST /v1/admin/rules')
  async add({ body, reply }: In<'POST /v1/admin/rules'>): Promise<StoredRule> {
    const result = await this.wordRules.add(checkedRule(body));
    if (result.outcome === 'full')
      throw new ProblemError(
        'too_many_rules',
        `There may be ${RULES_MAX} rules, ${WILDCARD_RULES_MAX} of them with wildcards.`,
      );
    if (result.outcome === 'replayed') reply.status(200);
    return result.rule;
  }

  @Serve('DELETE /v1/admin/rules/{kind}/{pattern}')
  async remove({ params }: In<'DELETE /v1/admin/rules/{kind}/{pattern}'>): Promise<undefined> {
    if (await this.wordRules.remove(checkedRule(params))) return;
    throw new ProblemError('not_found', 'There is no such rule. To allow a built-in word, add an exception.');
  }

  @Serve('POST /v1/admin/rules/preview')
  preview({ body }: In<'POST /v1/admin/rules/preview'>): Promise<RulePreview> {
    return this.wordRules.preview(checkedRule(body), body.usernames, body.after);
  }
}
