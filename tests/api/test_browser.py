"""The web page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.data import EXAMPLE, SLOW
from tests.support.fixtures import need

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    need("chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        yield page
        assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in urls)


def run(page, **parameters):
    page.get_by_label("Table").first.set_input_files(EXAMPLE)
    if parameters:
        page.get_by_text("More parameters").click()
    for name, value in parameters.items():
        page.locator(f"[name={name}]").fill(str(value))
    page.get_by_role("button", name="Run").click()


def test_sign_in_upload_watch_and_open_the_report(page, deploy):
    deployment = deploy()
    key = deployment.run("keys", "create").stdout.strip()
    deployment.start_api("serve")
    page.goto(deployment.url)
    for typed in ("wrong", key):
        page.get_by_label("API key").fill(typed)
        page.get_by_role("button", name="Sign in").click()

    run(page)
    page.get_by_role("link", name="Open the report").click(timeout=60_000)

    expect(page.get_by_role("heading", level=1)).to_contain_text("'momentum', 'spread'")
    page.wait_for_function(
        "() => document.images.length && [...document.images].every(i => i.naturalWidth)"
    )
    cookie = {"Cookie": f"mifs_key={key}"}
    assert deployment.submit(headers=cookie | {"Origin": "http://127.0.0.1:1"}).status_code == 403
    page.goto(deployment.url)
    expect(page.get_by_role("link", name="Report")).to_have_count(1)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_choose_a_model_and_download_its_table(page, embedded):
    page.goto(embedded.url)
    page.get_by_role("link", name="clusters", exact=True).click()
    run(page, criticalThreshold=1)

    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("link", name="residuals.csv").click(timeout=60_000)

    assert download.value.path().read_text().count("\n") == 1001


def test_progress_and_cancel(page, embedded):
    page.goto(embedded.url)

    run(page, **SLOW)

    expect(page.get_by_text("Testing step")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The job is cancelled")


def test_an_error_is_shown_as_text_and_keeps_the_form(page, embedded):
    page.goto(embedded.url)

    run(page, exclude='"><img src=x>')

    expect(page.get_by_role("alert")).to_contain_text("""exclude names '"><img src=x>'""")
    expect(page.locator("[name=exclude]")).to_have_value('"><img src=x>')


def test_the_api_docs_work_offline(page, embedded):
    page.goto(f"{embedded.url}/docs")

    expect(page.get_by_text("Cancel a job")).to_be_visible()
