import { daly } from './daly.ts';
import { fixed } from './fixed.ts';
import { mirrored } from './mirrored.ts';
import { none } from './none.ts';
import { optimal } from './optimal.ts';
import { young } from './young.ts';

/** The built-in rules that need no mirror. */
export const oneCopyPolicies = [none, fixed, young, daly, optimal];
/** Every built-in rule. */
export const checkpointPolicies = [...oneCopyPolicies, mirrored];
