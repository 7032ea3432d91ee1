// The scripts' side of the engine: JAICP's script API, and the reactions, which work on the objects that scripts see.
import { bridge } from './host.js';
import { load } from './load.js';
import { run } from './turn.js';

Object.assign(bridge, { load, run });
