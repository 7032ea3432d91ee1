// What the parties of one run share: the server, the seed, and all that has happened outside the server.
import { startBackend } from '../support/backend.ts';
import { startModel } from '../support/model.ts';
import { Random } from '../support/random.ts';
import { type Server, startServer } from '../support/server.ts';
import { sleep } from '../support/wait.ts';
import { serveAsBackend } from './actors/backend.ts';
import { Editor } from './actors/editor.ts';
import { answerAsModel } from './actors/model.ts';
import { documents, project } from './project.ts';
import type { Visit } from './visit.ts';

export interface Violation {
  rule: string;
  detail: string;
  visit?: Visit;
}

/** Far longer than anything should take, even on a busy machine. */
export const patienceMs = 15_000;

export async function eventually(condition: () => unknown): Promise<boolean> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(100))
    if (await condition()) return true;
  return false;
}

export class World {
  readonly random: Random;
  readonly startedAt = Date.now();
  /** By the conversation's id. */
  readonly visits = new Map<string, Visit>();
  readonly violations: Violation[] = [];
  readonly checkedRules = new Set<string>();
  server!: Server;
  editor!: Editor;
  isClosing = false;

  private constructor(readonly seed: number) {
    this.random = new Random(seed);
  }

  static async start(seed: number): Promise<World> {
    const world = new World(seed);
    const model = await startModel();
    model.onFault = (fault) => world.check('the model gets a sound history', false, fault);
    model.otherwise = answerAsModel(world);
    const backend = await startBackend(serveAsBackend(world));
    world.server = await startServer({ project: project(backend.url, model.config.base_url), files: documents });
    world.editor = new Editor(world, backend.url);
    return world;
  }

  check(rule: string, holds: unknown, detail: unknown = '', visit?: Visit): void {
    this.checkedRules.add(rule);
    if (holds) return;
    const violation = { rule, detail: typeof detail === 'string' ? detail : JSON.stringify(detail), visit };
    this.violations.push(violation);
    visit?.note(`!!! broken: ${rule}. ${violation.detail}`);
  }
}
