"""A real MCP server that writes each call to a file. Arguments: that file, and a port to serve HTTP on."""

import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("hotel", log_level="CRITICAL")
log = Path(sys.argv[1])


def record(line):
    with log.open("a") as file:
        file.write(f"{line}\n")


@server.tool()
def get_booking(ref: str) -> str:
    """Look a booking up."""
    record(f"get {ref}")
    if ref == "fatal":
        os._exit(1)
    if ref != "B1":
        raise ToolError(f"no booking {ref}")
    return "booked"


@server.tool()
def cancel_booking(ref: str) -> str:
    """Cancel a booking."""
    record(f"cancel {ref}")
    return "cancelled"


if __name__ == "__main__":
    if sys.argv[2:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
    else:
        server.run()
