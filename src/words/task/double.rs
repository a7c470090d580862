//! Double-cell numbers, and more ways to read and print integers.

use super::output::{print_magnitude, print_number};
use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, user_variable, word};
use crate::interpreter::number::{self, Number};
use crate::runtime::User;

pub static WORDS: WordSet = WordSet {
    name: "Doubles and number conversion",
    sources: &[forth::DOUBLE],
    prepare: None,
    words: &[
        user_variable(
            "dpl",
            User::Places,
            "The variable that holds how many digits followed the point of the last number, or -1.",
        ),
        word("d.", "( d -- )", cells(2, 0), "Print a double and a space.", |forth| {
            let value = forth.pop_double()?;
            print_number(forth, value, None)
        }),
        word("ud.", "( ud -- )", cells(2, 0), "Print an unsigned double and a space.", |forth| {
            let value = forth.pop_double()?;
            print_magnitude(forth, value as u128, false, None)
        }),
        word("d.r", "( d width -- )", cells(3, 0), "Print a double at the right of a field.", |forth| {
            let (width, value) = (forth.pop()?, forth.pop_double()?);
            print_number(forth, value, Some(width))
        }),
        word(
            "ud.r",
            "( ud width -- )",
            cells(3, 0),
            "Print an unsigned double at the right of a field.",
            |forth| {
                let (width, value) = (forth.pop()?, forth.pop_double()?);
                print_magnitude(forth, value as u128, false, Some(width))
            },
        ),
        word(
            "s>number?",
            "( addr u -- d flag )",
            cells(2, 3),
            "Read an integer as the interpreter does, and set DPL.",
            |forth| {
                let (text, base) = (forth.pop_bytes()?, forth.user(User::Base));
                let (value, places) = match number::wide_integer(&text, base) {
                    Some((value, places)) => (value, Some(places.map_or(-1, |places| places as i64))),
                    None => (number::leading_digits(&text, base), None),
                };
                forth.set_user(User::Places, places.unwrap_or(-1));
                forth.push_double(value)?;
                forth.push_flag(places.is_some())
            },
        ),
        word("2literal", "( x1 x2 -- )", cells(2, 0), "Compile code that pushes a pair.", |forth| {
            let value = forth.pop_double()?;
            forth.compile_number(Number::Double(value, 0))
        })
        .compile_only(),
    ],
};
