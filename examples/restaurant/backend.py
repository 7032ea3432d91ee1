"""The example restaurant's own API, which keeps its bookings in memory. Usage: backend.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TABLES = 3
MENU = {"Borscht": 450, "Pelmeni": 590, "Pike cutlets": 780, "Honey cake": 380}
REGULARS = {"+79161234567": {"name": "Anna"}}
bookings: list[dict[str, object]] = []


class Handler(BaseHTTPRequestHandler):
    def reply(self, status: int, value: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        number = parse_qs(url.query).get("phone_number", [""])[0]
        self.reply(200, MENU if url.path == "/menu" else REGULARS.get(number, {}))

    def do_POST(self) -> None:
        booking = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if sum((other["date"], other["time"]) == (booking["date"], booking["time"]) for other in bookings) >= TABLES:
            self.reply(409, {"error": "every table is taken at that time"})
            return
        bookings.append(booking)
        self.reply(201, {"number": len(bookings)})


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8092), Handler)
print(f"The restaurant is listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
