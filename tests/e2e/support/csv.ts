import { execFileSync } from 'node:child_process';

/** Read by Python's csv module. */
export function readCsv(input: Buffer, separator = ','): Record<string, string>[] {
  const script = `import csv, json, sys
json.dump(list(csv.DictReader(open(0, encoding="utf-8-sig", newline=""), delimiter=sys.argv[1], strict=True)), sys.stdout)`;
  return JSON.parse(execFileSync('python3', ['-c', script, separator], { input, maxBuffer: 1 << 26 }).toString());
}
