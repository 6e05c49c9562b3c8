from pathlib import Path

from browser import Browser, needs_browser
from support import E4, E4_IDLE, ROOK, Case, generated, lines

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

    def test_no_duplicates_in_a_sentence(self):
        self.assertIn("There are no duplicates.", self.page(lines(E4, ROOK)))

    @needs_browser
    def test_a_curator_in_a_browser(self):
        flipped = "r3k3/8/8/8/8/8/8/4K3 b q -"
        mate = "6k1/5ppp/8/8/8/{}/5PPP/1R4K1 w - - bm Rb8#;"
        text = lines(E4, f"{E4_IDLE} {LABEL}", flipped + " two  spaces", *[f"{ROOK} id{n}x" for n in range(9)])
        text += lines(mate.format("r7"), mate.format("2r5"))
        page = Path(self.write("page.html", self.page(text, "--symmetry", "flip", "--near", "2")))
        browser = Browser(self)
        browser.open(page.resolve().as_uri())
        self.assertEqual(browser.texts(".group > figure figcaption")[:2], ["Black to move"] * 2)
        self.assertEqual(browser.texts(".group > div figcaption"), ["White to move"])
        self.assertEqual(browser.value("document.querySelectorAll('[href=\"#mark\"]').length"), 4)
        self.assertIn("two  spaces", browser.texts(".label"))
        self.assertIn(LABEL, browser.texts(".label"))
        self.assertIn("--symmetry flip --near 2", browser.texts(".inputs")[0])
        self.assertNotIn("id8x", browser.texts("main")[0])
        browser.click("summary")
        self.assertIn("id8x", browser.texts("main")[0])
        for typed, count in [(E4_IDLE + " 7 9", 1), (E4.replace(" b ", " w "), 0), ("near", 1), ("EN-PASSANT", 1)]:
            browser.type("#filter", typed)
            self.assertEqual(len(browser.texts(".group")), count, typed)
        browser.open("about:blank")
        browser.value("history.back()")
        browser.wait("document.getElementById('matches')?.innerText", "1 of the 3 on this page matches.")
        browser.resize(360, 700, "dark")
        browser.wait("getComputedStyle(document.body).backgroundColor", "rgb(21, 25, 30)")
        self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), 360)
        self.assertEqual(browser.errors, [])
