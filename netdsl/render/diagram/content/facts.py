"""The words of a picture of blocks: what each is called, and the table of sizes under them."""

from netdsl.network.graph import split_name
from netdsl.render import notation
from netdsl.render.diagram.content.blocks import Block, BlockLinks, Blocks
from netdsl.render.diagram.content.wording import Wording, kind_title
from netdsl.render.notation import formula, joined, plain
from netdsl.render.scene import Line
from netdsl.style import say, say_as, separated


def by(*sizes: int) -> str:
    return " × ".join(map(str, sizes))


def block_name(block: Block) -> Line:
    names = list(map(notation.name, block.names))
    return joined(names if len(names) <= 3 else [names[0], formula("…"), names[-1]])


def captions(block: Block, wording: Wording) -> list[Line]:
    """The user's caption or else its name, over its kind."""
    own = plain(str(wording.graph.nodes[block.members[0]].get("caption", ""))) or block_name(block)
    kind = kind_title(block.kind) if block.kind else say_as("layer", "input")
    return [own] if wording.bare else [own, formula(kind)]


def bundle_words(bundle: BlockLinks, wording: Wording) -> Line:
    if bundle.timing == "start":
        return () if wording.bare else formula(say("start"))
    return wording.count(bundle.count, "link")


def facts(blocks: Blocks, wording: Wording, sizes: bool) -> dict[str, dict[Block, str]]:
    """The rows that say anything, by their headings."""
    into = {block: [bundle for bundle in blocks.bundles if bundle.target is block] for block in blocks.row}
    rows = {
        say("neurons"): {block: _size(block) for block in into},
        say("window"): {block: _of_windows(bundles, "size", None) for block, bundles in into.items()},
        say("stride"): {block: _of_windows(bundles, "stride", (1, 1)) for block, bundles in into.items()},
        say("padding"): {block: _of_windows(bundles, "pad", (0, 0)) for block, bundles in into.items()},
        say("parameters"): {
            block: wording.count(count, "")[0].text if block.kind else ""
            for block, count in blocks.parameters.items()
        },
    }
    wanted = rows if sizes else (say("stride"), say("padding"))
    return {heading: rows[heading] for heading in wanted if any(rows[heading].values())}


def _size(block: Block) -> str:
    return by(*split_name(block.members[-1])[1]) if block.is_image else str(len(block.members))


def _of_windows(bundles: list[BlockLinks], option: str, usual: tuple[int, int] | None) -> str:
    values = dict.fromkeys(getattr(window, option) for bundle in bundles for window in bundle.windows)
    if list(values) == [usual]:
        return ""
    return separated(
        [str(rows) if usual and rows == columns else by(rows, columns) for rows, columns in values]
    )
