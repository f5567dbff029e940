import { createHmac, scryptSync, timingSafeEqual } from 'node:crypto';
import type * as z from 'zod';

/** A kind of message. Its name is signed with it, so that one kind cannot pass for another. */
export interface MessageType<Message> {
  readonly name: string;
  readonly schema: z.ZodType<Message>;
}

/** Anything read from Redis may be anyone's: what does not fit its schema gives undefined. */
export function decode<Message>(schema: z.ZodType<Message>, text: string): Message | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Signs and checks messages with HMAC-SHA-256. */
export class Signer {
  /** Tells secrets apart without giving them away. */
  readonly fingerprint: string;
  private readonly key: Buffer;

  constructor(secret: string) {
    // Whoever reads Redis can test guesses against a signature, and scrypt makes each guess expensive.
    this.key = scryptSync(secret, 'croupier', 32);
    this.fingerprint = this.signature('fingerprint', '').slice(0, 12);
  }

  sign<Message>({ name }: MessageType<Message>, message: Message): string {
    const json = JSON.stringify(message);
    return `${this.signature(name, json)} ${json}`;
  }

  /** Undefined unless the text is rightly signed and valid. */
  verify<Message>({ name, schema }: MessageType<Message>, text: unknown): Message | undefined {
    if (typeof text !== 'string') return undefined;
    const space = text.indexOf(' ');
    const json = text.slice(space + 1);
    const [given, right] = [text.slice(0, space), this.signature(name, json)].map((hex) => Buffer.from(hex));
    return given.length === right.length && timingSafeEqual(given, right) ? decode(schema, json) : undefined;
  }

  private signature(name: string, json: string): string {
    return createHmac('sha256', this.key).update(`${name} `).update(json).digest('hex');
  }
}
