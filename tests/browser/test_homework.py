"""Nothing that a student did is lost, in the app and on a site."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from dessandbox.lessons.files import load_lessons
from dessandbox.publishing import course, lesson_bundles, site
from dessandbox.publishing.page import page as saved_page
from tests.browser.driving import choose, open_page, setting, settle, slider, watch
from tests.browser.hosts import hosted
from tests.own_lesson import write_lesson

OF_0_3_0 = Path(__file__).parents[1] / "lessons" / "hand_ins"
DENY_STORAGE = (
    'Object.defineProperty(window, "localStorage", { get() { throw new DOMException("", "SecurityError"); } })'
)
PHONE = {"width": 390, "height": 664, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("courses")


@pytest.fixture(scope="module")
def courses(folder):
    """The same small course under /a/ and /b/."""
    sizes = [("losses", {"preset": "paper", "classifiers": str(n)}) for n in (4, 3, 5)]
    lessons = dict(map(site.find_lesson, ["losses", str(write_lesson(folder))]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "links_of_scene", lambda *_: [])
        patch.setattr(course, "links_without_scene", lambda: [*sizes, ("losses", {"preset": "clones"})])
        patch.setattr(site, "load_lessons", lambda: site.Library(lessons))
        site.publish(folder / "a", n_jobs=1)
    shutil.copytree(folder / "a", folder / "b")
    with hosted(folder) as address:
        yield address.rstrip("/")


@pytest.fixture(params=["app", "site"])
def home(request):
    return request.getfixturevalue("address") if request.param == "app" else f"{request.getfixturevalue('courses')}/a"


@pytest.fixture
def tab(browser):
    """Opens a URL in a further tab of one browser."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: faults.append(error.error))

    def tab(url):
        page = watch(context.new_page())
        page.goto(url)
        return ready(page)

    yield tab
    context.close()
    assert faults == []


def ready(page):
    page.wait_for_selector("main[aria-busy=false], [data-testid=stApp]")
    if page.get_by_test_id("stApp").count():
        settle(page)
    return page


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).click()
    ready(page)


def pick(page, choice):
    page.locator(".st-key-guide").get_by_text(choice, exact=True).click()
    ready(page)


def open_form(page):
    page.get_by_text("Your answers", exact=True).click()
    return ready(page)


