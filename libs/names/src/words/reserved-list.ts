import blacklist from 'the-big-username-blacklist';

export const words = (text: string): string[] => text.trim().split(/\s+/);

/** The seed has routes, host names and most of RFC 2142's mailboxes. The rest is model-written. */
export const RESERVED_NAMES: readonly string[] = [
  ...blacklist.list,
  // Routes and mailboxes.
  ...words(`console healthz readyz graphql openapi sign-in sign-up sign-out sign_in sign_up sign_out signout log-in log-out
    no_reply no.reply do-not-reply do_not_reply donotreply helpdesk servicedesk customerservice customer-service
    customer_service apple-app-site-association`),
  // Those who could be taken for the site's own people, or for a group.
  ...words(`admins administrators superadmin super_admin sysop operator moderators mod mods staff official verified
    everyone everybody all here anonymous deleted unknown`),
  // Values that programs mistake for their own.
  ...words('nan infinity constructor prototype __proto__ tostring valueof hasownproperty'),
  ...words(`管理员 管理員 超级管理员 超級管理員 系统管理员 系統管理員 网站管理员 網站管理員 超管 网管 網管 版主 站长 站長
    官方 官方账号 官方帐号 官方帳號 官方客服 官网 官網 客服 客服中心 在线客服 線上客服 人工客服 客户服务 客戶服務
    系统 系統 系统消息 系統消息 系統訊息 系统通知 系統通知 安全中心 帮助中心 幫助中心 帮助 幫助 工作人员 工作人員
    审核员 審核員 匿名 匿名用户 匿名用戶 游客 遊客 访客 訪客 用户 用戶 用户名 用戶名 使用者 已注销 已註銷 已注销用户
    所有人 全体成员 全體成員 首页 首頁 登录 登錄 登入 注册 註冊 设置 設置 設定 测试 測試`),
];
