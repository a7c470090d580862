//! Builds the trie that finds patterns, as a double array: one look-up leads from a node to its child.
//!
//! The child of a node for some primitive is at the node's `children` plus that primitive's number, if
//! the node there has it as its `parent`. The children of different nodes are fitted between each other.

use pathforth_table::packed::{NO_PARENT, TrieNode};
use std::collections::BTreeMap;
use std::ops::Range;

const FREE: TrieNode = TrieNode { parent: NO_PARENT, children: 0, first_pattern: 0, patterns: 0 };
const TOO_LARGE: &str = "the table holds at most 65,535 sequences";

/// A sequence of primitives, and the numbers of the patterns for it.
pub struct Sequence {
    pub primitives: Vec<u16>,
    pub patterns: Range<usize>,
}

/// Node `n` is the root for primitive `n`. The nodes for the earlier sequences come first.
pub fn build(primitives: usize, sequences: &[Sequence]) -> Result<Vec<TrieNode>, &'static str> {
    let mut followers: BTreeMap<&[u16], Vec<u16>> = BTreeMap::new();
    for sequence in sequences {
        for (length, &next) in sequence.primitives.iter().enumerate().skip(1) {
            let known = followers.entry(&sequence.primitives[..length]).or_default();
            if !known.contains(&next) {
                known.push(next);
            }
        }
    }
    let mut builder = TrieBuilder { nodes: vec![FREE; primitives], first_free: primitives };
    for Sequence { primitives, patterns } in sequences {
        let mut node = usize::from(primitives[0]);
        for (length, &next) in primitives.iter().enumerate().skip(1) {
            if let Some(followers) = followers.remove(&primitives[..length]) {
                builder.place_children(node, &followers)?;
            }
            node = usize::from(builder.nodes[node].children) + usize::from(next);
        }
        builder.nodes[node].first_pattern = patterns.start.try_into().or(Err(TOO_LARGE))?;
        builder.nodes[node].patterns = patterns.len() as u16;
    }
    Ok(builder.nodes)
}

struct TrieBuilder {
    nodes: Vec<TrieNode>,
    first_free: usize,
}

impl TrieBuilder {
    fn is_free(&self, index: usize) -> bool {
        self.nodes.get(index).is_none_or(|node| node.parent == NO_PARENT)
    }

    fn place_children(&mut self, parent: usize, followers: &[u16]) -> Result<(), &'static str> {
        let lowest = followers.iter().copied().min().map_or(0, usize::from);
        let mut start = self.first_free - lowest;
        while !followers.iter().all(|&next| self.is_free(start + usize::from(next))) {
            start += 1;
        }
        for &next in followers {
            let child = start + usize::from(next);
            if child >= usize::from(NO_PARENT) {
                return Err(TOO_LARGE);
            }
            self.nodes.resize(self.nodes.len().max(child + 1), FREE);
            self.nodes[child].parent = parent as u16;
        }
        self.nodes[parent].children = start as u16;
        while !self.is_free(self.first_free) {
            self.first_free += 1;
        }
        Ok(())
    }
}
