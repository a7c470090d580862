//! Reads machine forms: operand classes, outputs and instructions.

use crate::mistake::Place;
use crate::model::{Binding, Class, Expression, Form, Name, Statement, Sum};
use crate::parse::{Reader, accept, keyword};
use crate::x64;
use syn::parse::ParseStream;
use syn::{LitInt, Result, Token, braced, bracketed, parenthesized, token};

const SIZES: [(&str, u8); 4] = [("BYTE", 1), ("WORD", 2), ("DWORD", 4), ("QWORD", 8)];

/// Reads items up to the end of `input`, with `Separator` between them.
fn separated<T, Separator: syn::parse::Parse>(
    input: ParseStream,
    item: impl Fn(ParseStream) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Separator>()?;
        }
    }
    Ok(items)
}

fn integer(input: ParseStream) -> Result<i64> {
    // Going through i128 lets a spec write a bit pattern with the top bit set.
    Ok(input.parse::<LitInt>()?.base10_parse::<i128>()? as i64)
}

fn class(input: ParseStream) -> Result<Class> {
    if input.peek(LitInt) {
        let value = integer(input)?;
        return Ok(Class::Immediate(value, value));
    }
    let mut choices = vec![
        ("reg", Class::Register),
        ("own", Class::Own),
        ("temp", Class::Temporary),
        ("mem", Class::Memory),
        ("address", Class::Address),
        ("imm8", Class::Immediate(i8::MIN.into(), i8::MAX.into())),
        ("imm32", Class::Immediate(i32::MIN.into(), i32::MAX.into())),
        ("uimm32", Class::Immediate(0, u32::MAX.into())),
        ("imm64", Class::Immediate(i64::MIN, i64::MAX)),
    ];
    choices.extend(
        x64::FIXED_CLASSES.iter().filter_map(|&name| Some((name, Class::Fixed(x64::named(name)?.0)))),
    );
    keyword(input, &choices)
}

impl Reader {
    pub fn form(self, input: ParseStream, place: Place) -> Result<Form> {
        let mut form = Form { place, ..Form::default() };
        if input.peek(token::Paren) {
            let inputs;
            parenthesized!(inputs in input);
            form.inputs = separated::<_, Token![,]>(&inputs, |each| self.form_input(each))?;
        }
        if input.parse::<Option<Token![->]>>()?.is_some() {
            let outputs;
            parenthesized!(outputs in input);
            form.outputs = separated::<_, Token![,]>(&outputs, |each| self.form_output(each))?;
        }
        let code;
        braced!(code in input);
        form.code = separated::<_, Token![;]>(&code, |each| self.statement(each))?;
        Ok(form)
    }

    fn form_input(self, input: ParseStream) -> Result<(Name, Vec<Class>)> {
        let name = self.name(input)?;
        input.parse::<Token![:]>()?;
        let mut classes = vec![class(input)?];
        while input.parse::<Option<Token![|]>>()?.is_some() {
            classes.push(class(input)?);
        }
        Ok((name, classes))
    }

    fn form_output(self, input: ParseStream) -> Result<(Name, Binding)> {
        let name = self.name(input)?;
        if input.parse::<Option<Token![=]>>()?.is_some() {
            return Ok((name, Binding::In(self.name(input)?)));
        }
        input.parse::<Token![:]>()?;
        let is_condition = keyword(input, &[("reg", false), ("cond", true)])?;
        let binding = if is_condition { Binding::Condition(self.name(input)?) } else { Binding::Fresh };
        Ok((name, binding))
    }

    fn statement(self, input: ParseStream) -> Result<Statement> {
        let mnemonic = self.name(input)?;
        let mut operands = Vec::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            if !operands.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error("expected `,` between operands or `;` between instructions"));
            }
            operands.push(self.expression(input)?);
        }
        Ok(Statement { mnemonic, operands })
    }

    fn expression(self, input: ParseStream) -> Result<Expression> {
        let size = SIZES.iter().find(|(name, _)| accept(input, name)).map(|&(_, size)| size);
        if size.is_some() || input.peek(token::Bracket) {
            return Ok(Expression::Memory(size, self.sum(input)?));
        }
        if input.peek(LitInt) {
            return Ok(Expression::Constant(integer(input)?));
        }
        if accept(input, "glue") {
            input.parse::<Token![.]>()?;
            return Ok(Expression::Glue(self.name(input)?));
        }
        let name = self.name(input)?;
        let view = match input.parse::<Option<Token![.]>>()? {
            Some(_) => Some(keyword(input, &[("b", 1), ("w", 2), ("d", 4)])?),
            None => None,
        };
        Ok(Expression::Name(name, view))
    }

    pub fn sum(self, input: ParseStream) -> Result<Sum> {
        let inner;
        bracketed!(inner in input);
        let mut sum = Sum::default();
        while !inner.is_empty() {
            // A minus sign is read as part of the constant that follows it.
            inner.parse::<Option<Token![+]>>()?;
            if inner.peek(LitInt) {
                sum.constant += integer(&inner)?;
                continue;
            }
            let name = self.name(&inner)?;
            let scale = match inner.parse::<Option<Token![*]>>()? {
                Some(_) => inner.parse::<LitInt>()?.base10_parse()?,
                None => 1,
            };
            sum.terms.push((name, scale));
        }
        Ok(sum)
    }
}
