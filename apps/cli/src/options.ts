import { InvalidArgumentError } from 'commander';

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

const PARTS_MAX = 64;

export function partOf(text: string): { number: number; count: number } {
  const [number = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (number >= 1 && number <= count && count <= PARTS_MAX) return { number, count };
  throw new InvalidArgumentError(`Give a part and how many there are, up to ${PARTS_MAX}, such as 2/4.`);
}
