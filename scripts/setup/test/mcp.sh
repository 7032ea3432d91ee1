# Independent MCP clients and servers. The conformance suite needs a newer Node than the tests do.
npm_install tests/e2e/mcp
conda_install node22 'nodejs=22'
python_install fastmcp 'fastmcp==4.2.12'
