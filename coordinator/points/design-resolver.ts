import { seededStreams } from '../../scenarios/kernel/index.ts';
import { InputError } from '../../support/errors.ts';
import { type Choice, choiceAt, countOfDesigns, everyChoice, type Refusal } from '../planners/optimize/designs.ts';
import type { Optimize } from '../planners/optimize/section.ts';
import type { ResolvedPoint } from '../study/point-resolver.ts';

const MOST_TRIES = 1000;

/** Lets the scenario judge designs, each only once a search comes to it. There may be far too many to judge them all. */
export class DesignResolver {
  private readonly resolveNew: (track: number, choice: Choice) => ResolvedPoint;
  private readonly known = new Map<string, ResolvedPoint | Refusal>();

  constructor(resolve: (track: number, choice: Choice) => ResolvedPoint) {
    this.resolveNew = resolve;
  }

  resolve(track: number, choice: Choice): ResolvedPoint | Refusal {
    const name = [track, ...choice].join();
    try {
      if (!this.known.has(name)) this.known.set(name, this.resolveNew(track, choice));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.known.set(name, { refused: error.message });
    }
    return this.known.get(name) as ResolvedPoint | Refusal;
  }

  /** Some design that the scenario accepts. If it seems to accept none, the study is at fault. */
  start(track: number, over: Optimize['over']): Choice {
    const random = seededStreams(0)(0)('start');
    const draw = (): Choice =>
      choiceAt(
        over,
        over.map(() => random.uniform()),
      );
    const choices =
      countOfDesigns(over) <= MOST_TRIES ? random.shuffle(everyChoice(over)) : Array.from({ length: MOST_TRIES }, draw);
    const accepted = choices.find((choice) => !('refused' in this.resolve(track, choice)));
    if (accepted !== undefined) return accepted;
    const { refused } = this.resolve(track, choices[0]) as Refusal;
    throw new InputError(`${refused}\nThe scenario refuses every design of optimize that was put to it.`);
  }
}
