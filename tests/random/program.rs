//! A program as a tree of text, and how a failing one is made small.

use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Fragment {
    Text(String),
    Group(Vec<Fragment>),
}

impl fmt::Display for Fragment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fragment::Text(text) if text.ends_with('\n') => formatter.write_str(text),
            Fragment::Text(text) => write!(formatter, "{text} "),
            Fragment::Group(pieces) => pieces.iter().try_for_each(|piece| piece.fmt(formatter)),
        }
    }
}

impl Fragment {
    fn children(&self) -> &[Fragment] {
        if let Fragment::Group(pieces) = self { pieces } else { &[] }
    }

    fn at(&mut self, path: &[usize]) -> &mut Fragment {
        match (self, path) {
            (Fragment::Group(pieces), [index, rest @ ..]) => pieces[*index].at(rest),
            (piece, _) => piece,
        }
    }

    /// Cuts away whatever it can while `fails` holds. Most cuts give no valid program; `fails` must know.
    pub fn shrink(&mut self, fails: &mut impl FnMut(&Fragment) -> bool) {
        while self.shrink_below(&mut Vec::new(), fails) {}
    }

    fn shrink_below(&mut self, path: &mut Vec<usize>, fails: &mut impl FnMut(&Fragment) -> bool) -> bool {
        let mut shrunk = false;
        for index in (0..self.at(path).children().len()).rev() {
            while let Some(smaller) = self.cuts(path, index).find(|smaller| fails(smaller)) {
                (*self, shrunk) = (smaller, true);
            }
        }
        for index in (0..self.at(path).children().len()).rev() {
            path.push(index);
            shrunk |= self.shrink_below(path, fails);
            path.pop();
        }
        shrunk
    }

    /// The program with some children of the group at `path`, from `index` on, replaced by less.
    fn cuts(&mut self, path: &[usize], index: usize) -> impl Iterator<Item = Fragment> + use<> {
        let siblings = self.at(path).children().to_vec();
        let rest = siblings.len().saturating_sub(index);
        let mut cuts: Vec<_> =
            (1..=rest).filter(|&count| count <= 3 || count == rest).map(|count| (count, None)).collect();
        if let Some(piece) = siblings.get(index).filter(|piece| piece.to_string().len() > 8) {
            let fillers =
                ["0", "1", "drop", "2drop", "0 0", "1e", "fdrop"].map(|text| Fragment::Text(text.into()));
            let inner = piece.children().iter().filter(|inner| matches!(inner, Fragment::Group(_))).cloned();
            cuts.extend(fillers.into_iter().chain(inner).map(|replacement| (1, Some(replacement))));
        }
        let (whole, path) = (self.clone(), path.to_vec());
        cuts.into_iter().map(move |(count, replacement)| {
            let (mut whole, mut siblings) = (whole.clone(), siblings.clone());
            siblings.splice(index..index + count, replacement);
            *whole.at(&path) = Fragment::Group(siblings);
            whole
        })
    }
}
