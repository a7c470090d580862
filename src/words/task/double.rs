//! Double-cell numbers, and more ways to read and print integers.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, user_variable, word, writing_leaf};
use crate::interpreter::number::{self, Number};
use crate::runtime::{Task, User, result_or_code};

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
        word("2literal", "( x1 x2 -- )", cells(2, 0), "Compile code that pushes a pair.", |forth| {
            let value = forth.pop_double()?;
            forth.compile_number(Number::Double(value, 0))
        })
        .compile_only(),
        writing_leaf(
            "(read-integer)",
            "( addr u -- n )",
            2,
            "Internal: 1 if it is an integer, or 0, or an error. The results are its value.",
            read_integer,
        ),
    ],
};

extern "C" fn read_integer(task: &mut Task, address: i64, length: i64, _: i64) -> i64 {
    result_or_code(task.memory.bytes(address, length).map(|text| {
        let base = task.user(User::Base);
        let whole = number::wide_integer(&text, base);
        let (value, places) = whole.unwrap_or_else(|| (number::leading_digits(&text, base), None));
        task.set_user(User::Places, places.map_or(-1, |places| places as i64));
        task.set_results([value as i64, (value >> 64) as i64]);
        whole.is_some().into()
    }))
}
