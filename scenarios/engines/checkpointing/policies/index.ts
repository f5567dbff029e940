import { daly } from './daly.ts';
import { fixed } from './fixed.ts';
import { mirrored } from './mirrored.ts';
import { none } from './none.ts';
import { optimal } from './optimal.ts';
import { young } from './young.ts';

export const oneCopyPolicies = [none, fixed, young, daly, optimal];
export const checkpointPolicies = [...oneCopyPolicies, mirrored];
