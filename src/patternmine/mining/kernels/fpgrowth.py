"""FP-growth (Han, Pei and Yin, 2000): each prefix has a conditional FP-tree, built from its parent's.

Each root item's tree is built straight from its records, so that threads share no tree.
"""

import numpy as np

from patternmine.mining.kernels.layout import BEGIN, CURSOR, END, POOL_MARK, SUPPORT, Database, Workspace, open_frame
from patternmine.mining.kernels.rows import gather
from patternmine.mining.kernels.walk import walk
from patternmine.runtime.jit import helper, kernel

# A tree node is a row of the pool. SHARE and IMAGE serve while a conditional tree is built: the part of the node's
# count that reaches the chosen item, and the node that it becomes. Row 0 is every tree's root, and also means "none".
SLOT, PARENT, COUNT, NEXT_OF_ITEM, CHILD, SIBLING, SHARE, IMAGE = range(8)
NODE_FIELDS = 8
# The rows of `Workspace.slot_of` past the map itself: each slot's header link, and its node under the root.
_HEADER, _UNDER_ROOT = 1, 2


@helper
def _open_root(db: Database, space: Workspace, root: int) -> int:
    space.item[root], space.support[root] = root, db.counts[root]
    open_frame(space.frames, 0, 0, root + 1, -1, 0)
    space.frames[0, CURSOR] = root
    space.frames[0, POOL_MARK] = 1
    return 1


@helper
def _descend(space: Workspace, parent: int, slot: int, count: int, depth: int) -> int:
    """Add `count` to the child of `parent` for this slot, making it first if it is new."""
    tree, links, stride = space.pool, space.slot_of, len(space.item)
    node = np.uint32(tree[parent, CHILD] if parent else links[_UNDER_ROOT * stride + slot])
    while node and tree[node, SLOT] != slot:
        node = tree[node, SIBLING]
    if node:
        tree[node, COUNT] += count
        return node  # type: ignore[return-value]
    node = np.uint32(space.frames[depth + 1, POOL_MARK])
    space.frames[depth + 1, POOL_MARK] += 1
    tree[node, SLOT], tree[node, PARENT], tree[node, COUNT] = slot, parent, count
    tree[node, CHILD] = tree[node, SHARE] = 0
    tree[node, NEXT_OF_ITEM], links[_HEADER * stride + slot] = links[_HEADER * stride + slot], node
    if parent:
        tree[node, SIBLING], tree[parent, CHILD] = tree[parent, CHILD], node
    else:
        tree[node, SIBLING], links[_UNDER_ROOT * stride + slot] = 0, node
    return node  # type: ignore[return-value]


@helper
def _tally_paths(space: Workspace, begin: int, slot: int) -> int:
    """Count the items on the paths above a slot's nodes; list those nodes in `spare`, children first."""
    tree, above, size = space.pool, space.spare, 0
    for sibling in range(begin, slot):
        space.tally[sibling] = 0
    end = len(above)
    leaf = np.uint32(space.slot_of[_HEADER * len(space.item) + slot])
    while leaf:
        node, fresh = tree[leaf, PARENT], 0
        while node and not tree[node, SHARE]:
            tree[node, SHARE] = 1  # marks the node as listed; taken off again below
            above[np.uint64(fresh)] = node
            node, fresh = tree[node, PARENT], fresh + 1
        size += fresh
        for step in range(fresh):
            above[np.uint64(end - size + step)] = above[np.uint64(step)]
        tree[tree[leaf, PARENT], SHARE] += tree[leaf, COUNT]
        leaf = tree[leaf, NEXT_OF_ITEM]
    for position in range(end - size, end):
        node = above[np.uint64(position)]
        tree[node, SHARE] -= 1
        tree[tree[node, PARENT], SHARE] += tree[node, SHARE]
        space.tally[tree[node, SLOT]] += tree[node, SHARE]
    tree[0, SHARE] = 0
    return size


@helper
def _push_candidates(db: Database, space: Workspace, depth: int, slot: int) -> tuple[int, int]:
    """Push the frequent siblings. Those in every record stay out of the tree; the rest are counted as branching."""
    top, support, stride, branching = space.frames[depth, END], space.frames[depth, SUPPORT], len(space.item), 0
    for sibling in range(space.frames[depth, BEGIN], slot):
        count = space.support[slot] if depth and space.support[sibling] == support else space.tally[sibling]
        space.slot_of[sibling] = 0
        if count >= db.min_count:
            space.item[top], space.support[top] = space.item[sibling] if depth else sibling, count
            space.slot_of[_HEADER * stride + top] = space.slot_of[_UNDER_ROOT * stride + top] = 0
            if count < space.support[slot]:
                space.slot_of[sibling] = top
                branching += 1
            top += 1
    return top, branching


@helper
def _insert_records(db: Database, space: Workspace, size: int) -> bool:
    boundary, node = len(db.counts), np.uint32(0)
    for position in range(size):
        item = space.records[position]
        if item == boundary:
            node = np.uint32(0)
        elif space.slot_of[item]:
            if space.frames[1, POOL_MARK] == len(space.pool):
                return False
            node = _descend(space, node, space.slot_of[item], 1, 0)  # type: ignore[arg-type, assignment]
    return True


@helper
def _grow_conditional_tree(db: Database, space: Workspace, depth: int, slot: int, words: int) -> int:
    tree, listed, gathered = space.pool, 0, 0
    if depth:
        listed = _tally_paths(space, space.frames[depth, BEGIN], slot)
    else:
        gathered = gather(db, space, slot, False)
    top, branching = _push_candidates(db, space, depth, slot)
    needs_tree = branching > 1 and depth + 2 < db.max_length
    space.frames[depth + 1, POOL_MARK] = space.frames[depth, POOL_MARK]
    if space.frames[depth, POOL_MARK] + listed > len(tree):
        return -1
    if not depth and needs_tree and not _insert_records(db, space, gathered):
        return -1
    tree[0, IMAGE] = 0
    for position in range(len(space.spare) - 1, len(space.spare) - 1 - listed, -1):
        node = space.spare[np.uint64(position)]
        image, new_slot = tree[tree[node, PARENT], IMAGE], space.slot_of[tree[node, SLOT]]
        if needs_tree and new_slot:
            image = _descend(space, image, new_slot, tree[node, SHARE], depth)
        tree[node, IMAGE], tree[node, SHARE] = image, 0
    return top


@kernel
def fpgrowth(db: Database, space: Workspace, first: int, last: int, nodes: np.ndarray) -> int:
    return walk(_open_root, _grow_conditional_tree, db, space, first, last, nodes)
