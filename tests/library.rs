//! The interface for Rust programs.

mod common;

use pathforth::{Error, Forth};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

/// The output of code that stores only to its own data.
fn evaluate(forth: &mut Forth, source: &str) -> Result<String, Error> {
    forth.capture_output();
    // SAFETY: the programs in this file store only to their own data, or to unmapped addresses.
    unsafe { forth.evaluate(source) }.map(|()| String::from_utf8(forth.take_output()).unwrap())
}

#[test]
fn cells_floats_and_strings_go_both_ways() -> Result<(), Error> {
    let mut forth = Forth::new()?;
    evaluate(&mut forth, ": work ( addr u n -- addr2 u2 ) ( F: r -- r2 )\n tuck - >r + r> fdup f* ;")?;
    let mut stacks = forth.stacks();
    stacks.push_bytes("pathforth")?;
    stacks.push(4)?;
    stacks.push_float(1.5)?;
    // SAFETY: the word stores nothing, and leaves a part of the string.
    let rest = unsafe { forth.call("WORK").and_then(|()| forth.stacks().pop_bytes()) }?;
    assert_eq!((&rest[..], forth.stacks().pop_float()?, forth.stacks().depth()), (&b"forth"[..], 2.25, 0));
    assert_eq!(forth.pop().unwrap_err().code(), Some(-4));
    Ok(())
}

#[test]
fn errors_are_results_and_the_instance_goes_on() -> Result<(), Error> {
    let mut forth = Forth::new()?;
    evaluate(&mut forth, ": kept 42 ; : nested s\" nested\" evaluate ;")?;
    for (source, code) in
        [("1 2 nosuch", -13), ("0 0 !", -9), (": open 1", -39), ("77 throw", 77), ("nested", -5)]
    {
        assert_eq!(evaluate(&mut forth, source).unwrap_err().code(), Some(code), "{source}");
        assert_eq!(evaluate(&mut forth, "depth . kept .")?, "0 42 ");
    }
    let report = format!("{:#}", evaluate(&mut forth, "\n kpet").unwrap_err());
    assert!(report.contains("<evaluate>:2:2") && report.contains("did you mean `kept`"), "{report}");
    assert_eq!(evaluate(&mut forth, ": stop ['] bye catch 8 . ; 7 stop"), Err(Error::Bye(0)));
    assert_eq!(evaluate(&mut forth, ". quit 9 .")?, "7 ");
    Ok(())
}

#[test]
fn a_backtrace_shows_the_text_that_defined_the_word() -> Result<(), Error> {
    let mut forth = Forth::new()?;
    for source in ["1 drop", "\n\n: crash 0 @ . ;", "2 drop", "3 drop"] {
        evaluate(&mut forth, source)?;
    }
    let report = format!("{:#}", evaluate(&mut forth, "crash").unwrap_err());
    assert!(report.contains("in `crash` at <evaluate>:3:"), "{report}");
    Ok(())
}

#[test]
fn includes_a_file() -> Result<(), Error> {
    let (folder, mut forth) = (common::ScratchFolder::new(), Forth::new()?);
    folder.write("a.fs", "include b.fs 1+").write("b.fs", "41");
    // SAFETY: the files store nothing.
    unsafe { forth.include(folder.path().join("a.fs")) }?;
    assert_eq!(forth.pop()?, 42);
    Ok(())
}

#[test]
fn closures_keep_state_and_throw() -> Result<(), Error> {
    let (mut forth, total) = (Forth::new()?, Rc::new(Cell::new(0)));
    let sum = Rc::clone(&total);
    forth.define("add", move |stacks| stacks.pop().map(|cell| sum.set(sum.get() + cell)))?;
    forth.define("refuse", |stacks| stacks.print("no ").and(Err(Error::throw(9, "refused"))))?;
    assert_eq!(evaluate(&mut forth, ": all 1001 0 do i add loop ; all 1 . ' refuse catch .")?, "1 no 9 ");
    assert_eq!(total.get(), 500_500);
    assert_eq!(evaluate(&mut forth, "refuse").unwrap_err().to_string(), "refused");
    assert_eq!(evaluate(&mut forth, "add").unwrap_err().code(), Some(-4));
    assert_eq!(forth.define("two words", |_| Ok(())).unwrap_err().code(), Some(-32));
    Ok(())
}

#[test]
fn a_panic_passes_catch_and_reaches_the_host() -> Result<(), Error> {
    let mut forth = Forth::new()?;
    forth.define("boom", |_| panic::panic_any(123_i32))?;
    let source = ": inner s\" boom\" evaluate ; : outer ['] inner catch .\" caught\" ; outer";
    let payload = panic::catch_unwind(AssertUnwindSafe(|| evaluate(&mut forth, source))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&123_i32));
    assert_eq!(evaluate(&mut forth, "1 2 + .")?, "3 ");
    Ok(())
}

#[test]
fn instances_run_side_by_side_on_threads() {
    let work = |number: i64| {
        let mut pair = [Forth::new()?, Forth::new()?];
        for (forth, start) in pair.iter_mut().zip([number, -number]) {
            evaluate(forth, &format!("variable n {start} n ! : step 1 n +! 0 @ . ;"))?;
        }
        for turn in 0..200 {
            assert_eq!(evaluate(&mut pair[turn % 2], "step").unwrap_err().code(), Some(-9));
        }
        Ok::<_, Error>(evaluate(&mut pair[0], "n @ .")? + &evaluate(&mut pair[1], "n @ .")?)
    };
    let threads = [1, 2, 3, 4].map(|number| std::thread::spawn(move || work(number).unwrap()));
    assert_eq!(threads.map(|thread| thread.join().unwrap()), ["101 99 ", "102 98 ", "103 97 ", "104 96 "]);
}

#[test]
fn the_library_takes_no_signal_but_faults() -> Result<(), Error> {
    let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP];
    let action_of = |signal| {
        // SAFETY: all zeros is a valid `sigaction`, and the call writes only to it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction
        }
    };
    let actions = || (1..32).filter(|signal| !faults.contains(signal)).map(action_of).collect::<Vec<_>>();
    let before = actions();
    let mut forth = Forth::new()?;
    // SAFETY: the program stores nothing.
    unsafe { forth.evaluate(r#"extern: int abs(int); -1 abs drop  1 ms  s" kill -PIPE $$" system $?"#)? };
    // A Rust program ignores SIGPIPE, but its children must not.
    assert_eq!((forth.pop()?, actions()), (libc::SIGPIPE.into(), before));
    Ok(())
}

#[test]
fn bye_in_a_callback_leaves_c_and_keeps_the_instance() -> Result<(), Error> {
    let mut forth = Forth::new()?;
    let program = "extern: void qsort(void *, size_t, size_t, void *);
        :noname 4 (bye) ; callback: int order(void *, void *);  pad 2 8 order qsort";
    // SAFETY: the program sorts only PAD.
    unsafe {
        assert_eq!(forth.evaluate(program), Err(Error::Bye(4)));
        forth.evaluate(":noname - ; callback: int order(void *, void *);  pad 2 8 order qsort 7")?;
    }
    assert_eq!(forth.pop()?, 7);
    Ok(())
}
