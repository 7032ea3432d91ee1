"""FastMCP as a peer: `serve TRANSPORT` runs a server, and `call URL KEY NAME JSON` prints what its client gets."""

import asyncio
import json
import socket
import sys
from typing import Literal

import uvicorn
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError


def serve(transport: Literal["http", "sse"]) -> None:
    server = FastMCP("peer")

    @server.tool(annotations={"readOnlyHint": True})
    def find_room(floor: int, names: list[str] | None = None) -> dict[str, str]:
        """Finds a free room."""
        if floor < 0:
            raise ToolError("Нет такого этажа")
        return {"room": f"{floor}01", "for": ", ".join(names or [])}

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(server.http_app(transport=transport), log_level="error")).run([listener])


async def call(url: str, key: str, name: str, arguments: str) -> None:
    async with Client(url, auth=key) as client:
        names = [tool.name for tool in await client.list_tools()]
        result = await client.call_tool(name, json.loads(arguments))
        print(json.dumps({"names": names, "result": result.structured_content}))


if sys.argv[1] == "serve":
    serve("sse" if sys.argv[2] == "sse" else "http")
else:
    asyncio.run(call(*sys.argv[2:]))
