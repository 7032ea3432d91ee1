"""Serves the OpenAPI document SPEC, whose API is at URL, with FastMCP at its cheapest."""

import json
import socket
import sys
from pathlib import Path

import httpx2
import uvicorn
from fastmcp import FastMCP

spec, url = sys.argv[1:]
server: FastMCP = FastMCP.from_openapi(
    json.loads(Path(spec).read_text()),
    client=httpx2.AsyncClient(base_url=url, headers={"Authorization": "Bearer a-key-for-the-shop"}, trust_env=False),
    validate_output=False,
)
app = server.http_app(json_response=True, stateless_http=True)
listener = socket.create_server(("127.0.0.1", 0))
print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
config = uvicorn.Config(app, loop="uvloop", http="httptools", log_level="error", timeout_keep_alive=300)
uvicorn.Server(config).run([listener])
