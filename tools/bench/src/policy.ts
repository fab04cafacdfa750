import { parseName, Policy } from '@dibs/names';

import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from 'obscenity';
import { alternate, rateOf } from './rounds';
import { usualNames } from './traffic';

/** The key and the whole policy, against one filter for offensive words. */
export async function policy(size: number): Promise<object> {
  const names = usualNames(size);
  const ours = new Policy();
  const theirs = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });
  const rates = await alternate(7, {
    dibs: () => rateOf(names, (name) => ours.refusal(parseName(name))),
    obscenity: () => rateOf(names, (name) => theirs.hasMatch(name)),
  });
  return { names: size, perSecond: rates.perSecond, ratio: rates.ratio('dibs', 'obscenity') };
}
