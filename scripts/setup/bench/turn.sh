apt_install openssl
npm_install bench/turn
# The Agents SDK's client needs Node 22, which also runs TypeScript without a loader that would count as the peers' memory.
conda_install node22 'nodejs=22'
