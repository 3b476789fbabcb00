"""Drives headless Chromium through its DevTools pipe, and Firefox for one look, on local files.

    python3 tests/e2e/browser.py output/report.html shot.png [HEIGHT [SELECTOR]]

writes a screenshot, after a click on SELECTOR. It prints the page's errors and requests, and
fails when there are any.
"""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import url2pathname

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
FIREFOX_PREFERENCES = {
    "browser.dom.window.dump.enabled": True,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
}
KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
TIMEOUT_S = 120
LAPTOP = (1366, 768)
CTRL = 2


class Browser:
    """One tab. `errors` and `requests` are those of the page that was opened last."""

    def __init__(self):
        self.profile = tempfile.mkdtemp(prefix="moeflow-browser-")
        its_input, self.commands = os.pipe()
        self.replies, its_output = os.pipe()

        def place_pipes():
            above = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (its_input, its_output)]
            for end, place in zip(above, (3, 4)):
                os.dup2(end, place)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [CHROMIUM, *FLAGS, *sandbox, f"--user-data-dir={self.profile}", "about:blank"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=place_pipes,
            close_fds=False,
        )
        os.close(its_input)
        os.close(its_output)
        self.unread, self.last_id, self.session = b"", 0, None
        self.errors, self.requests, self.is_loaded = [], [], False
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(*LAPTOP)

    def close(self):
        os.close(self.commands)  # which tells it to leave
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.replies)
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.replies], [], [], TIMEOUT_S)[0]
            piece = os.read(self.replies, 1 << 20) if is_ready else b""
            if not piece:
                raise RuntimeError("Chromium does not answer")
            self.unread += piece
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method, params = message.get("method"), message.get("params")
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.errors.append(params)
        elif method == "Network.requestWillBeSent":
            self.requests.append(params["request"]["url"])
        self.is_loaded |= method == "Page.loadEventFired"
        return message

    def call(self, method, **params):
        self.last_id += 1
        session = {"sessionId": self.session} if self.session else {}
        command = {"id": self.last_id, "method": method, "params": params, **session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def use_color_scheme(self, name):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": name}])
        self.settle()

    def open(self, path, address=""):
        url = Path(path).resolve().as_uri()
        if self.evaluate("location.href").split("#")[0] == url:  # which would not load it again
            self.load("about:blank")
        self.load(url + address)
        self.requests.remove(url)

    def reload(self):
        self.open(url2pathname(self.evaluate("location.pathname")), self.evaluate("location.hash"))

    def load(self, url):
        self.errors, self.requests, self.is_loaded = [], [], False
        self.call("Page.navigate", url=url)
        while not self.is_loaded:
            self.receive()
        self.settle()

    def evaluate(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def each(self, selector, expression):
        """The expression of `e`, for each element that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def place(self, selector):
        """Scrolls to the first match, and returns its middle."""
        first = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{first}.scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def mouse(self, kind, x, y, **fields):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **fields)
        self.settle()

    def click_at(self, x, y, count=1):
        for kind in ("Pressed", "Released"):
            self.mouse(kind, x, y, button="left", clickCount=count)

    def click(self, selector):
        self.click_at(*self.place(selector))

    def type(self, selector, text):
        """Replaces what the field holds."""
        self.click_at(*self.place(selector), count=3)
        self.call("Input.insertText", text=text)

    def press(self, key):
        text = {"Enter": "\r", " ": " "}.get(key, "")
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=KEY_CODES[key])
        self.settle()

    def print_a4(self, path):
        reply = self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        Path(path).write_bytes(base64.b64decode(reply["data"]))

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


def evaluate_in_firefox(page, script, folder):
    """The errors of a copy of the page, and what the function body `script` returns at its end."""
    catcher = "<script>const errors = []; onerror = (text) => errors.push(text);</script>"
    probe = f"<script>dump(`\\nRESULT ${{JSON.stringify([errors, (() => {{{script}}})()])}}\\n`)</script>"
    text = Path(page).read_text(encoding="utf-8").replace("<body>", "<body>" + catcher, 1)
    profile = Path(folder) / "firefox"
    profile.mkdir()
    (profile / "page.html").write_text(text + probe, encoding="utf-8")
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--offline", "--no-remote", "--profile", profile]
    command += ["--screenshot", profile / "shot.png", (profile / "page.html").as_uri()]
    environment = {**os.environ, "HOME": str(profile)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=TIMEOUT_S)
    results = [line[7:] for line in done.stdout.splitlines() if line.startswith("RESULT ")]
    if not results:
        raise RuntimeError(f"Firefox gave no result: {done.stdout}{done.stderr}")
    return json.loads(results[0])


def main(page, image, height=LAPTOP[1], link=""):
    browser = Browser()
    try:
        browser.resize(LAPTOP[0], int(height))
        path, mark, address = page.partition("#")
        browser.open(path, mark + address)
        if link:
            browser.click(link)
            browser.mouse("Moved", 0, 0)
        browser.screenshot(image)
        for problem in browser.errors + browser.requests:
            print(problem)
        return 1 if browser.errors + browser.requests else 0
    finally:
        browser.close()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
