import pytest

from bertchunker import read

LINKS = "".join(f'<li><a href="/{n}">Story number {n} of the day</a>' for n in range(12))
STORY = [
    f"The pump on the {place} moves water from the well to the tank all through the night, when "
    f"power is cheap, and the keeper of the {place} looks at its seals every morning."
    for place in ("hill", "farm", "island", "estate")
]


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ("<header><h1>Report</h1><p>Revenue rose.</p></header>", "# Report Revenue rose."),
        ('<section id="footer">Terms apply.</section>', "Terms apply."),
        ('<table><tr><th>Fits<tr><td><img alt="yes"></table>', "| Fits | | --- | | yes |"),
        ("<ol><li value=9>Nine<li>Ten</ol>", "9. Nine 10) Ten"),
        ("<ol reversed><li>Two<li>One</ol>", "2. Two 1) One"),
        ("<p>Paid.<footer>Acme Ltd</footer>", "Paid. Acme Ltd"),
        ("<title>Care</title><main><p>Seen<p hidden>a</main>", "Seen"),
        ("<title>Care</title><details>Seen</details>", "Seen"),
        ("<title>Care</title><my-card>Seen <span hidden>a</span></my-card>", "Seen"),
        ('<p>10<span style="color:red; vertical-align: super">3</span> m', "10³ m"),
        ("<style>.a{color:red}.b{vertical-align:sub}</style><p>1<span class='a b'>2", "1₂"),
        ("<style>.menu .b{vertical-align:sub}</style><p>1<span class=b>2", "12"),
        ("<p>101<sub>2</sub> and $500<sup>1</sup>", "101₂ and $500¹"),
        ('<p>Seen<p hidden>a<p style="color: red; display:none">b<template>c</template>', "Seen"),
        ('<div role="tabpanel" hidden>Tab</div><details>More</details>', "Tab More"),
        ('<button aria-controls="x"></button><p id="x" hidden>Answer', "Answer"),
        ('<p>Town <input value="Ely"><select><option>a<option selected>b</select>', "Town Ely b"),
    ],
)
def test_what_a_browser_shows_or_a_click_opens(saved, page, seen):
    assert " ".join(read(saved("a.html", page)).text.split()) == seen


def test_a_page_that_is_only_script_is_named(saved):
    with pytest.warns(UserWarning, match="outside its scripts"):
        read(saved("a.html", '<div id="app">Loading</div><script src="app.js"></script>'))


def test_an_article_is_without_its_surroundings(saved):
    story = "".join(f"<p>{each}</p>" for each in STORY)
    page = f"""<meta property="og:type" content="article"><div class="top"><ul>{LINKS}</ul></div>
    <div><h1>Pumps</h1><div class="story">{story}<div><a href="/share">Share</a></div></div>
    <div class="more">Read on: <ul>{LINKS}</ul></div></div><footer>All rights reserved</footer>"""
    assert read(saved("a.html", page)).text.strip().split("\n\n") == ["# Pumps", *STORY]


def test_documentation_keeps_its_headings_code_and_tables(saved):
    page = f"""<nav><ul>{LINKS}</ul></nav><main><h1>Setup<a class="headerlink" href="#s">¶</a></h1>
    <pre>pump --on</pre><h2>Options</h2><table><tr><th>Name<tr><td><a href="/r">rate</a></table>
    <h2>See also</h2><ul><li><a href="/seals">Seals</a></ul></main><footer>Built today</footer>"""
    assert " ".join(read(saved("a.html", page)).text.split()) == (
        "# Setup ``` pump --on ``` ## Options | Name | | --- | | rate | ## See also - Seals"
    )


def test_a_page_that_marks_its_main_part_keeps_all_of_that(saved):
    story = "".join(f"<p>{each}</p>" for each in STORY)
    page = f"<nav><ul>{LINKS}</ul></nav><main><div>{story}</div><p><a href='/s'>Seals</a></main>"
    assert read(saved("a.html", page)).text.strip().split("\n\n") == [*STORY, "Seals"]


def test_an_article_keeps_the_paragraphs_that_hold_links_and_loses_its_teasers(saved):
    story = "".join(f"<div><p>{each} <a href='/more'>More</a></div>" for each in STORY)
    page = f"""<meta property="og:type" content="article"><nav><ul>{LINKS}</ul></nav>
    <main><article>{story}</article><ul>{LINKS}</ul></main>"""
    assert read(saved("a.html", page)).text.strip().split("\n\n") == [f"{s} More" for s in STORY]
