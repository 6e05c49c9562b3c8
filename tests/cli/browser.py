"""Chromium, driven through its DevTools pipe with a person's clicks and keys."""

import base64
import json
import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

needs_browser = unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server"
    " --disable-component-update --disable-sync --user-data-dir=profile --remote-debugging-pipe"
)


class Browser:
    def __init__(self, case):
        self.process = subprocess.Popen(
            f"exec chromium {FLAGS} {'--no-sandbox' * (os.geteuid() == 0)} 3<&0 4>&1 </dev/null >/dev/null",
            shell=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        case.addCleanup(self.close)
        self.received, self.number, self.session, self.errors = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.call("Runtime.enable")
        self.resize(1100, 800)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=60)

    def call(self, method, **params):
        self.number += 1
        request = {"id": self.number, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.received:
                more = self.process.stdout.read1()
                assert more or method == "Browser.close", "Chromium has gone"
                self.received += more or b'{"id": %d}\0' % self.number
            text, self.received = self.received.split(b"\0", 1)
            message = json.loads(text)
            if message.get("method") == "Runtime.exceptionThrown":
                self.errors.append(message["params"])
            if message.get("id") == self.number:
                return message.get("result", {})

    def value(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        return answer.get("result", {}).get("value")

    def wait(self, script, wanted=True):
        deadline = time.monotonic() + 60
        while (found := self.value(script)) != wanted:
            assert time.monotonic() < deadline, f"{script} is {found!r}, not {wanted!r}: {self.errors}"
            time.sleep(0.02)

    def open(self, url):
        self.value("window.isOld = true")
        self.call("Page.navigate", url=url)
        self.wait("!window.isOld && document.readyState == 'complete'")

    def texts(self, selector):
        return self.value(
            f"[...document.querySelectorAll({selector!r})].filter(each => each.getClientRects().length)"
            ".map(each => each.innerText)"
        )

    def click(self, selector):
        self.wait(f"!!document.querySelector({selector!r})")
        x, y = self.value(
            f"{{const each = document.querySelector({selector!r}); each.scrollIntoView({{block: 'center'}});"
            "const box = each.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2]}"
        )
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, selector, text):
        self.click(selector)
        self.value("document.activeElement.select()")
        self.call("Input.insertText", text=text)

    def press(self, key):
        text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def resize(self, width, height, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
