from collections import Counter

import pytest

from netdsl.language.reader import parse_study

LAYERS = "input x[10]\nhidden p[6]: mcp, threshold 2\noutput y[4]: step\n"


def links(study):
    return {(source, target): link for source, target, link in study.graph.edges(data=True)}


def test_fan_in_gives_each_target_so_many_sources_and_favours_none():
    graph = parse_study("input x[10]\noutput y[2000]: step\nx -> y: fan_in 3").graph
    assert Counter(degree for _, degree in graph.in_degree) == {0: 10, 3: 2000}
    assert all(abs(graph.out_degree[f"x[{n}]"] - 600) < 100 for n in range(1, 11))  # five deviations


@pytest.mark.parametrize(("density", "count"), [(0.01, 4), (0.25, 10), (1, 40)])
def test_density_keeps_its_share_and_leaves_no_target_without_a_source(density, count):
    graph = parse_study(f"input x[10]\noutput y[4]: step\nx -> y: density {density}").graph
    assert graph.number_of_edges() == count
    assert all(graph.in_degree[f"y[{n}]"] for n in range(1, 5))


def test_another_seed_gives_the_links_that_it_would_in_the_file():
    text = LAYERS + "x -> p, y: fan_in 3\np -| y: density 0.4\n"
    study = parse_study(text)
    before = links(study)
    assert links(study.reseeded(5)) == links(parse_study(text + "seed 5")) != before
    assert links(study.reseeded(5).reseeded(0)) == links(study) == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda graph, link: graph.remove_edge(*link),
        lambda graph, link: graph.add_edge(*link, weight=2.0),
        lambda graph, link: graph.remove_node(link[0]),
    ],
)
def test_edited_links_are_not_drawn_again(edit):
    study = parse_study(LAYERS + "x -> p: fan_in 3\np -> y: fan_in 2")
    edit(study.graph, next(iter(study.graph.in_edges("p[1]"))))
    changed = links(study).keys() ^ links(study.reseeded(1)).keys()
    assert {target[0] for _, target in changed} == {"y"}
