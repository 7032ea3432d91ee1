# FastMCP with the fastest event loop and HTTP parser that it can use.
python_install fastmcp-fast 'fastmcp==4.2.12' uvloop httptools
