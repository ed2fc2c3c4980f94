"""Just enough of a language client to time a server's diagnostics."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def is_answer(message: Json) -> bool:
    return message.get("id") == 1 and "method" not in message


class Client:
    """Has one file open."""

    def __init__(self, command: list[str], file: Path) -> None:
        self.uri, self.version = file.resolve().as_uri(), 1
        self.server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.request(
            "initialize", {"processId": None, "rootUri": file.resolve().parent.as_uri(), "capabilities": {}}
        )
        self.send({"method": "initialized", "params": {}})
        language = "tablegen" if file.suffix == ".td" else "cpp"
        document = {"uri": self.uri, "languageId": language, "version": 1, "text": file.read_text()}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.await_diagnostics(lambda _: True)

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def await_message(self, is_wanted: Callable[[Json], bool]) -> None:
        output = self.server.stdout
        assert output
        while True:
            headers = b"".join(iter(lambda: output.readline().strip(), b""))
            length = re.search(rb"Content-Length: (\d+)", headers)
            if not length:
                raise ConnectionError("the server has ended")
            if is_wanted(json.loads(output.read(int(length[1])))):
                return

    def request(self, method: str, params: Json) -> None:
        self.send({"id": 1, "method": method, "params": params})
        self.await_message(is_answer)

    def faulty_lines(self, message: Json) -> list[int] | None:
        """The lines that have diagnostics, if the message publishes those of the file."""
        params = message.get("params", {})
        if message.get("method") != "textDocument/publishDiagnostics" or params["uri"] != self.uri:
            return None
        return [it["range"]["start"]["line"] for it in params["diagnostics"]]

    def await_diagnostics(self, is_wanted: Callable[[list[int]], bool]) -> None:
        self.await_message(lambda it: (lines := self.faulty_lines(it)) is not None and is_wanted(lines))

    def retype(self, line: int, old: str, new: str) -> None:
        self.version += 1
        extent = {"start": {"line": line, "character": 0}, "end": {"line": line, "character": len(old)}}
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": extent, "text": new}],
        }
        self.send({"method": "textDocument/didChange", "params": params})

    def time_edit(self, line: int, old: str, new: str) -> float:
        """The seconds until a fault that is typed is reported, or one that is deleted no longer is."""
        start = time.perf_counter()
        self.retype(line, old, new)
        self.await_diagnostics(lambda lines: (line in lines) == bool(new))
        return time.perf_counter() - start

    def time_check(self, line: int, old: str, new: str) -> float:
        """The seconds until the diagnostics of an edit come, whatever they are."""
        start = time.perf_counter()
        self.retype(line, old, new)
        self.await_message(lambda it: it.get("params", {}).get("version") == self.version)
        return time.perf_counter() - start

    def time_edit_and_hover(self, line: int, fault: str, position: Json) -> tuple[float, float]:
        """The seconds until a fault is reported, and until a hover that follows it at once is answered."""
        start, seconds = time.perf_counter(), dict[str, float]()
        self.retype(line, "", fault)
        params = {"textDocument": {"uri": self.uri}, "position": position}
        self.send({"id": 1, "method": "textDocument/hover", "params": params})

        def has_both(message: Json) -> bool:
            if is_answer(message):
                seconds["hover"] = time.perf_counter() - start
            elif line in (self.faulty_lines(message) or []):
                seconds["edit"] = time.perf_counter() - start
            return len(seconds) == 2

        self.await_message(has_both)
        return seconds["edit"], seconds["hover"]

    def close(self) -> float:
        """Gives the peak memory in MiB."""
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        self.server.kill()
        self.server.wait()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024
