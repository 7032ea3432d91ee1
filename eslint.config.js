import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default typescript.config(
  { ignores: ['build', 'data', '**/node_modules', '**/dist'] },
  js.configs.recommended,
  typescript.configs.strict,
  // Tests read replies whose shape is the very thing under test.
  {
    files: ['tests/**'],
    rules: { '@typescript-eslint/no-explicit-any': 'off', '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);
