"""Opens the pages that pencil writes in Chromium."""

import html
import json
from pathlib import Path
from typing import Any

from .common import must


def in_chromium(page: Path, script: str) -> Any:
    """What the script returns, once the page has loaded. `all` finds elements, and `pause` lets the page draw."""
    page.write_text(
        page.read_text()
        + f"""<script>
        const all = (selector, within = document) => [...within.querySelectorAll(selector)];
        const pause = () => new Promise((resume) => setTimeout(resume, 300));
        const isLit = (part) => /255, 196, 0/.test(getComputedStyle(part).backgroundColor);
        (async () => {{ {script} }})().catch(String).then((result) => {{ document.title = JSON.stringify(result); }});
        </script>"""
    )
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --window-size=1900,900".split()
    profile = f"--user-data-dir={page.parent}/profile"
    document = must(["chromium", *flags, profile, "--virtual-time-budget=5000", "--dump-dom", page.as_uri()]).stdout
    return json.loads(html.unescape(document.split("<title>")[1].split("</title>")[0]))
