//! Parses the declaration of a C function, variable or type name.

use super::tokens::{Token, is_name_byte};
use crate::interpreter::{DeclaredType, TypeNames};
use crate::ir::Position;
use crate::target::{self, CType, Signature};

/// The least that the C standard lets a compiler accept.
const MOST_PARAMETERS: usize = 127;
const QUALIFIERS: [&str; 7] =
    ["const", "volatile", "restrict", "__restrict", "extern", "register", "_Noreturn"];
const KEYWORDS: [&str; 9] = ["void", "char", "short", "int", "long", "signed", "unsigned", "float", "double"];

pub struct DeclarationMistake {
    pub message: String,
    pub position: Position,
}

type Parsed<T> = Result<T, DeclarationMistake>;

pub struct Declaration {
    pub name: String,
    pub position: Position,
    /// None for a variable.
    pub signature: Option<Signature>,
    pub is_variadic: bool,
}

/// A type, where it starts, and the name that is declared with it.
struct Declarator<'a>(DeclaredType, Position, Option<&'a Token>);

pub struct Parser<'a> {
    pub tokens: &'a [Token],
    pub names: &'a TypeNames,
    /// What to blame once the tokens run out.
    pub end: Position,
}

fn integer(bytes: u8, signed: bool) -> DeclaredType {
    DeclaredType::Scalar(CType::Integer { bytes, signed })
}

/// The names of the C and POSIX headers, as 64-bit Linux defines them.
fn standard_type(name: &str) -> Option<DeclaredType> {
    Some(match name {
        "bool" | "_Bool" => DeclaredType::Scalar(CType::Bool),
        "int8_t" => integer(1, true),
        "uint8_t" => integer(1, false),
        "int16_t" => integer(2, true),
        "uint16_t" => integer(2, false),
        "wchar_t" => integer(4, target::WIDE_CHAR_IS_SIGNED),
        "int32_t" | "pid_t" | "clockid_t" => integer(4, true),
        "uint32_t" | "wint_t" | "uid_t" | "gid_t" | "mode_t" | "socklen_t" | "useconds_t" => {
            integer(4, false)
        }
        "int64_t" | "intptr_t" | "intmax_t" | "ptrdiff_t" | "ssize_t" | "off_t" | "time_t" | "clock_t" => {
            integer(8, true)
        }
        "uint64_t" | "uintptr_t" | "uintmax_t" | "size_t" => integer(8, false),
        _ => return None,
    })
}

fn keyword_type(keywords: &[&str]) -> DeclaredType {
    let signed = !keywords.contains(&"unsigned");
    let mut rest: Vec<_> = keywords.iter().copied().filter(|word| !word.ends_with("signed")).collect();
    let signs = keywords.len() - rest.len();
    rest.sort_unstable();
    match (&rest[..], signs) {
        (["void"], 0) => DeclaredType::Void,
        (["float"], 0) => DeclaredType::Scalar(CType::Float),
        (["double"], 0) => DeclaredType::Scalar(CType::Double),
        (["char"], 0) => integer(1, target::CHAR_IS_SIGNED),
        (["char"], 1) => integer(1, signed),
        (["short"] | ["int", "short"], 0 | 1) => integer(2, signed),
        ([] | ["int"], 0 | 1) => integer(4, signed),
        (["long"] | ["int", "long"] | ["long", "long"] | ["int", "long", "long"], 0 | 1) => {
            integer(8, signed)
        }
        _ => DeclaredType::Opaque(format!("the C type `{}` is not supported", keywords.join(" "))),
    }
}

impl<'a> Parser<'a> {
    fn position(&self) -> Position {
        self.tokens.first().map_or(self.end, |token| token.position)
    }

