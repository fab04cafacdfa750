import { DibsClient } from '@dibs/client';
import type { DibsUsername } from './field';
import './field';
import { keptLanguage, keepLanguage, type Language } from './language';

const TEXTS = {
  en: {
    title: 'Pick a username',
    label: 'Username',
    hint: 'In any language. Try maple, 张三 or admin.',
    submit: 'Continue',
    backend:
      'A real form would now send this name to your backend, which registers it with the service key. Do that here, and the name will read as taken.',
    keyLabel: 'Service key',
    keyHint: 'DIBS_SERVICE_KEY, which "dibs start" keeps in keys.env in its data folder.',
    register: 'Register it',
    next: 'Next, put the field in your own form: docs/signup-form.md, in the source of dibs, shows how.',
    other: '中文',
  },
  zh: {
    title: '选择用户名',
    label: '用户名',
    hint: '可以使用任何语言。试试 maple、张三 或 admin。',
    submit: '继续',
    backend:
      '真实的表单此时会把用户名发给你的后端，由后端用服务密钥注册。在这里注册后，它就会显示为已被占用。',
    keyLabel: '服务密钥',
    keyHint: '即 DIBS_SERVICE_KEY，“dibs start” 把它存在数据目录的 keys.env 中。',
    register: '注册',
    next: '下一步：把这个输入框放进你自己的表单，见 dibs 源码中的 docs/signup-form.md。',
    other: 'English',
  },
};

const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const valueOf = (id: string): string => (element(id) as HTMLInputElement).value;
const field = element('field') as DibsUsername;

function speak(language: Language): void {
  document.documentElement.lang = language;
  for (const [id, text] of Object.entries(TEXTS[language])) element(id).textContent = text;
  document.title = `${TEXTS[language].title} · dibs`;
  const other = language === 'en' ? 'zh' : 'en';
  Object.assign(element('other'), { lang: other, onclick: () => speak(keepLanguage(other)) });
  field.check();
}

async function register(): Promise<void> {
  const client = new DibsClient(location.origin, valueOf('key').trim(), {
    retries: 0,
    language: document.documentElement.lang,
  });
  const failure = await client.register(valueOf('username'), 'demo').then(
    () => '',
    (error: unknown) => (error as Error).message,
  );
  element('failure').textContent = failure;
  element('claim').hidden = failure === '';
  field.check();
}

element('form').oninput = () => (element('claim').hidden = true);
element('form').onsubmit = (event) => {
  event.preventDefault();
  element('claim').hidden = element('next').hidden = false;
};
element('claim').onsubmit = (event) => {
  event.preventDefault();
  void register();
};
speak(keptLanguage());
