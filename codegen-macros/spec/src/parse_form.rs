//! Reads machine forms: operand classes, outputs and instructions.

use crate::mistake::SpecPlace;
use crate::model::{Binding, Class, Expression, Form, Name, Statement, Sum};
use crate::processor::Syntax;
use crate::reader::{Reader, accept, error_with_help, keyword};
use crate::table::Bank;
use syn::parse::ParseStream;
use syn::{LitInt, Result, Token, braced, bracketed, parenthesized, token};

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
    let literal: LitInt = input.parse()?;
    // A bit pattern may have its top bit set.
    let value =
        literal.base10_parse::<i64>().or_else(|_| literal.base10_parse::<u64>().map(u64::cast_signed));
    value.map_err(|_| {
        error_with_help(literal.span(), "this number is too large", "a number has at most 64 bits")
    })
}

fn class(input: ParseStream, syntax: &Syntax) -> Result<Class> {
    if input.peek(LitInt) {
        let value = integer(input)?;
        return Ok(Class::Immediate(value, value));
    }
    let mut choices = vec![
        ("reg", Class::Register),
        ("own", Class::Own),
        ("temp", Class::Temporary(Bank::Data)),
        ("float_temp", Class::Temporary(Bank::Float)),
        ("mem", Class::Memory),
        ("address", Class::Address),
    ];
    choices.extend(syntax.classes());
    keyword(input, &choices)
}

impl Reader {
    pub fn form(self, input: ParseStream, place: SpecPlace) -> Result<Form> {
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
        let mut classes = vec![class(input, self.syntax)?];
        while input.parse::<Option<Token![|]>>()?.is_some() {
            classes.push(class(input, self.syntax)?);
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
        let prefix = self.syntax.prefixes.iter().copied().find(|prefix| accept(input, prefix));
        let mnemonic = self.name(input)?;
        let mut operands = Vec::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            if !operands.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error("expected `,` between operands or `;` between instructions"));
            }
            operands.push(self.expression(input)?);
        }
        Ok(Statement { prefix, mnemonic, operands })
    }

    fn expression(self, input: ParseStream) -> Result<Expression> {
        let size =
            self.syntax.memory_sizes.iter().find(|(name, _)| accept(input, name)).map(|&(_, size)| size);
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
            Some(_) => Some(keyword(input, self.syntax.views)?),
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
                sum.constant = sum.constant.saturating_add(integer(&inner)?);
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