    fn take_if(&mut self, wanted: impl Fn(&str) -> bool) -> Option<&'a Token> {
        self.tokens.first().filter(|token| wanted(&token.text)).and_then(|_| self.tokens.split_off_first())
    }

    fn take(&mut self, text: &str) -> bool {
        self.take_if(|next| next == text).is_some()
    }

    fn take_name(&mut self) -> Option<&'a Token> {
        self.take_if(|text| text.bytes().all(is_name_byte) && !KEYWORDS.contains(&text))
    }

    fn expected(&self, what: &str) -> DeclarationMistake {
        let found = self.tokens.first().map_or("its end".into(), |token| format!("`{}`", token.text));
        DeclarationMistake {
            message: format!("expected {what} in the C declaration, found {found}"),
            position: self.position(),
        }
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn skip_qualifiers(&mut self) {
        while self.take_if(|text| QUALIFIERS.contains(&text)).is_some() {}
    }

    /// Skips the brackets that open here, if any do, with all that is inside.
    fn skip_group(&mut self, open: &str, close: &str) -> Parsed<bool> {
        let mut depth = i32::from(self.take(open));
        let found = depth > 0;
        while depth > 0 {
            let token = self.take_if(|_| true).ok_or_else(|| self.expected(&format!("`{close}`")))?;
            depth += i32::from(token.text == open) - i32::from(token.text == close);
        }
        Ok(found)
    }

    fn base_type(&mut self) -> Parsed<DeclaredType> {
        let mut keywords = Vec::new();
        while let Some(token) = self.take_if(|text| KEYWORDS.contains(&text) || QUALIFIERS.contains(&text)) {
            keywords.extend(Some(&*token.text).filter(|text| KEYWORDS.contains(text)));
        }
        if !keywords.is_empty() {
            return Ok(keyword_type(&keywords));
        }
        let tag = self.take_if(|text| ["struct", "union", "enum"].contains(&text)).map(|token| &*token.text);
        let name = &self.take_name().ok_or_else(|| self.expected("a type"))?.text;
        Ok(match tag {
            Some("enum") => integer(4, true),
            Some(tag) => DeclaredType::Opaque(format!("`{tag} {name}` can only be used through a pointer")),
            None => (self.names.get(name).cloned().or_else(|| standard_type(name))).unwrap_or_else(|| {
                DeclaredType::Opaque(format!("unknown C type `{name}`; declare it with `typedef:`"))
            }),
        })
    }

    fn skip_stars(&mut self) -> bool {
        let star = |parser: &mut Parser| {
            parser.skip_qualifiers();
            parser.take("*").then_some(())
        };
        std::iter::from_fn(|| star(self)).count() > 0
    }

    fn declared(&mut self) -> Parsed<Declarator<'a>> {
        self.skip_qualifiers();
        let (position, base) = (self.position(), self.base_type()?);
        let mut is_pointer = self.skip_stars();
        let name = if matches!(self.tokens, [open, star, ..] if open.text == "(" && star.text == "*") {
            is_pointer = self.take("(") && self.skip_stars();
            let name = self.take_name();
            self.expect(")")?;
            self.skip_group("(", ")")?;
            name
        } else {
            self.take_name()
        };
        while self.skip_group("[", "]")? {
            is_pointer = true;
        }
        Ok(Declarator(if is_pointer { DeclaredType::Scalar(CType::POINTER) } else { base }, position, name))
    }

    fn named(&mut self) -> Parsed<(DeclaredType, Position, &'a Token)> {
        let Declarator(kind, position, name) = self.declared()?;
        Ok((kind, position, name.ok_or_else(|| self.expected("a name"))?))
    }

    /// Gives the types, and whether `...` stood among them.
    fn parameters(&mut self) -> Parsed<(Vec<CType>, bool)> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        if matches!(self.tokens, [_, close, ..] if close.text == ")") {
            self.take("void");
        }
        let mut first = true;
        while !self.take(")") {
            if !std::mem::take(&mut first) && !self.take(",") {
                return Err(self.expected("`,` or `)`"));
            }
            if !is_variadic && self.take("...") {
                is_variadic = true;
                continue;
            }
            let Declarator(kind, position, _) = self.declared()?;
            let mistake = |message: String| DeclarationMistake { message, position };
            parameters.push(match scalar(kind, position)? {
                None => return Err(mistake("a parameter cannot be `void`".into())),
                _ if parameters.len() == MOST_PARAMETERS => {
                    return Err(mistake(format!(
                        "a C function can have at most {MOST_PARAMETERS} parameters"
                    )));
                }
                Some(CType::Float) if is_variadic => CType::Double,
                Some(kind) => kind,
            });
        }
        Ok((parameters, is_variadic))
    }

    fn finish<T>(&self, result: T) -> Parsed<T> {
        if self.tokens.is_empty() { Ok(result) } else { Err(self.expected("`;`")) }
    }

    pub fn declaration(mut self) -> Parsed<Declaration> {
        let (kind, position, name) = self.named()?;
        let result = scalar(kind, position)?;
        let parameters = self.take("(").then(|| self.parameters()).transpose()?;
        self.finish(Declaration {
            name: name.text.clone(),
            position: name.position,
            is_variadic: parameters.as_ref().is_some_and(|&(_, is_variadic)| is_variadic),
            signature: parameters.map(|(parameters, _)| Signature { parameters, result }),
        })
    }

    pub fn type_name(mut self) -> Parsed<(String, DeclaredType)> {
        let (kind, _, name) = self.named()?;
        self.finish((name.text.clone(), kind))
    }
}

fn scalar(kind: DeclaredType, position: Position) -> Parsed<Option<CType>> {
    match kind {
        DeclaredType::Void => Ok(None),
        DeclaredType::Scalar(kind) => Ok(Some(kind)),
        DeclaredType::Opaque(message) => Err(DeclarationMistake { message, position }),
    }
}
