"""Drives Chromium and Firefox over local files, with real clicks and keys.

Both take the commands of WebDriver: Chromium through chromedriver's HTTP, and Firefox through its own Marionette port.
"""

import base64
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .common import HANG_SECONDS, Command, Failure

WIDTH, HEIGHT = 1280, 720
KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "Left": "\ue012", "Right": "\ue014", "Down": "\ue015", "Shift": "\ue008"}
HELPERS = Path(__file__).with_suffix(".js").read_text()

CHROMIUM_FLAGS = [
    *"--headless --disable-gpu --no-first-run --remote-debugging-pipe --disable-smooth-scrolling".split(),
    *"--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-proxy-server".split(),
    "--disable-features=SpareRendererForSitePerProcess,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# Marionette itself turns off updates, telemetry, safe browsing and the like.
FIREFOX_SETTINGS = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "general.smoothScroll": False,
    "ui.prefersReducedMotion": 1,
    "ui.caretBlinkTime": 0,
}


class Browser:
    """Each action waits until the page has drawn what follows from it."""

    load_count = 0

    def command(self, name: str, **parameters: Any) -> Any:
        raise NotImplementedError

    def run(self, script: str, *arguments: Any) -> Any:
        """What the body of an async function returns. It has `args`, and the functions of browser.js."""
        wrapped = f"""{HELPERS}
            const args = [...arguments], done = args.pop();
            settle().then(async () => {{ {script} }}).then((value) => done([value]), (error) => done(String(error)));"""
        result = self.command("ExecuteAsyncScript", script=wrapped, args=arguments)
        if isinstance(result, str):
            raise Failure(f"{result}\nin: {script}")
        return result[0]

    def get(self, expression: str, *arguments: Any) -> Any:
        return self.run(f"return {expression};", *arguments)

    def open(self, page: Path, fragment: str = "") -> None:
        """The query makes it a new load, even of the page that is open."""
        self.load_count += 1
        self.command("Navigate", url=f"{page.as_uri()}?{self.load_count}{fragment}")

    def back(self) -> None:
        self.command("Back")

    def reload(self) -> None:
        self.command("Refresh")

    def act(self, keys: list[dict[str, Any]], pointer: list[dict[str, Any]]) -> None:
        sources = [
            {"id": "keys", "type": "key", "actions": keys},
            {"id": "mouse", "type": "pointer", "actions": pointer},
        ]
        self.command("PerformActions", actions=[source for source in sources if source["actions"]])

    def press(self, *keys: str) -> None:
        """Each is the name of a key, or else text to type."""
        letters = "".join(KEYS.get(key, key) for key in keys)
        self.run("")
        self.act([{"type": kind, "value": letter} for letter in letters for kind in ("keyDown", "keyUp")], [])

    def click(self, expression: str, *arguments: Any, shift: bool = False) -> None:
        """On the element that the expression gives, which must be on the screen."""
        self.drag(expression, 0, 0, *arguments, shift=shift)

    def drag(self, expression: str, right: int, down: int, *arguments: Any, shift: bool = False) -> None:
        x, y = self.get(f"pointOn({expression})", *arguments)
        moves = [{"type": "pointerMove", "duration": 0, "x": x + right * i, "y": y + down * i} for i in (0, 1)]
        pointer = [moves[0], {"type": "pointerDown", "button": 0}, moves[1], {"type": "pointerUp", "button": 0}]
        held = [{"type": kind, "value": KEYS["Shift"]} for kind in ("keyDown", "keyUp")]
        self.act([held[0], *[{"type": "pause"}] * 3, held[1]] if shift else [], pointer)

    def resize(self, width: int, height: int) -> None:
        """Of the page, without the window's frame."""
        self.command("SetWindowRect", width=width, height=height)
        inner_width, inner_height = self.get("[innerWidth, innerHeight]")
        self.command("SetWindowRect", width=2 * width - inner_width, height=2 * height - inner_height)

    def save_picture(self, path: Path) -> None:
        self.run("")
        path.write_bytes(base64.b64decode(self.command("TakeScreenshot", full=False)))


class Chromium(Browser):
    PATHS = {
        "Navigate": "url",
        "Back": "back",
        "Refresh": "refresh",
        "ExecuteAsyncScript": "execute/async",
        "PerformActions": "actions",
        "SetWindowRect": "window/rect",
        "SetTimeouts": "timeouts",
    }

    def __init__(self, port: int, profile: Path) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=HANG_SECONDS)
        wishes = {"alwaysMatch": {"goog:chromeOptions": {"args": [*CHROMIUM_FLAGS, f"--user-data-dir={profile}"]}}}
        self.session = "/session/" + self.request("POST", "/session", {"capabilities": wishes})["sessionId"]

    def request(self, method: str, path: str, body: Any = None) -> Any:
        self.connection.request(method, path, None if body is None else json.dumps(body))
        response = self.connection.getresponse()
        value = json.load(response)["value"]
        if response.status != 200:
            raise Failure(f"Chromium: {value['message']}")
        return value

    def command(self, name: str, **parameters: Any) -> Any:
        if name == "TakeScreenshot":
            return self.request("GET", f"{self.session}/screenshot")
        return self.request("POST", f"{self.session}/{self.PATHS[name]}", parameters)


class Firefox(Browser):
    """A message of Marionette is its length, a colon, and JSON."""

    def __init__(self, port: int) -> None:
        self.stream = socket.create_connection(("127.0.0.1", port), HANG_SECONDS).makefile("rwb")
        self.receive()
        self.command("NewSession")

    def receive(self) -> Any:
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        if not length:
            raise Failure("Firefox has closed the connection")
        return json.loads(self.stream.read(int(length)))

    def command(self, name: str, **parameters: Any) -> Any:
        message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise Failure(f"Firefox: {error['message']}")
        return result.get("value")


@contextmanager
def serving(command: Command, home: Path, announcement: str) -> Iterator[int]:
    """Starts a program, and gives the port that it announces. In the end, all that it has started is killed."""
    home.mkdir(exist_ok=True)
    log = home / "log"
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home)}
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment, start_new_session=True)
    try:
        deadline = time.monotonic() + HANG_SECONDS
        while not (found := re.search(announcement, log.read_text(errors="replace"))):
            if process.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"{command[0]} did not start\n{log.read_text(errors='replace')}")
            time.sleep(0.05)
        yield int(found[1])
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def prepared(browser: Browser) -> Browser:
    browser.command("SetTimeouts", script=HANG_SECONDS * 1000)
    browser.resize(WIDTH, HEIGHT)
    return browser


@contextmanager
def chromium(folder: Path) -> Iterator[Browser]:
    home = folder / "chromium"
    with serving(["chromedriver", "--port=0"], home, r"successfully on port (\d+)\.") as port:
        browser = Chromium(port, home / "profile")
        yield prepared(browser)
        browser.request("DELETE", browser.session)


@contextmanager
def firefox(folder: Path) -> Iterator[Browser]:
    home = folder / "firefox"
    profile = home / "profile"
    profile.mkdir(parents=True)
    settings = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_SETTINGS.items())
    (profile / "user.js").write_text("".join(settings))
    command: Command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile, "about:blank"]
    with serving(command, home, r"Listening on port (\d+)\n") as port:
        yield prepared(Firefox(port))
