// run.ts [search | intents | scale]. docs/knowledge.md and docs/scenarios.md have the method.
import { existsSync } from 'node:fs';
import { measureIntents, measureSearch } from './quality.ts';
import { measureScale } from './scale.ts';
import { data } from './support.ts';

const parts = { search: measureSearch, intents: measureIntents, scale: measureScale };

if (!existsSync(data)) console.log(`The knowledge benchmark is skipped: ${data} is absent`);
else for (const [name, measure] of Object.entries(parts)) if ((process.argv[2] ?? name) === name) await measure();
