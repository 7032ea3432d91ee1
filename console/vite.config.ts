import { defineConfig } from 'vite';

// "npx vite" serves the console with live reloading, against a server that is already running.
const server = process.env.BESEDA_URL ?? 'http://127.0.0.1:8080';

export default defineConfig({
  base: './',
  build: {
    assetsInlineLimit: 0,
    // For older ones light-dark() is rewritten into a form that does not follow Mantine's colour scheme.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'licenses/console.md' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
  server: { proxy: { '/v1': { target: server, ws: true }, '/openapi.json': server, '/healthz': server } },
});
