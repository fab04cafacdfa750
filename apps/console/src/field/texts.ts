export const TEXTS = {
  en: {
    checking: 'Checking…',
    verifying: 'One moment, making sure that you are a person…',
    available: 'This username is available.',
    current: 'This is your username.',
    unknown: 'It cannot be checked just now. You can still go on.',
    suggestions: 'Available instead',
  },
  zh: {
    checking: '正在查询…',
    verifying: '请稍候，正在进行人机验证…',
    available: '该用户名可以使用',
    current: '这是你当前的用户名',
    unknown: '暂时无法查询，你仍可以继续',
    suggestions: '可选的用户名',
  },
};

export type Language = keyof typeof TEXTS;

export function languageOf(element: Element): Language {
  return /^zh/i.test(element.closest('[lang]')?.getAttribute('lang') ?? navigator.language) ? 'zh' : 'en';
}
