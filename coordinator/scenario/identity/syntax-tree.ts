import { parse } from 'acorn';
import { analyze, type Variable } from 'eslint-scope';
import type * as es from 'estree';

/** The bundle imports the kernel under this name. */
export const KERNEL = 'croupier';

/** Stands for a property name that is known only at run time, or for an index of an array. */
export const ANY_KEY = Symbol('any key');
export type Key = string | typeof ANY_KEY;

/** The helper with which esbuild's `keepNames` wraps functions. It returns its first argument. */
const KEEP_NAME = /^\(([\w$]+),([\w$]+)\)=>[\w$]+\(\1,"name",\{value:\2,configurable:true\}\)$/;

/** How many variables and calls `origin` looks through. It also ends a circle of them. */
const MAX_ORIGIN_DEPTH = 20;

export const isFunction = (node: es.Node): node is es.Function =>
  ['ArrowFunctionExpression', 'FunctionExpression', 'FunctionDeclaration'].includes(node.type);

/** The name in `object.name` or in `{ name: value }`. */
export function keyOf(node: es.MemberExpression | es.Property | es.MethodDefinition | es.PropertyDefinition): Key {
  const key = node.type === 'MemberExpression' ? node.property : node.key;
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !node.computed ? key.name : ANY_KEY;
}

/** A parsed bundle, with each node's parent and each identifier's variable. */
export class SyntaxTree {
  readonly program: es.Program;
  readonly nodes: es.Node[] = [];
  private readonly parents = new Map<es.Node, es.Node>();
  private readonly variables = new Map<es.Node, Variable>();
  private readonly withThisOrArguments = new Set<es.Node | undefined>();
  private readonly keepName: es.Node | undefined;

  constructor(code: string) {
    const options = { ecmaVersion: 2025, sourceType: 'module' } as const;
    this.program = parse(code, { ...options, ranges: true }) as unknown as es.Program;
    this.visit(this.program);
    for (const variable of analyze(this.program, options).scopes.flatMap((scope) => scope.variables)) {
      for (const identifier of variable.identifiers) this.variables.set(identifier, variable);
      for (const { identifier } of variable.references) this.variables.set(identifier as es.Node, variable);
    }
    for (const node of this.nodes) {
      if (node.type === 'ThisExpression' || node.type === 'Super' || (node as es.Identifier).name === 'arguments')
        this.withThisOrArguments.add(
          this.around(node, (outer) => isFunction(outer) && outer.type !== 'ArrowFunctionExpression'),
        );
    }
    this.keepName = this.nodes.find(
      (node) =>
        node.type === 'ArrowFunctionExpression' && KEEP_NAME.test(code.slice(...(node.range as [number, number]))),
    );
  }

  parentOf(node: es.Node): es.Node {
    return this.parents.get(node) as es.Node;
  }

  /** The innermost node around `node` that passes `test`. */
  around(node: es.Node, test: (outer: es.Node) => boolean): es.Node | undefined {
    let outer = this.parents.get(node);
    while (outer !== undefined && !test(outer)) outer = this.parents.get(outer);
    return outer;
  }

  /** Undefined for a global, a property's name, and any node that is no identifier. */
  variableOf(node: es.Node): Variable | undefined {
    return this.variables.get(node);
  }

  isGlobal(node: es.Node, name: string): boolean {
    return node.type === 'Identifier' && node.name === name && !this.variables.has(node);
  }

  /** Such a function can reach values that none of its parameters names. */
  usesThisOrArguments(fn: es.Function): boolean {
    return this.withThisOrArguments.has(fn);
  }

  /** The call whose function is `node`, if there is one. */
  callOf(node: es.Node): es.SimpleCallExpression | undefined {
    const parent = this.parentOf(node);
    return parent.type === 'CallExpression' && parent.callee === node ? parent : undefined;
  }

  isKeepName(callee: es.Node): boolean {
    return this.origin(callee) === this.keepName;
  }

  /**
   * The expression that made the value of `node`. It looks through variables that are assigned once, and through calls
   * of arrow functions whose body is an expression. Where it can look no further, it returns the node that it reached.
   */
  origin(node: es.Node, depth = 0): es.Node {
    if (depth > MAX_ORIGIN_DEPTH) return node;
    if (node.type === 'CallExpression') {
      const callee = this.origin(node.callee, depth + 1);
      if (callee === this.keepName) return this.origin(node.arguments[0], depth + 1);
      const isExpression = callee.type === 'ArrowFunctionExpression' && callee.expression && !callee.async;
      return isExpression ? this.origin(callee.body, depth + 1) : node;
    }
    const variable = this.variables.get(node);
    if (variable?.defs.length !== 1 || variable.references.some((use) => use.isWrite() && !use.init)) return node;
    const [{ type, node: declaration }] = variable.defs;
    if (type === 'FunctionName' || type === 'ImportBinding') return declaration;
    const isPlain = type === 'Variable' && declaration.id.type === 'Identifier' && declaration.init;
    return isPlain ? this.origin(declaration.init as es.Node, depth + 1) : node;
  }

  /** The name under which the kernel exports the value of `node`, if it does. */
  kernelName(node: es.Node): string | undefined {
    const origin = this.origin(node);
    if (origin.type !== 'ImportSpecifier') return undefined;
    const { source } = this.parentOf(origin) as es.ImportDeclaration;
    return source.value === KERNEL ? (origin.imported as es.Identifier).name : undefined;
  }

  private visit(node: es.Node): void {
    this.nodes.push(node);
    for (const child of Object.values(node).flat()) {
      if (typeof child?.type !== 'string') continue;
      this.parents.set(child, node);
      this.visit(child);
    }
  }
}
