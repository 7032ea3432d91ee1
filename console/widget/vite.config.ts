import { defineConfig } from 'vite';

export default defineConfig({
  publicDir: false,
  build: {
    target: 'safari16.4',
    license: { fileName: 'licenses/widget.md' },
    reportCompressedSize: false,
    lib: { entry: 'widget/main.ts', formats: ['iife'], name: 'BesedaWidget', fileName: () => 'widget.js' },
  },
});
