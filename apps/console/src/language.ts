// The pages keep their language in the URL, so that it survives a reload and goes with a link.
export type Language = 'en' | 'zh';

export function keptLanguage(): Language {
  return /^zh/i.test(new URLSearchParams(location.search).get('lang') ?? navigator.language) ? 'zh' : 'en';
}

export function keepLanguage(language: Language): Language {
  history.replaceState(null, '', `?lang=${language}${location.hash}`);
  return language;
}
