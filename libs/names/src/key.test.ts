import { hash } from 'node:crypto';
import fc from 'fast-check';
import { traitsOf } from './characters';
import { idOf, idToHex, slotOf } from './id';
import { parseName } from './key';
import table from './tables/key.json' with { type: 'json' };

fc.configureGlobal({ seed: 17, numRuns: 3000 });
const keyOf = (text: string) => parseName(text).key;

const repertoire = Array.from({ length: 0x3200 }, (_, point) => String.fromCodePoint(point)).filter(traitsOf);
const cased = repertoire.filter((char) => char.toUpperCase() !== char.toLowerCase());
const tricky = Array.from(' \u3000\u200c\u200d\u0301\u0307\u0323\u0345iIİıjlßẞσςำ한ᄒ가ﾞｶＡ﨑\ud800');
const of = (...units: fc.Arbitrary<string>[]) => fc.string({ unit: fc.oneof(...units), maxLength: 12 });
const names = of(fc.constantFrom(...repertoire), fc.constantFrom(...cased));
const texts = of(
  fc.string({ unit: 'binary', maxLength: 1 }),
  fc.constantFrom(...tricky),
  fc.constantFrom(...repertoire),
);

// Stored ids derive from these. If one fails, undo the change: do not update the value.
describe('key version 1 is frozen', () => {
  test('its table', () => {
    expect(hash('sha256', JSON.stringify(table))).toBe(
      'f557389e6863ec05200ea988c32d663868900c4416384e8e9b3fe4468c5d9cbe',
    );
  });

  test.each([
    ['Maple', 'maple', '9580b0efd60c1bc8a4adade99a8f9a61', 2392],
    ['user1', 'user1', '6b6f170e8ff6b7cd3b56735ab9ff7e60', 1718],
    ['Ｍａｐｌｅ', 'maple', '9580b0efd60c1bc8a4adade99a8f9a61', 2392],
    ['张三', '张三', 'ee82348179d5aaed8e6fa4a8ab03b857', 3816],
    ['José', 'josé', '5001ccf539fb98d8bcbe9b327c3d01cc', 1280],
    ['Straße', 'strasse', '661adfcfa1c1f01cc441bab1fa855049', 1633],
    ['İzmir', 'izmir', '67e9b97600b305abdf9e3386f8f15593', 1662],
    ['ТОМ', 'tom', '8ce24e2c4dda2e59a22be1de47e63cbe', 2254],
    ['Вера', 'bepa', '57b58617cada63ea71ee3d2ca4f49dba', 1403],
    ['Οδυσσέας', 'oẟyσσéaσ', '9ffdb29f3420bb756a6b02e51168ffb4', 2559],
    ['𠮷田', '吉田', '3c51ce679d607a61df46a26e214e346d', 965],
    ['ﾀﾞｲｽｹ', '夕゙亻スケ', 'd3cc88b7e907ae87fb0e09485dbad65e', 3388],
    ['한지민', '한지민', '4dd6fe22acdc7eda7a99edbdb062debe', 1245],
    ['น้ำฝน', 'น้̊าฝน', 'c61d61d6fdb55cae363fdc555f964bd4', 3169],
    ['علی\u200cرضا', 'علىرضl', 'bca7a4b2bb59bcf3e6f904a4a7082188', 3018],
    ['राम१', 'राम1', '8218db814dc4fda17dde484d66fbcdb9', 2081],
  ])('%s', (input, key, id, slot) => {
    const made = idOf('0123456789abcdefghijkl', keyOf(input));
    expect([keyOf(input), idToHex(made), slotOf(made)]).toEqual([key, id, slot]);
  });
});

test('any text has a key, which is its own key and that of its username', () => {
  fc.assert(
    fc.property(texts, (text) => {
      const { username, key } = parseName(text);
      expect([key.isWellFormed(), keyOf(key), parseName(username)]).toEqual([true, key, { username, key }]);
    }),
  );
});

test('a pile of marks too long to store has a key too', () => {
  const pile = `a${'\u0301\u0323'.repeat(200_000)}`;
  expect(keyOf(pile.toUpperCase())).toBe(pile);
});

test('the key is blind to case', () => {
  fc.assert(
    fc.property(names, (typed) => {
      // Unicode defines caseless matching on NFD: only there does toUpperCase() keep marks in their order.
      const name = typed.normalize('NFD');
      expect([keyOf(name.toUpperCase()), keyOf(name.toLowerCase())]).toEqual([keyOf(name), keyOf(name)]);
    }),
  );
});

test('the key is blind to NFC and NFD', () => {
  fc.assert(
    fc.property(of(fc.constantFrom(...repertoire), fc.constantFrom(...tricky)), (name) => {
      expect([keyOf(name.normalize('NFC')), keyOf(name.normalize('NFD'))]).toEqual([
        keyOf(name),
        keyOf(name),
      ]);
    }),
  );
});

test('the key is blind to width', () => {
  const widen = (text: string) =>
    text.replace(/[!-~]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));
  fc.assert(fc.property(texts, fc.string(), (a, b) => keyOf(widen(a + b)) === keyOf(a + b)));
  fc.assert(
    fc.property(
      fc.stringMatching(/^[\uff66-\uff9f]{1,8}$/),
      (kana) => keyOf(kana) === keyOf(kana.normalize('NFKC')),
    ),
  );
});

test('ASCII is only lower-cased, on the fast path and off it, so no two other ASCII names share a key', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[!-~]{1,30}$/), (name) => {
      expect([keyOf(name), keyOf(` ${name}`)]).toEqual([name.toLowerCase(), name.toLowerCase()]);
    }),
  );
});

test('a name of Han and ASCII has the same key by the quick way as by the long one', () => {
  const names = Array.from({ length: 0x5200 }, (_, at) => `A${String.fromCharCode(0x4e00 + at)}i1_张`);
  // A space is trimmed, and sends a name the long way.
  expect(
    names.filter((name) => JSON.stringify(parseName(name)) !== JSON.stringify(parseName(` ${name}`))),
  ).toEqual([]);
});
