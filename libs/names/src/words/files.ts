import type { MatchedRule } from '@dibs/contract';
import { words } from './reserved-list';
import type { Clue } from './screen';

/** Model-written. Endings that people put in their names, such as `.js` and `.py`, are left out. */
const EXTENSIONS =
  words(`html htm xhtml shtml php php3 php4 php5 php7 phtml asp aspx ashx asmx jsp jspx cfm cgi fcgi css json xml rss
  atom txt csv pdf yaml yml ini conf cfg config env sql bak htaccess htpasswd webmanifest wasm swf png jpg jpeg gif
  webp avif svg ico bmp tiff woff woff2 ttf mp3 mp4 webm zip gz tgz rar 7z exe dll msi apk dmg docx xls xlsx pptx`);
/** Windows takes these for devices, whatever follows a dot. */
const DEVICES = words('con prn aux nul com\\d lpt\\d');
const FILE_OR_DEVICE = new RegExp(`^(?:${DEVICES.join('|')})(?=\\.|$)|\\.(?:${EXTENSIONS.join('|')})$`);

export const FILE_CLUES: Clue[] = [
  ...EXTENSIONS.map((extension): Clue => [extension, 'as words']),
  ...DEVICES.map((device): Clue => [device.replace('\\d', ''), 'as the first words']),
];

/** The rule against a key that a web server or Windows would not take for a plain name. */
export function fileRuleFor(key: string): MatchedRule | undefined {
  if (!FILE_OR_DEVICE.test(key)) return undefined;
  const pattern = FILE_OR_DEVICE.exec(key)?.[0].replace(/^\./, '*.') ?? key;
  return { kind: 'reserved', pattern, list: 'files and devices', builtIn: true };
}
