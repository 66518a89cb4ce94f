"""`saccadia serve`, from a drop to the report, against `saccadia report` on the same files."""

import subprocess
import sys
import tempfile
import time
from io import BytesIO
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from PIL import Image
from timing import data_folder, run_measured, show
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

COMMAND = sys.executable, "-m", "saccadia"
PAGE = """<!doctype html><body style="margin:60px;font:20px sans-serif"><h1>Spring offers</h1>
<button style="font-size:{}px">Order now</button><p><img src="0.png" width="900" alt="Offers">"""
REPEATS = 3
fetch = build_opener(ProxyHandler({})).open


def post(address, /, **fields):
    boundary, body = encode_multipart(fields)
    headers = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    fetch(Request(address, body, headers)).read()


def time_drop(address, files, **fields):
    uploads = [FileStorage(BytesIO(file.read_bytes()), file.name) for file in files]
    start = time.perf_counter()
    post(f"{address}drop", files=uploads, **fields)
    fetch(f"{address}report").read()
    return time.perf_counter() - start


def measure(job, address, designs, parts, target):
    report = *COMMAND, "report", *designs, "--screen", "laptop", "--out", f"{designs[0]}-out.html"
    rounds = []
    for _ in range(REPEATS):
        both = time_drop(address, [*designs, *parts])
        one = time_drop(address, [designs[1], *parts], replacing=designs[1].name)
        for design in designs:
            post(f"{address}remove", name=design.name)
        rounds.append((both, one, run_measured(*report)[0]))
    both, one, baseline = map(min, zip(*rounds, strict=True))
    show(f"serve, {job}", f"{both / baseline:.2f}× ({both:.2f} s; {baseline:.2f} s)", target)
    show("  replacing one of them", f"{one / baseline:.2f}× ({one:.2f} s)")


if __name__ == "__main__":
    serve = *COMMAND, "serve", "--no-open", "--screen", "laptop"
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            screens = [Path(folder, f"{number}.png") for number in range(2)]
            pages = [screen.with_suffix(".html") for screen in screens]
            stimuli = sorted((data_folder() / "fiwi/stimuli").iterdir())[10:12]
            for number, stimulus in enumerate(stimuli):
                Image.open(stimulus).resize((1440, 900)).save(screens[number])
                pages[number].write_text(PAGE.format(20 + 20 * number))
            address = server.stdout.readline().strip()
            measure("two screens", address, screens, [], "target ≤ 0.5×")
            measure("two HTML files", address, pages, screens[:1], "")
        finally:
            server.terminate()
