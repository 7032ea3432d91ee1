"""The example clinic's timetable, which it keeps in memory. Usage: backend.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TIMES = ["09:00", "10:30", "12:00", "15:00"]
visits: dict[int, dict[str, str]] = {}
numbers = count(1)


def free_times(wish: dict[str, str]) -> list[str]:
    day = (wish["doctor"], wish["date"])
    taken = {visit["time"] for visit in visits.values() if (visit["doctor"], visit["date"]) == day}
    return [time for time in TIMES if time not in taken]


class Handler(BaseHTTPRequestHandler):
    def reply(self, status: int, value: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.path).query))

    def do_GET(self) -> None:
        self.reply(200, free_times(self.query()))

    def do_POST(self) -> None:
        visit = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        number = visit.pop("id", None) or next(numbers)
        earlier = visits.pop(number, None)
        is_free = visit["time"] in free_times(visit)
        if is_free or earlier:
            visits[number] = visit if is_free else earlier
        self.reply(*((200, {"id": number}) if is_free else (409, {"error": "это время уже занято"})))

    do_PUT = do_POST

    def do_DELETE(self) -> None:
        self.reply(200 if visits.pop(int(self.query()["id"]), None) else 404, {})


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 8096), Handler)
print(f"The clinic's timetable is listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
