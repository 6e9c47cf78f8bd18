"""Opens the page of `--report` in headless Chromium."""

import os
import subprocess
import sys
from html.parser import HTMLParser

HOSTILE = "<img src=x onerror=document.write(1)><script>document.title=1</script>"
SOURCE = f"""
define i32 @"{HOSTILE}"(i32 %"</pre><b>") {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %scaled = mul i32 %i, 8
  call void @see(i32 %scaled, i32 %"</pre><b>")
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 37
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}}
declare void @see(i32, i32)
"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_page_shows_the_work_and_names_stay_text(tmp_path):
    report = tmp_path / "report.html"
    simplify = [sys.executable, "-m", "foldwright", "simplify", "--report", report]
    subprocess.run(simplify, input=SOURCE, text=True, capture_output=True, check=True)
    # Chromium's sandbox does not start for root.
    as_root = ["--no-sandbox"] if os.getuid() == 0 else []
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser = ["chromium", "--headless", f"--user-data-dir={tmp_path}/profile", *as_root, *offline]
    shown = subprocess.check_output(
        [*browser, "--dump-dom", report.as_uri()], text=True, stderr=subprocess.DEVNULL, timeout=120
    )
    page = Page(shown)
    assert not page.tags & {"img", "script", "link", "iframe"}
    for wanted in [HOSTILE, "</pre><b>", "mul i32", "shl ", "mul_by_power_of_two", "37", " ms"]:
        assert wanted in page.text
