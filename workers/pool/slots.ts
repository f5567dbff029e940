/** Lets work start in the order it came, once as many slots are free as it needs. */
export class Slots {
  private free: number;
  private readonly waiting: { needed: number; start: () => void }[] = [];

  constructor(count: number) {
    this.free = count;
  }

  async with<Result>(needed: number, work: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((start) => {
      this.waiting.push({ needed, start });
      this.admit();
    });
    try {
      return await work();
    } finally {
      this.free += needed;
      this.admit();
    }
  }

  private admit(): void {
    while (this.waiting.length > 0 && this.waiting[0].needed <= this.free) {
      const [{ needed, start }] = this.waiting.splice(0, 1);
      this.free -= needed;
      start();
    }
  }
}
