// Model-written. Each word is read by its likeness, so traditional Han needs no entry of its own.
import { words } from './reserved-list';

/** A name is reserved if it begins with one of these words. */
export const TITLES = words(
  'admin admins administrator administrators moderator moderators 管理员 版主 客服',
);

/** A name is reserved if it has one of these, and otherwise only fillers and numbers. */
export const STAFF_WORDS = [
  ...TITLES,
  ...words(`mod mods moderation administration staff support help helpdesk servicedesk official officials root system
    sysadmin sysop superuser operator security safety verified verification accountrecovery verifyaccount billing abuse noreply webmaster postmaster
    hostmaster customerservice customercare customersuccess communitymanager`),
  ...words(
    `官方 官网 超管 网管 站长 系统 审核员 审核 工作人员 客户服务 售后 安全中心 帮助中心 运营团队 技术支持 小助手 管理团队`,
  ),
];

/** They say nothing of who somebody is. */
export const FILLERS = [
  ...words(`the real true genuine original iam its thisis my our your and team crew dept department office hq inc ltd llc
    corp group global international online live site web app forum server community account accounts user customer
    service services center centre desk agent bot info contact mail chat message messages notice alert alerts tech technical trust chief
    head senior lead super sys main manager`),
  ...words(`我是 真正的 真的 本人 本尊 超级 高级 首席 总 网站 平台 社区 论坛 在线 线上 人工 专属 唯一 认证 团队 中心 账号 帐号 消息
    讯息 通知 公告 服务 安全 公司 集团 总部 中国 旗舰店 的 号 一号 二号 三号 四号 五号 六号 七号 八号 九号`),
];

/** Fillers that count only as words of their own, since names often begin or end with these letters. */
export const SHORT_FILLERS = words(
  'a an i im is it x xx xxx mr ms co com net org tv us usa uk eu cn en zh of',
);
