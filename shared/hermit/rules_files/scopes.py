"""How far a title, a lead-in or a parent item reaches."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from hermit.rules_files.blocks import Block, Shape
from hermit.wording.sentences import COLONS, is_sentence
from hermit.wording.vocabulary import word_count

LISTED = (Shape.ITEM, Shape.ROW)
_STANDS_ALONE = re.compile(r"(?:always|never|do|don['’]t|prefer|instead|you|we|the|all)\b", re.I)


class Style(NamedTuple):
    """Labels written alike are siblings; one written differently may be nested in another."""

    bold: bool
    short: bool


class Role(Enum):
    SECTION = auto()  # A bold or bare title: lasts until the next one.
    LEAD_IN = auto()  # Introduces what comes straight after it.
    PARENT = auto()  # An item or a key: holds what is indented under it.


@dataclass(slots=True)
class Scope:
    role: Role
    block: Block
    labels: tuple[str, ...]
    # Text that is no memory while it labels something, but is not to be lost if it labels nothing.
    pending: str
    style: Style | None
    is_ban: bool
    first_child: Block | None = None
    child_style: Style | None = None
    has_list: bool = False
    has_code: bool = False
    used: bool = False


def holds(scope: Scope, block: Block, style: Style | None, introduces: bool, is_section: bool) -> bool:
    depth = block.indent - scope.block.indent
    if depth >= 2:
        return True
    first = scope.first_child
    if first is not None and first.indent - scope.block.indent >= 2 and scope.role is not Role.SECTION:
        return False
    if scope.role is Role.PARENT:
        return depth >= 0 and _parent_holds_unindented(scope, block, introduces)
    if scope.role is Role.SECTION:
        ended_ban = scope.is_ban and scope.has_list and block.shape not in LISTED
        return depth > -2 and not is_section and not ended_ban
    if block.shape in LISTED:
        return depth > -2 or first is None
    if introduces:
        return style != scope.style and (first is None or (style == scope.child_style and not scope.has_list))
    return depth > -2 and _lead_in_holds_paragraph(scope, block)


def _parent_holds_unindented(scope: Scope, block: Block, introduces: bool) -> bool:
    parent = scope.block
    if parent.shape is Shape.KEY:
        return block.shape is Shape.ITEM
    if not scope.pending:
        return False
    if block.shape is Shape.ITEM:
        # Bullets under "1. Testing:", and a flat list under "- Never:".
        if bool(parent.position) != bool(block.position):
            return bool(parent.position)
        if scope.has_code or introduces or not parent.text.rstrip("*").endswith(COLONS):
            return False
        return scope.is_ban if word_count(scope.pending) <= 3 else not is_sentence(block.text)
    is_next = scope.first_child is None or block.follows_directly
    return is_next and not (introduces or scope.has_code or scope.has_list)


def _lead_in_holds_paragraph(scope: Scope, block: Block) -> bool:
    if scope.has_list:
        return False
    if scope.first_child is None or block.follows_directly or block.shape is Shape.KEY:
        return True
    is_own_rule = block.text.startswith("**") or (scope.is_ban and _STANDS_ALONE.match(block.text))
    return scope.style is not None and scope.style.short and not is_own_rule
