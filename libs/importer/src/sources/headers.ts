// What the usual headers mean. The lists are model-written.
const words = (text: string): RegExp => new RegExp(`^(${text.trim().split(/\s+/).join('|')})$`);

/** Each is tested on a header's last part, without case or punctuation. */
export const HEADERS = {
  username:
    words(`username uname login loginname loginid userlogin handle screenname accountname membername cognitousername
    preferredusername 用户名 用戶名 使用者名稱 账号 帐号 帳號 账户名 登录名 登录名称 登录账号 登入帳號 用户账号 会员名`),
  /** Often a name for show. These count only where there is none of the above. */
  maybeUsername: words(
    'name user nick nickname account slug alias .+username .+handle (?!last).+login 用户名称 用戶名稱 用户 昵称',
  ),
  owner:
    words(`ownerid owner userid uid accountid memberid customerid id pk sub uuid guid localid objectid userno useruuid
    用户id 用戶id 用户编号 用戶編號 用户序号 会员id 会员编号 编号 編號`),
  created:
    words(`(user|date|gmt|time)?(created?|creation|registered|registration|register|reg|joined|join|signup|signedup|inserted)(at|on|date|time|timestamp|datetime|utc)?
    创建时间 创建日期 建立時間 注册时间 註冊時間 注册日期 註冊日期 加入时间`),
  maybeCreated: /(date|time|timestamp|since)$|时间|時間|日期/,
  /** Times that a row has besides its creation. */
  otherTime:
    /last|updat|modif|chang|edit|birth|dob|expir|delet|remov|login|seen|visit|confirm|verif|activ|reset|lock|ban|zone|更新|修改|最后|最後|登录|生日|出生|过期|删除/,
  deleted:
    /^(?!can|allow).*(delet|删除|刪除|注销|註銷)|^(is|soft|user|date|gmt)?(del|removed|discarded|destroyed|erased|archived|deactivated|closed|trashed)(at|on|date|time|flag|mark|yn|status)?(utc)?$/,
  state: /(status|state|状态|狀態)$/,
};

export function plain(header: string): string {
  return header
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

export function means(header: string, kind: keyof typeof HEADERS): boolean {
  // An array's items are somebody's roles or devices, never their account.
  if (/\.\d+\./.test(header)) return false;
  return [header, header.slice(header.lastIndexOf('.') + 1)].some((part) => HEADERS[kind].test(plain(part)));
}

/** The places of the fields that go by this name: exactly, else without case or punctuation, else by number. */
export function placesNamed(fields: readonly string[], name: string): number[] {
  const tests = [
    (field: string) => field === name,
    (field: string) => plain(field) === plain(name),
    (_: string, at: number) => String(at + 1) === name,
  ];
  const found = tests.map((test) => fields.flatMap((field, at) => (test(field, at) ? at : [])));
  return found.find(({ length }) => length > 0) ?? [];
}

export function hasUsername(fields: readonly string[], given: string | undefined): boolean {
  return fields.some((field) =>
    given === undefined ? means(field, 'username') : plain(field) === plain(given),
  );
}
