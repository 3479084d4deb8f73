"""Reading a report in the browser."""

import csv


def rules(page, within="#rules tbody"):
    sides = "row => ['.antecedent', '.consequent'].map(side => row.querySelector(side).textContent)"
    found = page.locator(f"{within}:has(.item)").evaluate_all(f"rows => rows.map({sides})")
    return list(map(tuple, found))


def column(page, title):
    return page.locator(f"#rules [data-label='{title}']").all_text_contents()


def chart(page, name):
    page.wait_for_selector("aside[aria-busy=false]")
    return page.locator(name)


def dots(page):
    return chart(page, "#scatter").evaluate("c => c.data[0].x.map((x, i) => [x, c.data[0].y[i]])")


def point_at(page, mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    page.wait_for_selector(".hovertext")
    return place


def tooltip(page):
    return " ".join(page.locator(".hovertext tspan.line").all_text_contents())


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    with open(started.value.path(), encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file)
        assert len(set(reader.fieldnames)) == len(reader.fieldnames)
        return list(reader)


def items_shown(page, side=".item"):
    return set(page.locator(f"#rules {side}").all_text_contents())


def fits_the_window(page):
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def unexplained(page):
    """The headings of figures that are not among the glossary's terms."""
    terms = page.locator("#glossary dt").all_text_contents()
    known = {term for entry in terms for term in entry.lower().split(" and ")}
    _, *headings = page.locator("#rules th button").all_text_contents()
    stems = (heading.lower().removesuffix(" before").removesuffix(" after") for heading in headings)
    return [stem for stem in stems if stem not in known]