def hand_in(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Hand in").click()
    return json.loads(download.value.path().read_bytes())


def load(page, content):
    text = content if isinstance(content, str) else json.dumps(content)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load a hand-in file").click()
    chooser.value.set_files({"name": "work.json", "mimeType": "application/json", "buffer": text.encode()})


def said(page):
    return page.locator(".homework li b")


def test_an_arrow_after_choosing_turns_the_step_and_leaves_the_answer(tab, home):
    page = tab(f"{home}/?lesson=losses")
    first = load_lessons().lessons["losses"].steps[0].choices[0]
    pick(page, first)
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**step=2**")
    ready(page).keyboard.press("ArrowLeft")
    expect(page.get_by_role("radio", name=first, exact=True)).to_be_checked()


def test_a_right_answer_is_final_once_its_solution_was_shown(tab, home):
    page = tab(f"{home}/?lesson=losses")
    right = load_lessons().lessons["losses"].steps[0].correct
    pick(page, right)
    press(page, "Show the answer")
    expect(page.get_by_text(f"You said: {right}")).to_be_visible()
    other = tab(f"{home}/?lesson=losses")
    expect(other.get_by_role("radio", name=right, exact=True)).to_be_disabled()
    open_form(other).get_by_label("Your name").fill("Kim")
    assert hand_in(other)["answers"] == {"1": right, "1:shown": right, "name": "Kim"}


def test_an_older_tab_neither_overwrites_newer_answers_nor_hands_in_without_them(tab, home):
    older = tab(f"{home}/?lesson=losses")
    pick(older, "Yes")
    open_form(older).get_by_label("Your name").fill("Kim")
    assert hand_in(older)["answers"] == {"1": "Yes", "name": "Kim"}
    newer = tab(f"{home}/?lesson=losses")
    pick(newer, "No")
    press(newer, "Next")
    pick(newer, "Worse")
    open_form(newer).get_by_label("Your name").fill("Kim Lee")
    expected = {"1": "No", "2": "Worse", "name": "Kim Lee"}
    assert hand_in(newer)["answers"] == expected
    assert hand_in(older)["answers"] == expected
    press(older, "Next")
    expect(older.get_by_role("radio", name="Worse")).to_be_checked()
    assert hand_in(newer)["answers"] == expected


def test_finish_progress_and_start_again(tab, home):
    page = tab(f"{home}/?lesson=losses&step=5")
    pick(page, "Yes")
    press(page, "Show the answer")
    press(page, "Finish")
    expect(said(page)).to_have_text([*["Skipped"] * 4, "Yes"])
    expect(page.get_by_text("1 of 5 answered. You skipped steps 1, 2, 3 and 4.")).to_be_visible()
    press(page, "Hand in")
    expect(page.get_by_text("Enter your name first")).to_be_visible()
    page.keyboard.type("Zoë ../O'Hara")
    assert hand_in(page)["answers"] == {"5": "Yes", "5:shown": "Yes", "name": "Zoë ../O'Hara"}
    expect(page.get_by_text("Saved losses-Zoë-O-Hara-hand-in.json, with 1 of 5 answers.")).to_be_visible()
    press(page, "Step 1")
    pick(page, "No")

    index = tab(f"{home}/lessons")
    expect(index.get_by_text("2 of 5 answered")).to_be_visible()
    press(index, "Continue")
    expect(index.locator(".step-number")).to_have_text("step 2 of 5")
    for choice, left in [("Cancel", 2), ("Delete", 0)]:
        index.goto(f"{home}/answers?answers_to=losses")
        press(ready(index), "Start again")
        press(index, choice)
        page.goto(f"{home}/lessons")
        expect(page.get_by_text(f"{left} of 5 answered").first).to_be_visible()
    expect(index.locator(".step-number")).to_have_text("step 1 of 5")
    assert hand_in(open_form(index))["answers"] == {"name": "Zoë ../O'Hara"}


def test_start_again_on_a_met_goal_clears_it_although_another_tab_shows_it(tab, home):
    lesson, step = ("lines", 2) if home.endswith("/a") else ("local-experts", 4)
    pages = [tab(f"{home}/?lesson={lesson}&step={step}") for _ in range(2)]
    for page in pages:
        slider(page, "k").press("End")
        expect(page.locator(".step-live")).to_contain_text("✓ Done.")
    press(open_form(ready(page)), "Start again")
    press(page, "Delete")
    expect(page.locator(".step-number")).to_contain_text("step 1 of")
    pages[0].evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    ready(pages[0])
    expect(tab(f"{home}/answers?answers_to={lesson}").locator(".total")).to_contain_text("0 of")


def test_a_file_is_loaded_to_continue_and_replaces_nothing_unasked(tab, home):
    page = tab(f"{home}/?lesson=losses")
    pick(page, "No")
    page.goto(f"{home}/answers?answers_to=losses")
    file = {"format": 1, "lesson": "losses", "answers": {"1": "Yes", "1:shown": "Yes", "3": "<b>", "name": "Kim"}}
    bad = [('{"format": 1, "ans', "damaged"), (file | {"lesson": "voting"}, "another lesson, “voting”")]
    for content, cause in [*bad, (file | {"answers": {"1": 5}}, "damaged"), (file | {"format": 2}, "another version")]:
        load(ready(page), content)
        expect(page.get_by_text("work.json was not loaded.")).to_contain_text(cause)
    for choice, first in [("Keep mine", "No"), ("Use the file's", "Yes")]:
        load(page, file)
        press(page, choice)
        expect(said(page)).to_have_text([first, "Skipped", "<b>", "Skipped", "Skipped"])
    assert hand_in(page)["answers"] == file["answers"]


def test_a_file_of_0_3_0_is_loaded_and_handed_in_whole(tab, home):
    [path] = OF_0_3_0.glob("lines-*" if home.endswith("/a") else "local-experts-*")
    page = tab(f"{home}/lessons")
    load(page, path.read_text("utf-8"))
    press(page, "Your answers")
    assert hand_in(page) == json.loads(path.read_bytes())


def test_courses_are_kept_apart_and_start_from_what_0_3_0_stored(tab, courses):
    stored = (OF_0_3_0 / "browser-storage.txt").read_text("utf-8")
    page = tab(f"{courses}/a/")
    page.evaluate("text => localStorage.setItem('dessandbox-answers', text)", stored)
    page = tab(f"{courses}/a/?lesson=lines")
    expect(page.get_by_label("Less")).to_be_checked()
    assert hand_in(open_form(page)) == json.loads((OF_0_3_0 / "lines-hand-in.json").read_bytes())
    press(page, "Start again")
    press(page, "Delete")
    pick(page, "=More")
    expect(tab(f"{courses}/a/answers?answers_to=lines").locator(".total")).to_contain_text("1 of 3")
    expect(said(tab(f"{courses}/b/answers?answers_to=lines"))).to_contain_text(["Less", "Done.", "They take turns"])
    assert page.evaluate("localStorage.getItem('dessandbox-answers')") == stored


def test_a_new_revision_of_a_moodle_resource_is_the_same_course(tab, courses, folder):
    paths = [f"pluginfile.php/{id}/mod_resource/content/{revision}" for id, revision in [(7, 1), (7, 2), (8, 1)]]
    for path in paths:
        shutil.copytree(folder / "a", folder / path)
    pick(tab(f"{courses}/{paths[0]}/?lesson=losses"), "No")
    assert [tab(f"{courses}/{path}/?lesson=losses").get_by_label("No").is_checked() for path in paths[1:]] == [
        True,
        False,
    ]


def test_a_saved_lesson_keeps_its_answers_and_ends_on_them(tab, tmp_path):
    id, lesson = site.find_lesson("losses")
    (file := tmp_path / "losses.html").write_text(
        saved_page(lesson.title, lesson_bundles.bundle_of_lesson(id, lesson)), "utf-8"
    )
    pick(tab(file.as_uri()), "No")
    page = tab(file.as_uri())
    for label in (*["Next"] * 4, "Finish"):
        press(page, label)
    expect(said(page).first).to_have_text("No")
    press(page, "Step 3")
    expect(page.locator(".step-number")).to_have_text("step 3 of 5")


def test_without_storage_she_is_told_and_can_still_hand_in(visit, courses):
    page = visit()
    page.goto(f"{courses}/a/?lesson=losses")
    expect(ready(page).locator(".storage:visible")).to_have_count(0)
    page.add_init_script(DENY_STORAGE)
    page.reload()
    expect(page.get_by_text("cannot keep answers")).to_be_visible()
    pick(page, "No")
    press(page, "Next")
    pick(page, "Worse")
    page.go_back()
    expect(page.locator(".step-number")).to_have_text("step 1 of 5")
    page.reload()
    open_form(ready(page)).get_by_label("Your name").fill("Kim")
    assert hand_in(page)["answers"] == {"1": "No", "2": "Worse", "name": "Kim"}


def test_in_another_sites_frame_the_lesson_is_offered_in_its_own_tab(visit, home, courses, folder):
    (folder / "course.html").write_text(f'<iframe src="{home}/?lesson=losses&step=2" width=1100 height=700></iframe>')
    page = visit()
    page.goto(f"{courses.replace('127.0.0.1', 'course.test')}/course.html")
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open the lesson in its own tab").click()
    expect(opened.value.locator(".step-number")).to_have_text("step 2 of 5")
    expect(opened.value.locator(".storage:visible")).to_have_count(0)


def test_a_reload_keeps_the_tabs_own_pool(tab, address):
    pools = ["2stump-bag", "3stump-bag"]
    pages = [tab(f"{address}/pool?rows=100&pool=custom&members={members}") for members in pools]
    for page in pages:
        open_page(page, "The loss decides")
    for page, members in zip(pages, pools, strict=True):
        for _ in range(2):
            page.reload()
            settle(page)
        open_page(page, "Data")
        assert setting(page, "members") == members
    fresh = tab(f"{address}/losses")
    open_page(fresh, "Data")
    assert setting(fresh, "members") == ""


def test_an_edited_table_outlasts_a_new_size_and_is_not_called_the_papers(tab, home):
    page, is_site = tab(f"{home}/losses"), home.endswith("/a")
    remark, weight = page.get_by_text("Table 2"), page.get_by_role("spinbutton", name="Row 1's weight")

    def expect_name(name):
        if is_site:
            expect(page.get_by_label("Start from").locator(":checked")).to_have_text(name)
        else:
            expect(page.locator(".st-key-set-preset input")).to_have_value(name if "paper" in name else "")
        expect(remark).to_have_count(int("paper" in name))

    blend = page.get_by_role("slider", name="Blend to independent")
    blend.press("End")
    expect_name("Your own table")
    expect(blend).to_be_focused()
    press(ready(page), "Reset")
    expect_name("The paper's example")
    weight.fill("1e-7")
    weight.press("Enter")
    expect_name("Your own table")
    for n in (5, 3):
        if is_site:
            page.get_by_label("Classifiers").select_option(str(n))
        else:
            choose(ready(page), "set-classifiers", f"{n} classifiers")
        expect(page.get_by_role("button", name="Select c")).to_have_count(n)
        assert float(weight.input_value()) == 1e-7
    press(page, "Reset")
    expect_name("The paper's example")
    expect(weight).to_have_value("3")


def swipe(page, control, right, down):
    control.scroll_into_view_if_needed()
    box, touch = control.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2
    for at in range(9):
        point = {"x": x + right * at / 8, "y": y + down * at / 8}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if at else "touchStart", "touchPoints": [point]})
    page.wait_for_timeout(150)  # at rest, so that the page does not scroll on
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    ready(page)


