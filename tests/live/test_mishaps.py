"""What goes wrong in a lecture is said on the page, and never costs any text."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright").expect

MODEL = "input x1, x2\noutput y: linear\nx1, x2 -> y\ndata from and\nlearn backprop: rate 0.1\n"


def test_a_mistake_in_mid_typing_is_marked_and_the_network_stays(visit):
    tab = visit(MODEL)
    tab.type_at_end("hidden h: tamh")
    expect(tab("#colours mark")).to_have_text("tamh")
    expect(tab("#remarks")).to_contain_text("Line 6")
    expect(tab.button("y")).to_be_attached()
    for _ in "mh":
        tab.page.keyboard.press("Backspace")
    tab.page.keyboard.type("nh\nx1 -> h -> y")
    expect(tab.button("h")).to_be_attached()
    expect(tab("#remarks")).to_be_empty()
    expect(tab.text).to_have_value(MODEL + "hidden h: tanh\nx1 -> h -> y")
    assert tab("#colours > div").all_text_contents() == tab.text.input_value().split("\n")


def test_saving_is_explicit_and_a_reload_loses_nothing(visit, tmp_path):
    tab = visit(MODEL)
    tab.button("One epoch").click()
    tab.type_at_end("# a thought")
    expect(tab("#colours .c1")).to_have_text("# a thought")
    tab.page.reload()
    expect(tab.text).to_have_value(MODEL + "# a thought")
    expect(tab.status).to_contain_text("Epoch 1")
    assert (tmp_path / "mine.net").read_text() == MODEL
    tab.text.press("Control+s")
    expect(tab.button("Save")).to_be_disabled()
    assert (tmp_path / "mine.net").read_text() == MODEL + "# a thought"


def test_a_lesson_keeps_its_edits_and_is_saved_only_under_a_new_name(visit, tmp_path):
    (tmp_path / "taken.net").write_text("precious")
    tab = visit("xor")
    tab.type_at_end("# mine")
    for lesson, ending in (("gates", "NOT"), ("xor", "# mine")):
        tab.page.get_by_label("Lesson").select_option(lesson)
        expect(tab("#colours")).to_contain_text(ending)
    tab("summary").get_by_text("Save as…").click()
    tab.enter("File name", "taken")
    expect(tab("#trouble")).to_contain_text("exists already")
    tab("summary").get_by_text("Save as…").click()
    tab.enter("File name", "new")
    expect(tab(".file")).to_have_text("new.net")
    assert (tmp_path / "new.net").read_text().endswith("# mine") and (
        tmp_path / "taken.net"
    ).read_text() == "precious"


def test_a_file_changed_outside(visit, tmp_path):
    tab, file = visit(MODEL), tmp_path / "mine.net"
    file.write_text(MODEL + "# first\n")
    expect(tab.text).to_have_value(MODEL + "# first\n")
    tab.type_at_end("# mine")
    expect(tab("#colours")).to_contain_text("# mine")
    expect(tab(".edited")).to_be_visible()
    file.write_text(MODEL + "# second\n")
    tab.button("Save").click()
    expect(tab("#remarks")).to_contain_text("The file has changed")
    assert file.read_text() == MODEL + "# second\n"
    tab.button("Load the file").click()
    expect(tab.text).to_have_value(MODEL + "# second\n")
    tab.button("Bring them back").click()
    expect(tab.text).to_have_value(MODEL + "# first\n# mine")
    file.write_text(MODEL + "# the third\n")
    tab.button("Save mine over it").click()
    expect(tab("#remarks")).to_be_empty()
    assert file.read_text() == MODEL + "# first\n# mine"


def test_missing_files(visit, tmp_path):
    tab = visit(MODEL.replace("from and", 'from "gone.csv"'))
    expect(tab("#remarks")).to_contain_text("gone.csv")
    (tmp_path / "gone.csv").write_text("0,1,1\n1,0,0\n")
    expect(tab.button("y")).to_be_attached()
    (tmp_path / "mine.net").unlink()
    expect(tab("#remarks")).to_contain_text("cannot read")
    tab.button("Save").click()
    expect(tab("#remarks")).to_be_empty()
    assert "gone.csv" in (tmp_path / "mine.net").read_text()


def test_divergence_is_said_and_a_lower_rate_cures_it(visit):
    tab = visit(MODEL)
    tab.enter("rate", "20")
    tab.button("Play").click()
    expect(tab("#trouble")).to_contain_text("diverged")
    tab.enter("rate", "0.05")
    tab.play_to_the_end()
    expect(tab("#trouble")).to_be_empty()


def test_a_second_tab_takes_over_and_the_first_can_take_back(visit):
    first = visit(MODEL)
    first.type_at_end("# one")
    expect(first("#colours .c1")).to_have_text("# one")
    second = visit(first.server)
    expect(first("#displaced")).to_be_visible()
    expect(first.text).not_to_be_editable()
    second.type_at_end(" two")
    expect(second("#colours .c1")).to_have_text("# one two")
    first.page.bring_to_front()
    first.button("Use it here").click()
    expect(first.text).to_have_value(MODEL + "# one two")
    expect(second("#displaced")).to_be_visible()


def test_a_stopped_server_leaves_the_text_to_be_edited_and_taken(visit):
    tab = visit(MODEL)
    tab.server.stop()
    expect(tab("#lost")).to_be_visible()
    tab.type_at_end("# still here")
    expect(tab("#colours")).to_contain_text("# still here")
    with tab.page.expect_download() as download:
        tab.button("Download the text").click()
    assert download.value.path().read_text() == MODEL + "# still here"


def test_markup_in_labels_stays_text(visit):
    label = "</script><b/id=made>&amp;"
    tab = visit(
        f'# {label}\ninput x1: label "{label}"\ninput x2\noutput y: step, classes "{label}" "<i id=made>"\n'
        f'x1, x2 -> y: 0\ndata {{\n 0 0 -> "{label}"\n 1 1 -> "<i id=made>"\n}}\nlearn perceptron\n'
    )
    tab.button("x1").click()
    for part in ("h1", "#network", "#plot", "#legend", "#colours", "#inspector"):
        expect(tab(part)).to_contain_text(re.compile(r"</script><b/\s*id=made>&amp;"))  # it may be wrapped
    tab.type_at_end(f'learn "{label}"')
    expect(tab("#remarks")).to_contain_text("Line 11")
    expect(tab("#made")).to_have_count(0)
