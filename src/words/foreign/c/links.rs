//! Makes the links to C: libraries, functions, variables and callbacks.

use crate::interpreter::{CLink, System};
use crate::runtime::{Area, CStdout, Library, Outcome, Throw, damaged};

/// Makes a link unless it exists, and gives its address.
pub fn link(forth: &mut System, link: CLink) -> Outcome<i64> {
    let in_c = look_up(forth, &link)?;
    match forth.foreign.made.get(&(link.clone(), in_c)) {
        Some(&address) => Ok(address),
        None if matches!(link, CLink::Variable(..)) => {
            let cell = forth.machine.memory.take_aligned(Area::System, 8)?;
            make(forth, link, in_c, cell)
        }
        None => make(forth, link, in_c, 0),
    }
}

/// Makes the links of an image again, since libraries lie elsewhere in each run.
pub fn link_again(forth: &mut System) -> Outcome {
    for (link, address) in std::mem::take(&mut forth.foreign.links) {
        let in_c = look_up(forth, &link)?;
        // Routines have the same lengths in every run.
        if make(forth, link, in_c, address)? != address {
            return Err(forth.fail(Throw::BAD_ADDRESS, damaged().to_string()));
        }
    }
    Ok(())
}

/// The address of a function or variable; zero for other links.
fn look_up(forth: &mut System, link: &CLink) -> Outcome<usize> {
    let (CLink::Function(symbol, _) | CLink::Variable(symbol)) = link else { return Ok(0) };
    Library::find_among(&forth.foreign.libraries, symbol)
        .ok_or_else(|| forth.fail(Throw::UNDEFINED, format!("no loaded library has the C symbol `{symbol}`")))
}

/// `cell` is where a variable's address goes.
fn make(forth: &mut System, link: CLink, in_c: usize, cell: i64) -> Outcome<i64> {
    let address = match &link {
        CLink::Library(name) => return load(forth, name).map(|()| 0),
        CLink::Function(_, signature) => {
            if !forth.output_is_diverted() {
                forth.divert_output(Box::new(CStdout))?;
            }
            forth.machine.add_c_call::<System>(signature, in_c)? as i64
        }
        CLink::Variable(_) => forth.machine.memory.store(cell, in_c as i64).map(|()| cell)?,
        CLink::Callback(..) => {
            let (runner, number) = (forth.builtin("(callback)")?, forth.foreign.links.len());
            forth.machine.add_callback::<System>(runner.0, number)? as i64
        }
    };
    forth.foreign.links.push((link.clone(), address));
    forth.foreign.made.insert((link, in_c), address);
    Ok(address)
}

/// A library that is loaded again becomes the newest.
fn load(forth: &mut System, name: &[u8]) -> Outcome {
    // Its initialisers may print, fork or exit.
    forth.flush_files()?;
    let library = Library::open(name).map_err(|why| {
        let name = String::from_utf8_lossy(name);
        forth.fail(Throw::NO_SUCH_FILE, format!("cannot load the library `{name}`: {why}"))
    })?;
    let foreign = &mut forth.foreign;
    foreign.libraries.retain(|&other| other != library);
    foreign.libraries.push(library);
    foreign.links.push((CLink::Library(name.into()), 0));
    Ok(())
}

/// Runs the word behind a callback, with the arguments in C's frame.
pub fn run_callback(forth: &mut System) -> Outcome {
    let [frame, number] = forth.pop_all()?;
    let Some((CLink::Callback(xt, signature), _)) = forth.foreign.links.get(number as usize) else {
        return Err(Throw::BAD_ADDRESS);
    };
    let (xt, result) = (*xt, signature.result);
    let before = [forth.data().depth(), forth.floats().depth()];
    forth.task.push_c_arguments(frame, signature)?;
    let word = forth.word_at(xt)?;
    forth.execute(word)?;
    forth.hand_on_output()?;
    let left = [forth.data().depth() - before[0], forth.floats().depth() - before[1]];
    let mut wanted = [0, 0];
    if let Some(kind) = result {
        wanted[kind.stack()] = 1;
    }
    if left != wanted {
        let name = forth.dictionary.get(word).map(|word| word.display_name()).unwrap_or_default();
        let [cells, floats] = left;
        let message = format!(
            "the callback `{name}` left {cells} cells and {floats} floats, but its prototype asks for {} and {}",
            wanted[0], wanted[1]
        );
        return Err(forth.fail(Throw::WRONG_TYPE, message));
    }
    let Some(kind) = result else { return forth.push(0) };
    let item = [forth.data(), forth.floats()][kind.stack()].pop()?;
    forth.push(kind.to_c(item))
}
