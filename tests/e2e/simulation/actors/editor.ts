// A colleague who edits the project while people talk.
import { sleep } from '../../support/wait.ts';
import { bankTool, formNames } from '../project.ts';
import type { World } from '../world.ts';

export class Editor {
  /** The account that payments go to. The two differ while an edit is under way. */
  readonly account = { saved: 0, sent: 0 };
  private lastMove: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly world: World,
    private readonly backend: string,
  ) {}

  movePayments(): Promise<unknown> {
    return (this.lastMove = this.lastMove.then(async () => {
      await this.world.server.ok('PUT', '/v1/admin/tools/bank', bankTool(this.backend, ++this.account.sent));
      this.account.saved = this.account.sent;
    }));
  }

  /** Each of these edits compiles agents anew, and none changes what they should do. */
  async work(): Promise<void> {
    const { server, random } = this.world;
    const agents = ['reception', ...formNames].map((name) => `agents/${name}`);
    const nextResource = random.of('editor').dealer([...agents, 'models/alone', 'tools/shop', 'tools/post']);
    for (let edit = 1; !this.world.isClosing; edit++) {
      const path = `/v1/admin/${nextResource()}`;
      const { body: config, headers } = await server.request('GET', path);
      const prompt = config.prompt && `${config.prompt.split('\n')[0]}\nThis is edition ${edit}.`;
      await server.ok('PUT', path, { ...config, prompt, description: `Edition ${edit}` });
      if (edit % 5 === 0) await server.ok('POST', `${path}/versions/${JSON.parse(headers.get('etag')!)}/restore`);
      await sleep(300);
    }
  }
}
