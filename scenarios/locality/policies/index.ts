import { balancedPandas } from './balanced-pandas.ts';
import { blindPandas } from './blind-pandas.ts';
import { delayScheduling } from './delay-scheduling.ts';
import { fifo } from './fifo.ts';
import { jsqMaxWeight } from './jsq-maxweight.ts';
import { pandasPod } from './pandas-pod.ts';
import { priority } from './priority.ts';

const definitions = [balancedPandas, fifo, priority, jsqMaxWeight, pandasPod, blindPandas, delayScheduling];

/** The built-in policies by name. */
export const POLICIES = Object.fromEntries(definitions.map((definition) => [definition.name, definition]));
