#!/bin/sh
# The "client" that the conformance suite starts with a server's URL. It hands the scenario to conformance.test.ts.
exec curl -sS --noproxy '*' --fail-with-body "$DRIVER" --data-urlencode "url=$1" \
    --data-urlencode "scenario=$MCP_CONFORMANCE_SCENARIO" --data-urlencode "context=$MCP_CONFORMANCE_CONTEXT"
