export { SCRIPTS } from './characters';
export * from './id';
export { type Name, parseName } from './key';
export * from './keying';
export * from './policy';
export { type Language, LANGUAGES, type Refusal, TAKEN } from './refusals';
export { DEFAULT_SYNTAX, NAME_LENGTH_MAX } from './syntax';
export * from './variants';
export * from './words/rules';
