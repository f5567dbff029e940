/** The part of a scenario's or a policy's code that a point's key holds: whatever can change a row. */
import type * as es from 'estree';
import { hashOf } from '../../../support/content.ts';
import type { KernelHashes } from '../../../support/installation.ts';
import { EscapeAnalysis, META_TEXTS, METRIC_TEXTS } from './escape-analysis.ts';
import { keyOf, SyntaxTree } from './syntax-tree.ts';

/** The syntax tree of a longer bundle would take seconds to build, so it is hashed whole. */
const MAX_ANALYSED_CHARACTERS = 3_000_000;

/** What tells only where or how a node is written. */
const LAYOUT = new Set(['start', 'end', 'range', 'shorthand']);

export interface EssentialCode {
  /** The code with no labels, units or descriptions, in a form that serves only to be hashed. */
  readonly text: string;
  /** Whether the model itself may run zod. */
  readonly runsZod: boolean;
}

/** Writes the tree as JSON, without `texts` and without the properties and calls that do nothing but hold them. */
function serialise(tree: SyntaxTree, analysis: EscapeAnalysis, texts: ReadonlySet<es.Node>): string {
  const isConstantText = (node: es.Node): boolean =>
    texts.has(node) && (node.type !== 'TemplateLiteral' || node.expressions.length === 0);

  const onlyLabels = (member: es.Property | es.SpreadElement): boolean =>
    member.type === 'Property' &&
    (METRIC_TEXTS.has(keyOf(member)) || META_TEXTS.has(keyOf(member))) &&
    isConstantText(member.value);

  function onlyDescribes(call: es.SimpleCallExpression): boolean {
    const { callee, arguments: given } = call;
    if (callee.type !== 'MemberExpression' || given.length !== 1 || !analysis.isSchema(call)) return false;
    const [argument] = given;
    if (keyOf(callee) === 'describe') return isConstantText(argument);
    const members = argument.type === 'ObjectExpression' ? argument.properties : [];
    return keyOf(callee) === 'meta' && members.length > 0 && members.every(onlyLabels);
  }

  // esbuild picks short names by how often each letter occurs in the source, texts included. Numbers do not change.
  const numbers = new Map<string, number>();
  function numbered(name: string): number {
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return numbers.get(name) as number;
  }

  function essence(node: es.Node): unknown {
    if (texts.has(node)) return { displayText: node.type === 'TemplateLiteral' ? node.expressions : [] };
    if (node.type === 'Literal') return node.raw;
    if (node.type === 'PrivateIdentifier') return { private: numbered(`#${node.name}`) };
    if (node.type === 'Identifier') return { name: tree.variableOf(node) ? numbered(node.name) : node.name };
    // In `import { z }`, one node may be both the exported name and the variable.
    if (node.type === 'ImportSpecifier') return [(node.imported as es.Identifier).name, node.local];
    if (node.type === 'ObjectExpression') return { object: node.properties.filter((member) => !onlyLabels(member)) };
    if (node.type === 'CallExpression' && onlyDescribes(node))
      return essence((node.callee as es.MemberExpression).object);
    return 'label' in node && node.label ? { ...node, label: numbered(`:${node.label.name}`) } : node;
  }

  return JSON.stringify(tree.program, (key, value) => {
    if (LAYOUT.has(key)) return undefined;
    return typeof value?.type === 'string' ? essence(value) : value;
  });
}

/** `code` is a bundle with minified names that imports the kernel and does not hold it. */
export function essentialCode(code: string): EssentialCode {
  const whole = { text: code, runsZod: true };
  if (code.length > MAX_ANALYSED_CHARACTERS) return whole;
  try {
    const tree = new SyntaxTree(code);
    // `eval` can read any variable.
    if (tree.nodes.some((node) => node.type === 'Identifier' && node.name === 'eval' && tree.callOf(node)))
      return whole;
    const analysis = new EscapeAnalysis(tree);
    const texts = tree.nodes.filter(
      (node) =>
        (node.type === 'TemplateLiteral' || (node.type === 'Literal' && typeof node.value === 'string')) &&
        analysis.isDisplayText(node),
    );
    return { text: serialise(tree, analysis, new Set(texts)), runsZod: !analysis.isZodConfined() };
  } catch (error) {
    // The parser may not know the newest syntax, and a very deep expression overflows the stack.
    if (error instanceof SyntaxError || error instanceof RangeError) return whole;
    throw error;
  }
}

/** The hash that stands for `code` in a point's key. */
export function codeIdentity(code: string, kernel: KernelHashes): string {
  const { text, runsZod } = essentialCode(code);
  return hashOf((runsZod ? kernel.withZod : kernel.withoutZod) + text);
}
