import { checkpointPolicy, every } from './policy.ts';

/** The interval that the study gives. */
export const fixed = checkpointPolicy.define({
  name: 'fixed',
  create: ({ params }) => ({ marks: every(params.interval) }),
});
