import type { Sample } from '@dibs/client';
import uPlot from 'uplot';

const HEIGHT = 150;
const SHOWN_SECONDS = 600;
/** They can be told apart on light and dark, also by the colour-blind. */
const COLOURS = ['#009e73', '#2f8fd6', '#e69f00', '#cc79a7', '#d55e00'];
const GREY = '#808a85';

export type Lines = Record<string, (sample: Sample) => number | null>;

const short = (value: number | null): string =>
  value === null ? '–' : value.toLocaleString('en', { maximumSignificantDigits: 3, notation: 'compact' });

/** The last ten minutes of some lines. Its legend has the newest values, or those under the pointer. */
export class Chart {
  readonly element = Object.assign(document.createElement('div'), { className: 'chart' });
  private readonly plot: uPlot;

  constructor(private readonly lines: Lines) {
    const axis = { stroke: GREY, grid: { stroke: `${GREY}30`, width: 1 }, ticks: { show: false } };
    const clock = (seconds: number): string =>
      new Date(seconds * 1000).toLocaleTimeString('en-GB', { timeStyle: 'short' });
    const series = Object.keys(lines).map((label, at): uPlot.Series => ({
      label,
      stroke: COLOURS[at],
      width: 2,
      points: { show: false },
      value: (plot, value, index, pointed) =>
        short(pointed === null ? (plot.data[index]?.at(-1) ?? null) : value),
    }));
    this.plot = new uPlot(
      {
        width: 280,
        height: HEIGHT,
        cursor: { drag: { x: false }, y: false },
        scales: {
          x: { range: (_plot, _first, last) => [last - SHOWN_SECONDS, last] },
          y: { range: (_plot, _least, most) => [0, most > 0 ? most * 1.1 : 1] },
        },
        axes: [
          { ...axis, size: 28, space: 70, incrs: [60, 120, 300], values: (_, ticks) => ticks.map(clock) },
          { ...axis, size: 46, values: (_, ticks) => ticks.map(short) },
        ],
        series: [{ class: 'when' }, ...series],
      },
      [[]],
      this.element,
    );
    new ResizeObserver(
      ([entry]) =>
        entry?.contentRect.width && this.plot.setSize({ width: entry.contentRect.width, height: HEIGHT }),
    ).observe(this.element);
  }

  show(samples: readonly Sample[]): HTMLElement {
    this.plot.setData([
      samples.map(({ at }) => Date.parse(at) / 1000),
      ...Object.values(this.lines).map((read) => samples.map(read)),
    ]);
    return this.element;
  }

  destroy(): void {
    this.plot.destroy();
  }
}
