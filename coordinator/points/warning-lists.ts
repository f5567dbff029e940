/** Many points get the same warnings, or none. This keeps one copy of each message, and of each list. */
export class WarningLists {
  private readonly messages: string[] = [];
  private readonly numbers = new Map<string, number>();
  /** By the numbers of their messages. */
  private readonly lists = new Map<string, readonly string[]>();

  shared(warnings: readonly string[]): readonly string[] {
    const numbers = warnings.map((message) => this.numberOf(message));
    const key = numbers.join();
    const list = this.lists.get(key) ?? numbers.map((number) => this.messages[number]);
    this.lists.set(key, list);
    return list;
  }

  private numberOf(message: string): number {
    const number = this.numbers.get(message) ?? this.messages.push(message) - 1;
    this.numbers.set(message, number);
    return number;
  }
}
