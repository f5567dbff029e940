/** What a workflow file may hold. */
export const LIMITS = {
  bytes: 200_000_000,
  tasks: 100_000,
  edges: 1_000_000,
  /** XML tags, or JSON objects and arrays. This bounds the memory that parsing takes. */
  elements: 3_000_000,
  nesting: 64,
  /** Lines of CSV, empty ones included. */
  csvLines: 1_100_000,
  /** Entities that an XML file declares, the characters in each, and the characters that they add in all. */
  entities: 100,
  entityLength: 1000,
  entityExpansion: 10_000_000,
} as const;
