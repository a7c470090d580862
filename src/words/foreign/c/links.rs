//! What ties this system to C: libraries, functions, variables and callbacks.
//!
//! The list is kept so that an image can make the same links again, at the same addresses.

use super::declaration::TypeNames;
use crate::interpreter::{Plain, System};
use crate::runtime::os::Interruptible;
use crate::runtime::{Area, CStdout, Library, Outcome, Throw};
use crate::target::Signature;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Link {
    Library(Vec<u8>),
    /// Each symbol goes with the number of libraries that were loaded when it was declared.
    Function(String, usize, Signature),
    Variable(String, usize),
    Callback(i64, Rc<Signature>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Links {
    /// Each with its address: that of a routine, or of the cell that points to a variable.
    made: Vec<(Link, i64)>,
    pub type_names: TypeNames,
    #[serde(skip)]
    addresses: HashMap<Link, i64>,
    #[serde(skip)]
    pub libraries: Vec<Library>,
}

impl Plain for Links {}

/// Makes a link unless it exists, and gives its address.
pub fn link(forth: &mut System, link: Link) -> Outcome<i64> {
    match forth.state::<Links>().addresses.get(&link) {
        Some(&address) => Ok(address),
        None if matches!(link, Link::Variable(..)) => {
            let cell = forth.machine.memory.take_aligned(Area::System, 8)?;
            make(forth, link, cell)
        }
        None => make(forth, link, 0),
    }
}

/// Makes the links of an image again, since libraries lie elsewhere in each run.
pub fn link_again(forth: &mut System) -> Outcome {
    for (link, address) in std::mem::take(&mut forth.state::<Links>().made) {
        assert_eq!(make(forth, link, address)?, address, "routines have the same lengths in every run");
    }
    Ok(())
}

/// `cell` is where a variable's address goes.
fn make(forth: &mut System, link: Link, cell: i64) -> Outcome<i64> {
    let address = match &link {
        Link::Library(name) => {
            let library = Library::open(name).map_err(|why| {
                let name = String::from_utf8_lossy(name);
                forth.fail(Throw::NO_SUCH_FILE, format!("cannot load the library `{name}`: {why}"))
            })?;
            forth.state::<Links>().libraries.push(library);
            0
        }
        Link::Function(symbol, libraries, signature) => {
            forth
                .console
                .share_buffer(Box::new(Interruptible(CStdout)))
                .map_err(|error| forth.output_failed(error))?;
            let function = find(forth, symbol, *libraries)?;
            forth.machine.add_c_call(signature, function)? as i64
        }
        Link::Variable(symbol, libraries) => {
            let variable = find(forth, symbol, *libraries)?;
            forth.machine.memory.store(cell, variable as i64).map(|()| cell)?
        }
        Link::Callback(..) => {
            let (runner, number) = (forth.builtin("(callback)")?, forth.state::<Links>().made.len());
            forth.machine.add_callback(runner.0, number)? as i64
        }
    };
    let links = forth.state::<Links>();
    links.made.push((link.clone(), address));
    links.addresses.insert(link, address);
    Ok(address)
}

fn find(forth: &mut System, symbol: &str, libraries: usize) -> Outcome<usize> {
    let newest_first = forth.state::<Links>().libraries[..libraries].iter().rev();
    let found = newest_first.chain([&Library::PROGRAM]).find_map(|library| library.find(symbol));
    found
        .ok_or_else(|| forth.fail(Throw::UNDEFINED, format!("no loaded library has the C symbol `{symbol}`")))
}

/// Runs the word behind a callback, with the arguments in C's frame.
pub fn run_callback(forth: &mut System) -> Outcome {
    let [frame, number] = forth.pop_all()?;
    let Some((Link::Callback(xt, signature), _)) = forth.state::<Links>().made.get(number as usize).cloned()
    else {
        return Err(Throw::BAD_ADDRESS);
    };
    let depths = |forth: &System| [forth.task.data().depth(), forth.task.floats().depth()];
    let (word, before) = (forth.word_at(xt)?, depths(forth));
    forth.task.push_c_arguments(frame, &signature)?;
    forth.execute(word)?;
    let (left, wanted) = ([0, 1].map(|stack| depths(forth)[stack] - before[stack]), signature.outputs());
    if left != wanted.map(i64::from) {
        let name = forth.dictionary.get(word).map(|word| word.display_name()).unwrap_or_default();
        let [cells, floats] = left;
        let message = format!(
            "the callback `{name}` left {cells} cells and {floats} floats, but its prototype asks for {} and {}",
            wanted[0], wanted[1]
        );
        return Err(forth.fail(Throw::WRONG_TYPE, message));
    }
    let stacks = [forth.task.data(), forth.task.floats()];
    let result =
        signature.result.map_or(Ok(0), |kind| stacks[kind.stack()].pop().map(|item| kind.to_c(item)))?;
    forth.push(result)
}
