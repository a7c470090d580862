//! Word lists and the search order. One hash table, keyed by list and name, serves them all.

use super::Word;
use crate::ir::WordId;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListId(pub u32);

impl ListId {
    pub const FORTH: ListId = ListId(0);
    /// The few words that stay findable after ONLY.
    pub const ROOT: ListId = ListId(1);
    /// Built-in words that only other built-in words use.
    pub const INTERNAL: ListId = ListId(2);
    /// The answers to ENVIRONMENT?.
    pub const ENVIRONMENT: ListId = ListId(3);
    /// For a program's block editor.
    pub const EDITOR: ListId = ListId(4);
    pub const BUILT_IN: [ListId; 5] =
        [Self::FORTH, Self::ROOT, Self::INTERNAL, Self::ENVIRONMENT, Self::EDITOR];
}

#[derive(Serialize, Deserialize)]
struct List {
    /// The number by which programs know it.
    wid: i64,
    newest: Option<WordId>,
    case_sensitive: bool,
}

/// A revealed word's place in its list.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Link {
    revealed: bool,
    previous: Option<WordId>,
    hidden: Option<WordId>,
}

#[derive(Serialize, Deserialize)]
pub struct Lists {
    lists: Vec<List>,
    links: Vec<Link>,
    /// The newest word of each name in each list, with its hash, so that growing reads no names.
    #[serde(serialize_with = "save_table", deserialize_with = "restore_table")]
    table: HashTable<(WordId, u32)>,
    /// Searched from the end. It is read from the program's memory whenever that has changed.
    pub order: Vec<ListId>,
}

impl Default for Lists {
    fn default() -> Lists {
        Lists {
            lists: Vec::new(),
            links: Vec::with_capacity(4096),
            table: HashTable::with_capacity(3500),
            order: Vec::new(),
        }
    }
}

/// All of up to eight bytes in one number, without a loop. Equal lengths put bytes in equal places.
#[inline]
fn pack(bytes: &[u8]) -> u64 {
    match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
        (Some(&first), Some(&last), _) => {
            u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
        }
        (_, _, []) => 0,
        _ => u32::from_le_bytes([bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], 0]).into(),
    }
}

#[inline]
fn is_identical(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && if a.len() <= 8 { pack(a) == pack(b) } else { a == b }
}

