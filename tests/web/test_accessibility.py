"""Every page in Chromium: in light and dark, at a phone's width, and by keyboard alone."""

from contextlib import suppress

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from tools.view import View

pytestmark = pytest.mark.heavy

DESK, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 800}
PAGES = {
    "amara": ["/book", "/book/sheet?capacity=5", "/conversations"],
    "ana": ["/client?id=C000001", "/portfolio", "/campaigns", "/notes", "/data"],
    "ben": ["/pack", "/portfolio/clients?where=[]&left=1", '/portfolio/members?bar={"kind":"list","at_most":9}'],
    "gus": ["/governance", "/governance/performance", "/governance/fairness", "/governance/drift", "/log", "/log/none"],
}
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 160)} ${nodes[0].any[0]?.message}`)"""
FITS = "() => document.documentElement.scrollWidth <= innerWidth"
IS_RINGED = "getComputedStyle(document.activeElement).outlineStyle !== 'none'"


def faults_of(page):
    """With every fold open, light on a desk and dark on a phone."""
    page.wait_for_function("() => [...document.querySelectorAll('evidence-chart')].every((chart) => chart.firstChild)")
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    page.evaluate(AXE_SCRIPT)
    faults = []
    for scheme, size in (("light", DESK), ("dark", PHONE)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        with suppress(TimedOut):  # charts follow a new width a moment later
            page.wait_for_function(FITS, timeout=15_000)
        page.evaluate("Promise.allSettled(document.getAnimations().map((animation) => animation.finish()))")
        faults += page.evaluate(SERIOUS)
        if not page.evaluate(FITS):
            faults.append(f"wider than {size['width']}")
    return [f"{page.url}: {fault}" for fault in faults]


def tab_to(page, target):
    for _ in range(200):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    pytest.fail(f"The Tab key does not reach {target}")


def press(page, target):
    tab_to(page, target)
    assert page.evaluate(IS_RINGED)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("user", PAGES)
def test_axe_finds_nothing_serious_on_a_page(team, visit, user):
    page, faults = visit(team, user, "/notes"), []
    for path in PAGES[user]:
        page.goto(path)
        faults += faults_of(page)
    assert not faults, "\n".join(faults)


def test_axe_finds_nothing_serious_on_the_way_from_sign_in_to_a_note(team, visit, ask, small_file):
    faults = faults_of(visit(team))
    page = visit(team, "ana", "/?c=new")
    expect(page.locator(".example").first).to_be_visible()
    faults += faults_of(page)
    ask(page, "What is the average age by region?")
    record = ask(page, "Draft a review note for C000001").locator("a[href^='/log/']").get_attribute("href")
    faults += faults_of(page)
    page.get_by_role("button", name="Start this note").click()
    expect(page.locator("h1")).to_contain_text("Review of client")
    faults += faults_of(page)
    page.goto(record)
    faults += faults_of(page)
    page.goto("/data")
    page.get_by_label("Files").set_input_files(small_file)
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_role("button", name="Check again")).to_be_visible()
    faults += faults_of(page)
    assert not faults, "\n".join(faults)


def test_a_manager_needs_no_mouse(team, demo_workspace, visit):
    page = visit(team, "amara")
    expect(page.get_by_role("link", name="New conversation")).to_be_visible()
    tab_to(page, page.get_by_label("Your question"))
    page.keyboard.type("How many clients do I have?\n")
    expect(page.locator("article.answer")).to_have_count(1)
    press(page, page.get_by_role("link", name="My book"))
    first = page.get_by_role("region", name="Call list").locator("tbody a").first
    name = first.inner_text()
    press(page, page.get_by_role("link", name="Skip to the call list"))
    press(page, first)
    tab_to(page, page.get_by_label("Comment"))
    page.keyboard.type("Happy to stay")
    press(page, page.get_by_role("button", name="Reached"))
    expect(page.get_by_role("region", name="Timeline")).to_contain_text("Happy to stay")
    press(page, page.get_by_role("button", name="Undo"))
    expect(page.get_by_role("region", name="Timeline")).not_to_contain_text("Happy to stay")
    assert name not in View.now(demo_workspace).resting_clients()


def test_a_phone_shows_the_call_buttons_and_what_may_be_said(team, visit):
    page = visit(team, "ben", "/book")
    page.set_viewport_size(PHONE)

    def assert_within_the_width(places):
        assert places.count()
        assert all(place.bounding_box()["x"] + place.bounding_box()["width"] < 380 for place in places.all()[:6])

    assert_within_the_width(page.get_by_role("button", name="No answer"))
    page.get_by_role("region", name="Call list").locator("tbody a").first.click()
    assert_within_the_width(page.get_by_role("region", name="Timeline").locator("td:last-child"))
    page.get_by_text("How the scores come about").click()
    assert_within_the_width(page.locator(".method td .badge:visible"))
