"""`golfsim serve` in a process of its own, reached on loopback."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys

KEY = b"the key of the sample games"


class Server:
    def __init__(self, folder, *flags):
        (folder / "page.key").write_bytes(KEY)
        self._environment = os.environ | {"GOLFSIM_DATA_DIR": str(folder), "PYTHONUTF8": "1"}
        self._flags = flags
        self.errors = folder / "errors.txt"
        self.port = 0
        self.start()

    def start(self):
        command = [sys.executable, "-m", "golfsim", "serve", "--no-open", "--port", str(self.port), *self._flags]
        with self.errors.open("a") as errors:
            self._process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8", env=self._environment
            )
        self.printed = ""
        while "Ctrl-C" not in self.printed:
            line = self._process.stdout.readline()
            assert line, "The server did not start."
            self.printed += line
        self.address, port = re.search(r"(http://127\.0\.0\.1:(\d+)\S*)", self.printed).groups()
        self.port = int(port)

    def stop(self, how=signal.SIGTERM):
        self._process.send_signal(how)
        self._process.stdout.close()
        return self._process.wait()

    def request(self, path, body=None, **headers):
        """The reply, with its `text`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        sent = None if body is None else json.dumps(body)
        connection.request(
            "GET" if body is None else "POST", path, sent, {"Content-Type": "application/json"} | headers
        )
        reply = connection.getresponse()
        reply.text = reply.read().decode()
        connection.close()
        return reply

    def get(self, route, status=200):
        return self._read(self.request(f"/api/{route}"), status)

    def ask(self, route, status=200, **body):
        return self._read(self.request(f"/api/{route}", body), status)

    def _read(self, reply, status):
        assert reply.status == status, reply.text
        return json.loads(reply.text) if status == 200 else json.loads(reply.text)["detail"]
