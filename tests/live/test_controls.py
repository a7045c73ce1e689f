"""Each thing on the page, by real clicks, keys and drags."""

import re

import pytest

import netdsl

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright").expect

ENDLESS = """input x[2]
hidden h[3]: tanh
output y: logistic
x -> h -> y
data from moons: count 40
learn backprop: rate 0.1, epochs 100000
"""


def test_stepping_back_and_forth_with_the_arithmetic(visit):
    tab = visit("perceptron-and")
    tab.button("One update").click()
    expect(tab.status).to_contain_text("Epoch 1, update 1")
    expect(tab("#inspector pre")).to_contain_text("Epoch 1, pattern 1")
    tab.button("One epoch").click()
    expect(tab.status.locator("b")).to_have_text("Epoch 1")
    tab.button("Back").click()
    expect(tab.status.locator("b")).to_have_text("Epoch 0")
    tab.play_to_the_end()
    expect(tab("#network")).to_contain_text("≥ 3")
    expect(tab(".accuracy")).to_have_text("100%")
    tab.page.mouse.click(*tab.spot(tab.slider("Timeline")))
    expect(tab.status.locator("b")).to_have_text("Epoch 3")
    tab.button("Restart").click()
    expect(tab("#curves .earlier")).to_be_attached()
    tab.button("Restart from a new seed").click()
    expect(tab.status).to_contain_text("Seed 1")


def test_playing_pausing_and_a_slider_in_mid_run(visit):
    tab = visit(ENDLESS)
    tab.button("Play").click()
    expect(tab.status.locator("b")).not_to_have_text("Epoch 0")
    tab.drag(tab.spot(tab.slider("rate"), 0.55), right=-200)
    expect(tab.field("rate")).to_have_value("0.0001")
    expect(tab.button("Pause")).to_be_visible()
    tab.button("Pause").click()
    expect(tab.button("Play")).to_be_visible()
    tab.enter("momentum", "3")
    expect(tab("#trouble")).to_contain_text("momentum cannot be 3")
    tab("summary").get_by_text("More…").click()
    tab.enter("decay", "0.01")
    expect(tab(".knob.moved")).to_have_count(2)
    tab.button("Reset").click()
    expect(tab.field("rate")).to_have_value("0.1")


def test_a_named_number_has_a_slider(visit):
    tab = visit("circles")
    expect(tab(".response")).to_have_count(7)
    tab.drag(tab.spot(tab.slider("@n")), right=200)
    expect(tab.field("@n")).to_have_value("8")
    expect(tab.button("a[8]")).to_be_attached()
    tab.button("Responses").click()
    expect(tab(".response")).to_have_count(0)


def test_the_legend_explains_no_numbers_that_responses_cover(visit):
    tab = visit("xor")
    expect(tab("#network")).to_contain_text("lower half: threshold")
    tab.button("Responses").click()
    expect(tab(".response")).to_have_count(2)
    expect(tab("#network")).not_to_contain_text("lower half")


def test_dragging_and_typing_weights_moves_the_boundary_and_no_neuron(visit):
    tab = visit("perceptron-and")
    tab.play_to_the_end()
    border, place = tab(".border").get_attribute("d"), tab.button("y").bounding_box()
    tab.drag(tab.spot(tab.label("x1 → y")), up=-120)
    expect(tab.field("weight")).to_have_value("−1")
    expect(tab(".border")).not_to_have_attribute("d", border)
    expect(tab(".accuracy")).to_have_text(re.compile(r"75"))
    tab.enter("weight", "2,5")
    expect(tab("#network")).to_contain_text("2.5")
    tab.button("y").click()
    tab.enter("threshold", "1")
    expect(tab("#network")).to_contain_text("≥ 1")
    expect(tab("#inspector pre")).to_contain_text("net = 2.5·0 + 1·0 − 1 = −1")
    tab.enter("threshold", "one")
    expect(tab("#trouble [role=alert]")).to_be_visible()
    assert tab.button("y").bounding_box() == place


def test_flipping_inputs_and_silencing(visit):
    tab = visit("xor-mcp")
    tab.button("x1").click()
    expect(tab("#network")).to_contain_text("y = 1")
    expect(tab(".pattern")).to_have_text("pattern 3 of 4")
    tab.button("a").click()
    tab.button("Silence").click()
    expect(tab("#network")).to_contain_text("y = 0")
    expect(tab(".silenced")).to_have_count(1)
    tab.button("Silence").click()
    expect(tab("#network")).to_contain_text("y = 1")
    tab.button("Next pattern").click()
    expect(tab("#network")).to_contain_text("y = 0")


def test_sliding_an_input(visit):
    tab = visit("input x\noutput y: linear, threshold 0\nx -> y: 2\ndata {\n 0 -> 0\n 6 -> 12\n}\n")
    tab.drag(tab.spot(tab.button("x")), up=60)
    expect(tab.field("input")).to_have_value("3")
    expect(tab("#network")).to_contain_text("y = 6")
    tab.drag(tab.spot(tab.slider("input")), right=200)
    expect(tab("#network")).to_contain_text("y = 12")


def test_painting_a_letter_gets_it_read(visit):
    tab = visit("letters")
    tab.play_to_the_end()
    tab.button("Clear the inputs").click()
    expect(tab(".pattern")).to_have_text("your own inputs")
    grid = tab(".paint rect")
    corner, box = tab.spot(grid, 0.1, 0.07), grid.bounding_box()
    tab.drag(corner, up=-0.86 * box["height"])
    tab.drag(tab.spot(grid, 0.3, 0.93), right=0.6 * box["width"])
    expect(tab(".pattern")).to_have_text("pattern 3 of 6")  # the L


