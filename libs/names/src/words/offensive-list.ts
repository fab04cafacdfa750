// The seeds are from naughty-words (CC BY 4.0). What is taken out and added here is model-labelled.
import seeds from 'naughty-words';
import { words } from './reserved-list';

/** People are called these. */
const NAMES =
  words(`dick cock cocks butt lolita mong negro semen shota cumming hooker coon coons poon guro quim santorum
  bastardo boner tit skeet nutten juggs dommes`);

/** These have an everyday or a neutral meaning. */
const INNOCENT = [
  ...words(`xx xxx escort hardcore domination suck sucks sexy snatch scat spunk twinkie playboy bareback shrimping snowballing
    poof tushy eunuch swinger kinky sexuality undressing figging`),
  ...[
    'hard core',
    'big black',
    'girl on',
    'tied up',
    'taste my',
    'tongue in a',
    'jelly donut',
    'hot carl',
    'mr hands',
    'lemon party',
    'goo girl',
    'tainted love',
    'tight white',
    'wrapping men',
    'dog style',
    'huge fat',
    'hot chick',
  ],
  ...words(`13. 13点 九游 乳 卵 卵子 奶 性 逼 幹 爛 奸 柒 鳩 尻 撚 刚度 包皮 成人 激情 祖宗 私服 老二 老味 老母 后庭 吹箫 处女 月经
    交配 笨蛋 笨實 靠背 靠腰 肥西 贝肉 花柳 野鸡 粉腸 硬膠 懒8 懒八 机八 几八 干七八 奶奶的熊 他奶奶 你老闆 妈妈的 口肯 鬼公`),
];

const ADDED =
  words(`shits shite fags cunts sluts whores twats wanker retard retarded niggas kikes spics trannies bastards
  cuntface shitface holyshit bitchass niqqa nmsl 黑鬼 dumbass jackass fatass pedo nazi 傻b 傻叉 煞笔 煞筆 沙比 脑残 腦殘 弱智 支那 尼玛币 草泥马 草泥馬 滚蛋 去死 賤人 賤貨 雜種 做愛`);

/** Found inside longer words too, because no ordinary name contains them. */
const ANYWHERE =
  words(`fuck faggot nigger asshole arsehole bullshit shithead dickhead cocksuck blowjob sonofabitch pedophil
  paedophil heilhitler fvck f4ck ni66er fa66ot caonima 艹你妈 操你马 你妈死了 屌你老母 傻逼 傻屄 屄 肏 操你妈 操你媽 操你娘 我操你 草你妈 草你媽 你妈逼 你媽逼 妈了个逼 他妈的 他媽的 她妈的 日你妈 干你娘 幹你娘 狗日的
  鸡巴 雞巴 婊子 骚货 騷貨 骚逼 贱逼 淫荡 淫蕩 淫乱 强奸 強姦 轮奸 輪姦 卖淫 賣淫 嫖娼 妓女 王八蛋 支那猪 支那豬 冚家鏟`);

/** Hate names and slogans. A surname that others bear counts only with its given name, and `kkk` is laughter in Brazil. */
const HATE =
  words(`hitler* *adolfhitler* *adolphhitler* *siegheil* *kuklux* nazis neonazi neonazis whitepower whitepride
  whitesupremacy heinrichhimmler josephgoebbels josefmengele *gasthejews* *killalljews* *killjews* *希特勒* *纳粹*`);

const dropped = new Set([...NAMES, ...INNOCENT]);

export const OFFENSIVE_WORDS: readonly string[] = [
  ...[...seeds.en, ...seeds.zh].filter((word) => !dropped.has(word)),
  ...ADDED,
  ...HATE,
  ...ANYWHERE.map((word) => `*${word}*`),
];

/** Words, and names with an initial, that read as an offensive word or hold one. */
export const INNOCENT_WORDS: readonly string[] =
  words(`snigger* shiite shiites annal annals annus curn darkle pennis rappe rappee
  rapping rappist tittles ana_l anu_s ana_i naz_l wan_k k_ike pen_is who_re`);
