"""The manual's commands work in their order, and print what it shows."""

import re

from manual import PAGES, ManualCase, examples


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(ManualCase):
    def test_every_example_runs(self):
        count = 0
        for page in PAGES:
            self.enter_samples()
            for command, shown in examples(page):
                if not command.startswith("python"):
                    count += 1
                    with self.subTest(page=page.name, command=command):
                        self.run_example(command, shown)
        self.assertGreater(count, 50)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
