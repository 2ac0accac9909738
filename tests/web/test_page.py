"""The page in a real Chromium."""

import base64
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import missing
from tests.stories import story
from tests.talks import talk
from tests.videos import ramp, write_video

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        missing("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda request: request.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(request.url),
        )
        yield page
    assert faults == []


def test_asking_by_keyboard_without_a_video_file(page, client):
    page.goto(str(client.base_url))
    page.get_by_role("link", name="studio").click()
    expect(page.get_by_text("No video file")).to_be_visible()
    expect(page.locator(".lane.action")).to_have_count(9)
    page.keyboard.press("/")
    page.keyboard.type("Who ate the apple?\n")
    expect(page.locator(".answer")).to_have_text("boy")
    expect(page.locator(".result .tokens .action")).to_have_text("ate")
    page.locator(".evidence button").first.press("Enter")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".controls .time")).to_have_text("0:29.0 / 0:50")
    page.get_by_label("Model").select_option("hstt")
    page.get_by_role("button", name="Who is opening a cabinet?").click()
    expect(page.locator(".confidence")).to_contain_text("HSTT")


@pytest.mark.slow
def test_evidence_seeks_and_highlights_its_boxes(page, serve, street):
    with serve(street) as client:
        page.goto(f"{client.base_url}/#/video/bikes")
        expect(page.get_by_role("button", name="Play")).to_be_enabled()
        page.get_by_label("Question").fill("Is there a bicycle?")
        page.keyboard.press("Enter")
        page.locator(".evidence button").first.click()
        expect(page.locator(".overlay .object.highlight")).to_have_text("bicycle")
        t = street.ask("bikes", "Is there a bicycle?").evidence[0].boxes[0].t
        assert page.locator("video").evaluate("video => video.currentTime") == pytest.approx(t)
        page.close()


@pytest.mark.slow
def test_a_dropped_file_is_read_and_plays_in_any_format(page, client, tmp_path):
    data = base64.b64encode(write_video(tmp_path / "a.avi", ramp(30), codec="mpeg4").read_bytes()).decode()
    page.goto(str(client.base_url))
    expect(page.get_by_text("1 video")).to_be_visible()
    page.evaluate(
        """data => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(atob(data), c => c.charCodeAt())], "old.avi"));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        data,
    )
    expect(page.get_by_text("2 videos")).to_be_visible()
    page.get_by_role("link", name="old.avi").click()
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".controls .time")).to_contain_text("0:02")


def test_the_console_links_rows_to_moments_and_draws_paths(page, client):
    page.goto(f"{client.base_url}/#/cypher")
    page.get_by_label("Query").fill("MATCH (n) DELETE n")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("read-only")
    page.get_by_label("Query").fill("MATCH p = (:Video)-[:HAS_ACTION]->(:Action {verb: 'eat'})-[:AGENT]->() RETURN p")
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Graph").click()
    expect(page.locator(".network canvas").first).to_be_visible()
    page.get_by_role("button", name="Table").click()
    page.get_by_role("link", name="0:28.0").click()
    expect(page.locator(".controls .time")).to_have_text("0:28.0 / 0:50")


def test_names_stay_text_in_a_narrow_dark_window(page, client, library):
    markup = '<img src=x onerror="throw 1"> ' + "long" * 30
    library.import_graph(story(markup, 3, {"a": markup}, [(markup, "wave", "a", None, 0, 2)]))
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(str(client.base_url))
    page.get_by_label("Search all videos").fill("onerror")
    page.keyboard.press("Enter")
    expect(page.get_by_text("By name")).to_be_visible()
    page.locator(".card").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(markup)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert page.evaluate("[document.querySelectorAll('main img').length, document.documentElement.scrollWidth]") == [
        0,
        360,
    ]


def test_a_videos_words_stay_text(page, client, library):
    markup = '<img src=x onerror="throw 1"> giraffe'
    library.import_graph(talk([(markup, [], [markup])], "odd"))
    page.goto(str(client.base_url))
    page.get_by_label("Search all videos").fill("giraffe")
    page.keyboard.press("Enter")
    page.get_by_text(f"said: \u201c{markup}").click()
    page.get_by_role("button", name="What is said first?").click()
    expect(page.get_by_text(f'said: "{markup}"')).to_be_visible()
    assert page.locator("main img").count() == 0
