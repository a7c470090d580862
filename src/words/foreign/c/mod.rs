//! C in both directions, from prototypes alone.

mod declaration;
mod links;
mod tokens;

use crate::dictionary::{Effect, Meaning};
use crate::interpreter::builtin::{Builtin, VARIES, WordSet, cells, word};
use crate::interpreter::{CLink, System};
use crate::ir::Op;
use crate::runtime::{Outcome, Throw};
use crate::table::Prim;
use crate::target::Signature;
use declaration::{Declaration, DeclarationMistake, Parser};
use links::link;
pub use links::link_again;

pub static WORDS: WordSet = WordSet {
    name: "C",
    sources: &[],
    prepare: None,
    words: &[
        word(
            "library:",
            "( \"name\" -- )",
            cells(0, 0),
            "Load a shared library for later EXTERN: declarations.",
            |forth| {
                let name = forth.expect_name()?;
                forth.blame(name);
                link(forth, CLink::Library(name.to_vec())).map(drop)
            },
        ),
        word(
            "extern:",
            "( \"declaration\" -- )",
            cells(0, 0),
            "Define a word for a C function or variable.",
            |forth| define_extern(forth, None),
        ),
        word(
            "aliasedextern:",
            "( \"name\" \"declaration\" -- )",
            cells(0, 0),
            "As EXTERN:, under another name.",
            |forth| {
                let name = forth.expect_name()?.to_vec();
                define_extern(forth, Some(name))
            },
        ),
        word(
            "typedef:",
            "( \"declaration\" -- )",
            cells(0, 0),
            "Name a C type for later declarations.",
            |forth| {
                let (name, kind) = parse(forth, |parser| parser.type_name())?;
                forth.foreign.type_names.insert(name, kind);
                Ok(())
            },
        ),
        word(
            "callback:",
            "( xt \"prototype\" -- )",
            cells(1, 0),
            "Define a word that gives a pointer to a C function which runs xt.",
            define_callback,
        ),
        word(
            "(callback)",
            "( i*x frame number -- j*x x )",
            VARIES,
            "Internal: what C calls.",
            links::run_callback,
        ),
        word(
            "(c-call)",
            "( -- )",
            cells(0, 0),
            "Internal: stands for a C function whose header is lost.",
            |_| Err(Throw::BAD_ADDRESS),
        ),
        word(
            "z\"",
            "( \"text\" -- addr )",
            cells(0, 1),
            "The text up to the next quotation mark, as a C string.",
            |forth| {
                let text = [&*forth.parse_string()?, &[0]].concat();
                forth.push_lasting(&text)?;
                forth.pop().map(drop)
            },
        )
        .compiling(&word("", "( C: \"text\" -- )", VARIES, "", |forth| {
            let text = [&*forth.parse_string()?, &[0]].concat();
            let kept = forth.keep_text(&text)?;
            forth.compile_literal(kept.address())
        })),
        word("zcount", "( addr -- addr u )", cells(1, 2), "The address and length of a C string.", |forth| {
            let address = forth.pop()?;
            forth.push_bytes(forth.c_string(address)?)
        }),
        needs_c_compiler("c-library"),
        needs_c_compiler("c-function"),
        needs_c_compiler("add-lib"),
        needs_c_compiler("\\c"),
    ],
};

#[track_caller]
const fn needs_c_compiler(name: &'static str) -> Builtin {
    word(name, "( -- )", cells(0, 0), "Refuse Gforth's C interface, and point to EXTERN:.", |forth| {
        let message = "Gforth's C interface leaves the widths of integers to a C compiler; \
                       give the prototype instead, as in `library: libm.so.6  extern: double cos(double);`";
        Err(forth.fail(Throw::UNSUPPORTED, message))
    })
}

fn parse<T>(forth: &mut System, rule: impl FnOnce(Parser) -> Result<T, DeclarationMistake>) -> Outcome<T> {
    let tokens = tokens::read(forth)?;
    let end = forth.input.source.token;
    let parsed = rule(Parser { tokens: &tokens, names: &forth.foreign.type_names, end });
    parsed.map_err(|DeclarationMistake { message, position }| {
        forth.fail_at(Throw::WRONG_TYPE, message, position)
    })
}

/// Later errors, and the new word, point at the declared name.
fn parse_declaration(forth: &mut System) -> Outcome<Declaration> {
    parse(forth, |parser| parser.declaration())
        .inspect(|declared| forth.input.source.token = declared.position)
}

fn define_extern(forth: &mut System, alias: Option<Vec<u8>>) -> Outcome {
    let Declaration { name: symbol, signature, position, .. } = parse_declaration(forth)?;
    let name = alias.unwrap_or(symbol.clone().into());
    let meaning = match signature {
        Some(signature) => {
            let routine = link(forth, CLink::Function(symbol, signature.clone()))?;
            let call = host_call(forth, &name, &signature, routine)?;
            let before = forth.builtin("(before-c)")?;
            let ops = [forth.dictionary.call(before).0, call, Op::new(Prim::EXIT, 0)];
            Meaning::Colon(ops.map(|op| op.at(position)).to_vec().into())
        }
        // The address differs from run to run, so compiled code must not hold it.
        None => {
            let body = link(forth, CLink::Variable(symbol))?;
            Meaning::Created { body, action: Some(forth.builtin("@")?) }
        }
    };
    forth.compiler.next_name = Some(name);
    forth.define(meaning).map(drop)
}

/// To the optimiser a C function is one more host word with a fixed effect.
fn host_call(forth: &mut System, name: &[u8], signature: &Signature, routine: i64) -> Outcome<Op> {
    let stand_in = forth.builtin("(c-call)")?;
    let Meaning::Host(index, _) = forth.dictionary[stand_in].meaning else {
        unreachable!("it is declared above")
    };
    let effect = Effect { inputs: signature.inputs(), outputs: signature.outputs() };
    forth.compiler.next_name = Some(name.into());
    let word = forth.define_hidden(Meaning::Host(index, Some(effect)))?;
    forth.dictionary[word].calls_c = true;
    forth.machine.memory.store(forth.dictionary.header(word) + 8, routine)?;
    Ok(forth.dictionary.call(word).0)
}

fn define_callback(forth: &mut System) -> Outcome {
    let word = forth.pop_xt()?;
    let Declaration { name, signature: Some(signature), is_variadic: false, .. } = parse_declaration(forth)?
    else {
        return Err(
            forth.fail(Throw::WRONG_TYPE, "a callback needs the prototype of a function without `...`")
        );
    };
    let xt = forth.xt(word);
    let pointer = link(forth, CLink::Callback(xt, signature))?;
    forth.compiler.next_name = Some(name.into());
    forth.define(Meaning::Constant(pointer)).map(drop)
}
