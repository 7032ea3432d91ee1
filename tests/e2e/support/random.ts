// Seeded choices. Each party has its own, so that what it chooses does not depend on when the others run.
import { createHash } from 'node:crypto';

export class Random {
  private drawn = 0;

  constructor(private readonly seed: string | number) {}

  of(party: string): Random {
    return new Random(`${this.seed}/${party}`);
  }

  below(bound: number): number {
    return createHash('sha256').update(`${this.seed}#${this.drawn++}`).digest().readUInt32BE() % bound;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** As from a deck of cards: nothing comes again until everything has come. */
  dealer<T>(cards: readonly T[]): () => T {
    const deck: T[] = [];
    return () => {
      if (!deck.length) deck.push(...cards);
      return deck.splice(this.below(deck.length), 1)[0]!;
    };
  }
}
