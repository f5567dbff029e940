import * as z from 'zod';

/** What a scenario gives a policy. `params` holds the scenario's parameters that policies may see. */
interface WithParams {
  readonly params: object;
}

type NoParams = z.ZodObject<Record<never, never>>;

/** Zod types an empty object as one that can have no members, which the scenario's parameters would contradict. */
type OwnParams<Schema extends z.ZodObject> = [keyof Schema['shape']] extends [never] ? unknown : z.output<Schema>;

/** What `definePolicy` takes. `create` makes the object that decides. */
export interface PolicyDefinition<Context extends WithParams, Policy, Schema extends z.ZodObject = NoParams> {
  /** Labels the policy in tables and figures. */
  readonly name: string;
  readonly description?: string;
  /** Parameters of its own, which a study sets and sweeps like the scenario's. They join `context.params`. */
  readonly params?: Schema;
  create(context: Context & { readonly params: OwnParams<Schema> }): Policy;
}

/** The value of a policy parameter, whether the policy is built in or a user's. */
export interface ChosenPolicy<Context, Policy> {
  readonly name: string;
  create(context: Context): Policy;
}

/** What the harness finds in the metadata of a policy parameter. */
export interface PolicySlot {
  readonly kind: string;
  readonly builtIn: readonly ChosenPolicy<never, unknown>[];
}

/** One sort of decision that a scenario leaves to policies. */
export interface PolicyKind<Context extends WithParams, Policy> {
  /** `definePolicy`, with this kind's types. The harness refuses the result where another kind is wanted. */
  define<Schema extends z.ZodObject = NoParams>(
    definition: PolicyDefinition<Context, Policy, Schema>,
  ): PolicyDefinition<Context, Policy, Schema> & { readonly kind: string };
  /** A parameter that a study gives as one of these policies' names, or as the path of a file that exports its own. */
  parameter(
    builtIn: readonly ChosenPolicy<Context, Policy>[],
    defaultName: string,
  ): z.ZodType<ChosenPolicy<Context, Policy>, string | undefined>;
}

/**
 * Declares a policy of any kind, as the default export of a file that a study names. A toolkit's `definePolicy` does
 * the same with its scenario's types.
 *
 * @example export default definePolicy({ name: 'first', create: () => ({ choose: () => 0 }) });
 */
export function definePolicy<Context extends WithParams, Policy, Schema extends z.ZodObject = NoParams>(
  definition: PolicyDefinition<Context, Policy, Schema>,
): PolicyDefinition<Context, Policy, Schema> {
  return definition;
}

/**
 * Declares one sort of decision that a scenario leaves to policies. `kind` names it in messages.
 *
 * @example
 * const routing = policyKind<{ params: object }, { choose(): number }>('routing policy');
 * const first = routing.define({ name: 'first', create: () => ({ choose: () => 0 }) });
 * const params = z.object({ policy: routing.parameter([first], 'first') });
 */
export function policyKind<Context extends WithParams, Policy>(kind: string): PolicyKind<Context, Policy> {
  return {
    define: (definition) => ({ ...definition, kind }),
    // The schema checks the name. The harness swaps the name for the policy.
    parameter: (builtIn, defaultName) =>
      z
        .enum(builtIn.map(({ name }) => name))
        .default(defaultName)
        .meta({ slot: (): PolicySlot => ({ kind, builtIn }) }) as z.ZodType as z.ZodType<
        ChosenPolicy<Context, Policy>,
        string | undefined
      >,
  };
}
