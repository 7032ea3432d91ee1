npm_install tests/e2e/providers
python_install openai 'openai>=1.60'
