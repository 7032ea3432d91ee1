/** A page's address with its letters in place of their escapes. A file's name stays as it is. */
export function sourceName(source: string): string {
  try {
    return /^https?:/.test(source) ? decodeURI(source) : source;
  } catch {
    return source;
  }
}