/// Sets the bit that tells letters' cases apart, in every byte, so both cases hash alike.
#[inline]
pub fn hash_name(name: &[u8]) -> u64 {
    let mix = |hash: u64, chunk: u64| {
        (hash.rotate_left(23) ^ (chunk | 0x2020_2020_2020_2020)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    let (chunks, rest) = name.as_chunks::<8>();
    let whole = chunks.iter().fold(name.len() as u64, |hash, chunk| mix(hash, u64::from_le_bytes(*chunk)));
    mix(whole, pack(rest))
}

#[inline]
fn hash_key(name_hash: u64, list: ListId) -> u32 {
    ((name_hash ^ name_hash >> 32 ^ u64::from(list.0)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
}

/// The table takes its bucket from the low bits and its tag from the high ones.
#[inline]
fn spread(key: u32) -> u64 {
    u64::from(key) * 0x1_0000_0001
}

fn save_table<S: Serializer>(table: &HashTable<(WordId, u32)>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(table)
}

fn restore_table<'a, D: Deserializer<'a>>(deserializer: D) -> Result<HashTable<(WordId, u32)>, D::Error> {
    let entries = Vec::<(WordId, u32)>::deserialize(deserializer)?;
    let mut table = HashTable::with_capacity(entries.len());
    for entry in entries {
        table.insert_unique(spread(entry.1), entry, |entry| spread(entry.1));
    }
    Ok(table)
}

impl Lists {
    pub fn count(&self) -> usize {
        self.lists.len()
    }

    #[inline]
    pub fn wid(&self, list: ListId) -> i64 {
        self.lists[list.0 as usize].wid
    }

    #[inline]
    pub fn has(&self, list: ListId, wid: i64) -> bool {
        self.lists.get(list.0 as usize).is_some_and(|list| list.wid == wid)
    }

    /// None if there is no memory for it.
    pub fn add(&mut self, wid: i64, case_sensitive: bool) -> Option<ListId> {
        self.lists.try_reserve(1).ok()?;
        self.lists.push(List { wid, newest: None, case_sensitive });
        Some(ListId(self.lists.len() as u32 - 1))
    }

    /// Makes room to reveal the word with this index, if there is memory for that.
    #[inline]
    pub(super) fn reserve_word(&mut self, index: usize) -> bool {
        self.links.try_reserve((index + 1).saturating_sub(self.links.len())).is_ok()
            && self.table.try_reserve(1, |entry| spread(entry.1)).is_ok()
    }

    /// Drops all but the first `count` lists, whose words must have been removed.
    pub fn truncate(&mut self, count: usize) {
        self.lists.truncate(count);
    }

    /// The revealed words of a list, newest first, those hidden by a later one of their name too.
    pub fn words(&self, list: ListId) -> impl Iterator<Item = WordId> {
        std::iter::successors(self.lists[list.0 as usize].newest, |&word| self.previous(word))
    }

    pub fn is_revealed(&self, word: WordId) -> bool {
        self.links.get(word.index()).is_some_and(|link| link.revealed)
    }

    /// The word that was revealed in the same list just before.
    pub fn previous(&self, word: WordId) -> Option<WordId> {
        self.links.get(word.index())?.previous
    }

    /// The earlier word of the same name and list that revealing `word` hid.
    pub fn hidden_by(&self, word: WordId) -> Option<WordId> {
        self.links.get(word.index())?.hidden
    }

    #[inline(always)]
    fn is_named(lists: &[List], word: &Word, list: ListId, name: &[u8]) -> bool {
        word.list == list
            && (is_identical(&word.name, name)
                || !lists[list.0 as usize].case_sensitive && word.name.eq_ignore_ascii_case(name))
    }

    #[inline]
    pub(super) fn find(&self, words: &[Word], order: &[ListId], name: &[u8]) -> Option<WordId> {
        let (name_hash, mut searched) = (hash_name(name), None);
        for &list in order.iter().rev() {
            if searched.replace(list) == Some(list) {
                continue;
            }
            let key = hash_key(name_hash, list);
            // `HashTable::find` would call its test through a pointer.
            for &(word, its_key) in self.table.iter_hash(spread(key)) {
                if its_key == key && Self::is_named(&self.lists, &words[word.index()], list, name) {
                    return Some(word);
                }
            }
        }
        None
    }

    pub(super) fn insert(&mut self, words: &[Word], word: WordId) {
        let Word { name, list, .. } = words[word.index()];
        if name.is_empty() || self.is_revealed(word) {
            return;
        }
        while self.links.len() <= word.index() {
            self.links.push(Link::default());
        }
        let key = hash_key(hash_name(&name), list);
        let matches = |entry: &(WordId, u32)| {
            entry.1 == key && Self::is_named(&self.lists, &words[entry.0.index()], list, &name)
        };
        let slot = self.table.entry(spread(key), matches, |entry| spread(entry.1)).or_insert((word, key));
        let hidden = Some(std::mem::replace(&mut slot.into_mut().0, word)).filter(|&earlier| earlier != word);
        self.links[word.index()] =
            Link { revealed: true, previous: self.lists[list.0 as usize].newest.replace(word), hidden };
    }

    /// Words are removed newest first, but one may have been revealed after a later one.
    /// Gives the word whose previous one it was.
    pub(super) fn remove(&mut self, words: &[Word], word: WordId) -> Option<WordId> {
        let link = self.links.get_mut(word.index()).map(std::mem::take).filter(|link| link.revealed)?;
        let Word { name, list, .. } = words[word.index()];
        let (mut pointer, mut next) = (&mut self.lists[list.0 as usize].newest, None);
        while let Some(later) = pointer.filter(|&later| later != word) {
            next = Some(later);
            let later = &mut self.links[later.index()];
            later.hidden = if later.hidden == Some(word) { link.hidden } else { later.hidden };
            pointer = &mut later.previous;
        }
        *pointer = link.previous;
        let key = hash_key(hash_name(&name), list);
        match (self.table.find_entry(spread(key), |entry| entry.0 == word), link.hidden) {
            (Ok(mut entry), Some(hidden)) => entry.get_mut().0 = hidden,
            (Ok(entry), None) => drop(entry.remove()),
            (Err(_), _) => {}
        }
        next
    }
}
