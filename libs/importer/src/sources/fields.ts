import type { Cells, SourceOptions } from './entry';

type Field = keyof Cells;
/** Where each field is among a row's cells. */
export type Places = {
  readonly username: number;
  readonly owner: number;
  readonly created?: number | undefined;
};

/** Usual headers, without case or punctuation. A later group counts only if no earlier one is there. */
const USUAL: Record<Field, readonly string[]> = {
  username: [
    'username 用户名 用戶名 使用者名稱',
    'login loginname userlogin handle screenname accountname 账号 帐号 帳號 登录名',
    'name user',
  ],
  owner: [
    'ownerid',
    'userid uid 用户id 用戶id 用户编号 用戶編號',
    'accountid memberid customerid owner',
    'id 编号 編號',
  ],
  created: [
    'createdat createdon created createtime createdtime creationtime createdate createddate creationdate datecreated 创建时间 建立時間',
    'registeredat registered registrationdate userregistered datejoined joined joinedat joindate signupdate signedupat insertedat 注册时间 註冊時間 注册日期',
  ],
};

const plain = (header: string): string =>
  header
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** Finds the fields among the headers. If they are not all there, or one is there twice, it says so. */
export function placesIn(headers: readonly string[], options: SourceOptions): Places | string {
  const names = headers.map(plain);
  const places: Partial<Record<Field, number>> = {};
  for (const field of ['username', 'owner', 'created'] as const) {
    const given = options[`${field}Field`];
    const groups = given === undefined ? USUAL[field].map((group) => group.split(' ')) : [[plain(given)]];
    const found =
      groups
        .map((group) => names.flatMap((name, at) => (group.includes(name) ? at : [])))
        .find(({ length }) => length > 0) ?? [];
    const shown = (places: number[]): string =>
      places
        .map((at) => headers[at])
        .join(', ')
        .slice(0, 200);
    if (found.length > 1)
      return `the ${field} could be any of ${shown(found)}: name one with --${field}-field`;
    if (found.length === 0 && (field !== 'created' || given !== undefined)) {
      return `there is no ${given ?? field} among the fields ${shown([...headers.keys()])}: name it with --${field}-field`;
    }
    places[field] = found[0];
  }
  return places as Places;
}

export function cellsAt(
  { username, owner, created = -1 }: Places,
  values: readonly (string | undefined)[],
): Cells {
  return { username: values[username], owner: values[owner], created: values[created] };
}