def test_on_a_phone_a_scroll_changes_no_slider_and_a_drag_or_a_tap_is_kept(visit, home):
    page = visit(**PHONE)
    page.goto(f"{home}/losses")
    before = ready(page).url
    for name, value in [("Blend to independent", "0"), ("Weight of row 1", "3")]:
        control = page.get_by_role("slider", name=name)
        swipe(page, control, 0, -100)
        expect(control).to_have_value(value)
    expect(page.get_by_text("Table 2")).to_have_count(1)
    assert page.url == before
    swipe(page, control, 100, 0)
    page.wait_for_url(lambda url: "table=1101:10," in unquote(url))

    page.goto(f"{home}/?lesson=lines&step=2" if home.endswith("/a") else f"{home}/?rows=200&size=8")
    k = slider(ready(page), "k")
    k.evaluate("input => input.scrollIntoView({ block: 'start' }) ?? scrollBy(0, -80)")
    k.tap(position={"x": k.bounding_box()["width"] - 4, "y": 6})
    page.wait_for_url("**k=100**")


def test_a_revisited_question_shows_its_explanation(tab, home):
    page = tab(f"{home}/?lesson=losses&step=2")
    guide = page.locator(".st-key-guide")
    guide.locator("label:has([type=radio])").first.click()
    press(page, "Show the answer")
    for label, step in (("Next", 3), ("Back", 2)):
        press(page, label)
        expect(page.locator(".step-number")).to_contain_text(f"step {step} of")
    expect(guide).to_contain_text("You said:")


@pytest.mark.parametrize(("lesson", "leads_to"), [("losses&step=5", "The loss decides"), ("lines", "Glossary")])
def test_a_step_can_be_left_though_the_site_lacks_its_screen_outside_the_lesson(tab, courses, lesson, leads_to):
    page = tab(f"{courses}/a/?lesson={lesson}")
    press(page, "Leave")
    expect(page.locator(".st-key-guide")).to_be_hidden()
    expect(page.locator("main")).to_contain_text(leads_to)