def test_adding_and_moving_a_point(visit):
    tab = visit("perceptron-and")
    tab.play_to_the_end()
    tab("#legend").get_by_role("button", name="1").click()
    tab.page.mouse.click(*tab.spot(tab(".plane"), 0.1, 0.5))
    expect(tab(".pattern")).to_have_text("pattern 5 of 5")
    expect(tab(".accuracy")).to_have_text(re.compile("80"))
    tab.drag(tab.spot(tab(".plane"), 0.1, 0.5), right=0.85 * tab(".plane").bounding_box()["width"])
    expect(tab(".accuracy")).to_have_text("100%")
    expect(tab(".pattern")).to_have_text("pattern 5 of 5")


def test_the_keyboard_alone(visit):
    tab = visit("perceptron-and")
    keys = tab.page.keyboard
    for key, status in (
        ("u", "update 1"),
        ("ArrowRight", "Epoch 1"),
        ("ArrowLeft", "Epoch 0"),
        ("n", "Seed 1"),
    ):
        keys.press(key)
        expect(tab.status).to_contain_text(status)
    for _ in range(30):
        keys.press("Tab")
        if tab(".handle:focus").count():
            break
    keys.press("ArrowUp")
    expect(tab.field("weight")).to_have_value("0.1")
    keys.press("Escape")
    keys.press(" ")
    expect(tab.status).to_contain_text("Done")


def test_lessons_plots_presenting_and_the_dark(visit):
    tab = visit("xor")
    tab.page.get_by_label("Lesson").select_option("ravine")
    expect(tab("h1")).to_contain_text("A ravine")
    tab.button("Boundary").click()
    expect(tab("#plot").get_by_role("group", name="Boundary")).to_be_visible()
    width, height = tab("#network").bounding_box()["width"], tab("#inspector").bounding_box()["height"]
    tab.button("Present").click()
    expect(tab.text).to_be_hidden()
    tab.button("More room").click()
    expect(tab.button("Less room")).to_be_visible()
    assert (
        tab("#network").bounding_box()["width"] > width
        and tab("#inspector").bounding_box()["height"] > height
    )
    tab.button("Dark").click()
    expect(tab(".app")).to_have_css("background-color", "rgb(21, 25, 30)")


def test_what_is_taken_away_is_what_the_commands_write(visit):
    tab, trained = visit("xor"), netdsl.load("xor").train().model
    tab.play_to_the_end()
    assert tab.download("Trained model .net") == ("xor-trained.net", trained.text().encode())
    assert tab.download("Diagram .svg") == ("xor.svg", trained.picture("svg"))
    assert tab.download("Boundary .png")[1].startswith(b"\x89PNG")


def test_a_damaged_letter_comes_back_turn_by_turn(visit):
    tab = visit("hopfield")
    tab.play_to_the_end()
    progress, energy = tab("#plot .progress"), tab("#plot").get_by_text("energy")
    expect(progress).to_have_text("Settled after 0 ticks")
    whole, resting = tab.state_of_letter(), energy.text_content()
    grid = tab(".paint")
    tab.page.mouse.move(*tab.spot(grid, 0.1, 0.5))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.spot(grid, 0.9, 0.5), steps=5)
    expect(progress).to_have_text("Start")
    expect(energy).not_to_have_text(resting)
    assert tab.state_of_letter() != whole
    tab.page.mouse.up()
    expect(progress).to_have_text("Settled after 1 tick")
    expect(energy).to_have_text(resting)
    assert tab.state_of_letter() == whole
    tab.button("Previous turn").click()
    expect(tab("#inspector pre")).to_contain_text("net =")
    tab.page.mouse.click(*tab.spot(tab.slider("Turn"), 0.01))
    expect(progress).to_have_text("Start")
    tab.button("Watch it settle").click()
    expect(progress).to_have_text("Settled after 1 tick")
    tab.button("Add noise").click()
    expect(tab.button("Pause the settling")).to_be_visible()


def test_play_settles_a_network_that_does_not_learn(visit):
    tab = visit("hopfield-step")
    expect(tab("#plot .progress")).to_have_text("Start")
    tab.page.keyboard.press(" ")
    expect(tab("#plot .progress")).to_have_text("Settled after 1 tick")


def test_a_click_in_a_sequence_chooses_a_tick(visit):
    tab = visit(
        "input x\noutput y: linear, threshold 0\nx -> y: 1\ny ~> y: 0.5\ndata {\n8 -> 0\n0 -> 0\n0 -> 0\n}\n"
    )
    tab.page.mouse.click(*tab.spot(tab(".ticks"), 0.85))
    expect(tab(".pattern")).to_have_text("pattern 3 of 3")
    tab.button("y").click()
    expect(tab("#inspector pre")).to_contain_text("0.5·4")


def test_dragging_a_shared_weight_moves_all_its_links(visit):
    tab = visit("kernel")
    tab.drag(tab.spot(tab.button("px[1,1] → y[1,1]")), up=40)
    expect(tab.field("weight")).to_have_value("2")
    expect(tab("#inspector")).to_contain_text("shared by 4")
    graph = netdsl.parse(tab.download("Trained model .net")[1].decode()).graph
    cells = ("1,1", "1,2", "2,1", "2,2")
    assert [graph.edges[f"px[{cell}]", f"y[{cell}]"]["weight"] for cell in cells] == [2] * 4
    tab.drag(tab.spot(tab(".cells"), 0.75, 0.75), up=-40)
    expect(tab.field("weight")).to_have_value("−2")
    tab.button("Planes").click()
    expect(tab("#plot")).to_contain_text("activity of y")
    tab.page.mouse.click(*tab.spot(tab(".cells"), 0.75, 0.25))
    expect(tab("#inspector pre")).to_contain_text("y[1,2]  net = 2·2 + 0.5·0 + 0·1 − 2·1")
