// Preloaded into referees that would listen on every interface. It also prints the address, so that port 0 can be used.
import assert from 'node:assert/strict';
import { Server } from 'node:net';
import process from 'node:process';

// Giving listen() a host would make it bind later, and some referees read their port at once.
const bind = Server.prototype._listen2;
assert.ok(bind, 'this Node cannot be kept on loopback');
Server.prototype._listen2 = function (_address, port, _family, ...rest) {
  this.once('listening', () => process.stderr.write(`listening on http://127.0.0.1:${this.address().port}\n`));
  bind.call(this, '127.0.0.1', port, 4, ...rest);
};
