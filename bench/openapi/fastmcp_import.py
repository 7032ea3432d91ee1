"""Imports one document with FastMCP, and prints what that took. Starting Python and loading FastMCP are not counted."""

import asyncio
import json
import resource
import sys
import time

import httpx2
import yaml
from fastmcp import FastMCP


def main(path: str) -> None:
    client = httpx2.AsyncClient(base_url="http://127.0.0.1:9")
    started = time.process_time()
    with open(path, encoding="utf-8") as file:
        document = json.load(file) if path.endswith(".json") else yaml.load(file, yaml.CSafeLoader)
    parsed = time.process_time()
    server = FastMCP.from_openapi(document, client=client)
    finished = time.process_time()
    figures = {
        "parseMs": (parsed - started) * 1000,
        "importMs": (finished - parsed) * 1000,
        "peakKib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        "functions": len(asyncio.run(server.list_tools())),
    }
    print(json.dumps(figures))


main(sys.argv[1])
