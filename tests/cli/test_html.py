import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import E4, E4_IDLE, ROOK, Case, generated, lines

# Types into the filter box, and leaves what the page then shows in its title.
PROBE = """<script>
filter.value = 'EN-PASSANT';
filter.dispatchEvent(new Event('input'));
const top_of = name => document.querySelector(name).getBoundingClientRect().top;
document.title = ['probe', groups.filter(group => group.offsetHeight).length, document.querySelectorAll('img').length,
                  groups[1].querySelectorAll('use[class]').length, top_of('header') < top_of('main')].join(' ');
</script>"""
LABEL = "<img src=x onerror=alert(1)></script>"


class Html(Case):
    def page(self, text, *options):
        return self.run_fendex("dupes", "-", "--format", "html", *options, stdin=text).out

    def test_marks_escapes_and_no_network(self):
        page = self.page(lines(E4 + " 0 1", f"{E4_IDLE} 0 12 {LABEL}"))
        self.assertIn("KQkq <mark>e3</mark> 0 1<mark>2</mark></code>", page)
        self.assertNotIn("<img", page)
        self.assertNotRegex(page, r"https?:|@import")

    def test_it_says_how_many_groups_it_left_out(self):
        text = generated("fen", 9000)
        groups = self.summary("dupes", "-", stdin=text)["groups"]
        for options, shown in [([], 500), (["--limit", "20"], 20)]:
            page = self.page(text, *options)
            self.assertEqual(page.count('<section class="group">'), shown)
            self.assertIn(f"{groups - shown:,} left out", page)

    @unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
    def test_in_a_browser(self):
        self.write("page.html", self.page(lines(E4, f"{E4_IDLE} {LABEL}", ROOK, ROOK + " 0 1")) + PROBE)
        words = [
            "chromium",
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--user-data-dir=profile",
            "--dump-dom",
        ]
        words += ["--no-sandbox"] if os.geteuid() == 0 else []
        dom = subprocess.run(
            [*words, Path("page.html").resolve().as_uri()], capture_output=True, text=True, timeout=120
        ).stdout
        self.assertEqual(re.findall("<title>(.*)</title>", dom), ["probe 1 0 32 true"])
