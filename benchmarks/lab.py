"""The lab, on loopback: how soon a change shows in a real browser, alone and among 30 visitors.

The other 29 visitors speak Bokeh's protocol without drawing, since 30 browsers would measure this computer
and not the server. Each plays a demo with a seed of its own. Needs the extras `lab` and `test`, and Chromium.
"""

import asyncio
import json
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

import gamedyn as gd
from gamedyn.lab import limits
from gamedyn.lab.address import write_address
from gamedyn.lab.demos import DEMOS
from gamedyn.lab.frames import Camera
from gamedyn.lab.visit import Visit

VISITORS, TARGET_SECONDS, CROWD_SECONDS = 30, 0.5, 20
RULES = ("hedge", "internal-regret", "fictitious-play", "regret-matching")
GAMES = {
    "chicken": "Swerve",
    "rock-paper-scissors": "Rock",
    "prisoners-dilemma": "Defect",
    "matching-pennies": "Heads",
}

# From the change of a menu until the browser has painted a picture that holds the expected text.
TIME_CHANGE = """async ([menu, picture, value, expected]) => {
  const began = performance.now();
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  menu.value = value;
  menu.dispatchEvent(new Event("change"));
  while (!picture.shadowRoot.querySelector(".bk-clearfix").textContent.includes(expected)) {
    if (performance.now() - began > 20000) throw new Error(`no frame with ${expected}`);
    await new Promise((done) => setTimeout(done, 4));
  }
  await painted();
  return (performance.now() - began) / 1000;
}"""


@contextmanager
def lab():
    command = [sys.executable, "-m", "gamedyn", "lab", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            server.stdout.readline()  # the demos are compiled
            yield address, psutil.Process(server.pid)
        finally:
            server.terminate()


def time_changes(page):
    def timed(menu, picture, value, expected):
        elements = [page.locator(each).first.element_handle() for each in (menu, picture)]
        seconds = page.evaluate(TIME_CHANGE, [*elements, value, expected])
        page.wait_for_timeout(300)
        return seconds

    return {
        "rule": [timed(".rule select", ".whole", rule, f"{rule} vs") for rule in RULES],
        "game": [timed(".game select", ".joint", *pair) for pair in GAMES.items()],
    }


def report(label, changes):
    for kind, seconds in changes.items():
        median, worst = statistics.median(seconds), max(seconds)
        print(
            f"{label}: a new {kind} shows in {median:.2f} s (worst {worst:.2f} s, "
            f"{worst / TARGET_SECONDS:.2f} of the target)"
        )


class Visitor:
    def __init__(self, number):
        demo = [demo for demo in DEMOS if not demo.settings.you][number % 6]
        self.query = write_address(replace(demo.settings, seed=100 + number, rounds=10**10))
        self.frames, self.address = 0, None

    async def watch(self, address):
        html = (await AsyncHTTPClient().fetch(f"{address}?{self.query}", request_timeout=60)).body.decode()
        token = re.search(r'"token":"([^"]+)"', html)[1]
        socket = await websocket_connect(f"{address.replace('http', 'ws')}ws", subprotocols=["bokeh", token])

        def send(kind, content):
            for fragment in ({"msgid": str(self.frames), "msgtype": kind}, {}, content):
                socket.write_message(json.dumps(fragment))

        def acknowledge(frame):
            event = {"kind": "ModelChanged", "model": {"id": wire}, "attr": "seen", "new": frame}
            send("PATCH-DOC", {"events": [event]})

        await socket.read_message()  # the server's greeting
        send("PULL-DOC-REQ", {})
        wire = None
        while (message := await socket.read_message()) is not None:
            if isinstance(message, bytes):
                continue
            if not wire and (found := re.search(r'Mailbox", ?"id": ?"(\w+)"', message)):
                wire = found[1]
                acknowledge(0)
            elif re.search(r'"attr": ?"batch"', message[:200]):
                count, steps = json.loads(json.loads(message)["events"][0]["new"])
                self.frames += len(steps) > 1
                self.address = next((step[1] for step in steps if step[0] == "address"), self.address)
                acknowledge(count)


@contextmanager
def crowd(address):
    visitors, leave = [Visitor(number) for number in range(VISITORS - 1)], threading.Event()

    async def watch():
        tasks = [asyncio.create_task(visitor.watch(address)) for visitor in visitors]
        await asyncio.to_thread(leave.wait, 3 * CROWD_SECONDS)
        for task in tasks:
            task.cancel()

    thread = threading.Thread(target=lambda: asyncio.run(watch()))
    thread.start()
    try:
        yield visitors
    finally:
        leave.set()
        thread.join()


def time_uploads():
    """The server's CPU for the largest games that it takes, with many ties."""

    def seconds(payoffs):
        visit, camera, began = Visit(), Camera(), time.process_time()
        visit.open("game=shapley&a=hedge")
        visit.change_game(limits.uploaded_game(gd.games.write_game(gd.Game(payoffs), "a.toml"), "a.toml"))
        camera.frame(visit)
        first = time.process_time()
        for doubling in range(10):
            visit.matches[0].advance(2**doubling)
            camera.frame(visit)
        return first - began, (time.process_time() - first) / 10

    random = np.random.default_rng(1)
    seconds(random.integers(0, 2, (2, 12, 12)))  # compiles
    for shape, values in ((16, 16), 1), ((16, 16), 2), ((16, 16), 10), ((4, 4, 4, 4), 2), ((2,) * 6, 2):
        first, later = seconds(random.integers(0, values, (len(shape), *shape)))
        size = "x".join(map(str, shape))
        print(f"upload of {size}, payoffs 0 to {values - 1}: first frame {first:.2f} s, then {later:.2f} s")


def main():
    with lab() as (address, server), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(f"{address}?game=shapley&a1=regret-matching&a2=fixed&speed=1e7&rounds=1e10")
        counter = page.locator(".counter b")
        counter.wait_for()
        time_changes(page)  # compiles
        (first, began), _ = (counter.inner_text(), time.monotonic()), page.wait_for_timeout(2000)
        rounds = int(counter.inner_text().replace(",", "")) - int(first.replace(",", ""))
        print(f"alone: {rounds / (time.monotonic() - began):,.0f} rounds a second at top speed")
        page.locator(".speed select").select_option("Ever faster")
        report("alone", time_changes(page))

        began = time.monotonic()
        with crowd(address) as visitors:
            while (
                not all(visitor.frames for visitor in visitors) and time.monotonic() < began + CROWD_SECONDS
            ):
                page.wait_for_timeout(100)
            arrived = sum(visitor.frames > 0 for visitor in visitors)
            print(f"{arrived} more came at once, and had a frame in {time.monotonic() - began:.1f} s")
            before, began, spent = [v.frames for v in visitors], time.monotonic(), sum(server.cpu_times()[:2])
            report(f"among {VISITORS}", time_changes(page))
            frames = [visitor.frames - old for visitor, old in zip(visitors, before, strict=True)]
            seconds, spent = time.monotonic() - began, sum(server.cpu_times()[:2]) - spent
        print(
            f"frames a second for each: {min(frames) / seconds:.1f} to {max(frames) / seconds:.1f}; "
            f"the server used {spent / seconds:.2f} cores, {1000 * spent / sum(frames):.1f} ms a frame, and "
            f"{server.memory_info().rss / 1e6:.0f} MB"
        )
        print(f"{sum(v.address == v.query for v in visitors)} of {len(visitors)} kept their own set-up")


if __name__ == "__main__":
    main()
    time_uploads()
