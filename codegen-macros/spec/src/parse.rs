//! Reads the entries of spec files.

use crate::SpecFile;
use crate::means::MeansBlock;
use crate::mistake::{Mistake, SpecPlace, unless};
use crate::model::{AddressMode, FUSION_ROLES, Name, RuleSpec, Spec, SpecEntry};
use crate::processor::{Processor, Syntax};
use crate::reader::{Reader, accept, error_with_help, keyword, unexpected};
use crate::table::{Access, Argument, Boundary, Callee, OpFlow, Pointer, Role, Storage, Traits};
use crate::target::PROCESSORS;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitInt, LitStr, Result, Token, braced, parenthesized};

const CALLEES: [(&str, Callee); 6] = [
    ("word", Callee::Word),
    ("direct", Callee::Direct),
    ("xt", Callee::Xt),
    ("host", Callee::Host),
    ("leaf", Callee::Leaf),
    ("reading_leaf", Callee::ReadingLeaf),
];
const STORAGES: [(&str, Storage); 3] =
    [("home", Storage::Home), ("slot", Storage::Slot), ("local", Storage::Local)];
const POINTERS: [(&str, Pointer); 4] = [
    ("data", Pointer::Data),
    ("float", Pointer::Float),
    ("return", Pointer::Return),
    ("locals", Pointer::Locals),
];

pub fn parse(files: &[SpecFile], processor: &dyn Processor) -> std::result::Result<Spec, Vec<Mistake>> {
    let mut spec = Spec::default();
    let mut mistakes = Vec::new();
    for (file, source) in files.iter().enumerate() {
        let items = |input: ParseStream| Reader { file, syntax: processor.syntax() }.items(input, &mut spec);
        let tokens = source.text.parse::<proc_macro2::TokenStream>().map_err(|error| {
            let help = "brackets and quotes must pair up, and a comment starts with `//`";
            error_with_help(error.span(), "this cannot be read", help)
        });
        if let Err(error) = tokens.and_then(|tokens| items.parse2(tokens)) {
            let text = error.to_string();
            let (message, help) =
                text.split_once('\n').unwrap_or((&text, "docs/primitives.md describes the syntax"));
            mistakes.push(SpecPlace::of(file, error.span()).mistake(message, help));
        }
    }
    unless(mistakes, spec)
}

/// The keyword of each processor.
fn processors() -> Vec<(&'static str, &'static Syntax)> {
    PROCESSORS.iter().map(|processor| (processor.syntax().keyword, processor.syntax())).collect()
}

fn doc_comment(input: ParseStream) -> Result<String> {
    let mut lines = Vec::new();
    while input.peek(Token![#]) {
        input.parse::<Token![#]>()?;
        let attribute;
        syn::bracketed!(attribute in input);
        keyword(&attribute, &[("doc", ())])?;
        attribute.parse::<Token![=]>()?;
        lines.push(attribute.parse::<LitStr>()?.value().trim().to_owned());
    }
    Ok(lines.join(" "))
}

impl Reader {
    fn string(self, input: ParseStream) -> Result<Name> {
        let literal: LitStr = input.parse().map_err(|error| {
            error_with_help(error.span(), "expected Forth words", "put them in double quotes, as in \"2dup\"")
        })?;
        Ok(Name { text: literal.value(), place: self.place(literal.span()) })
    }

    fn items(self, input: ParseStream, spec: &mut Spec) -> Result<()> {
        // Weights and address modes after `processor` are for that one alone.
        let (mut is_for_this_processor, mut ignored) = (true, Spec::default());
        while !input.is_empty() {
            let doc = doc_comment(input)?;
            let internal = accept(input, "internal");
            let kinds = [
                "primitive",
                "phrase",
                "superinstruction",
                "rule",
                "late",
                "bits",
                "address",
                "weight",
                "processor",
            ];
            let machine = if is_for_this_processor { &mut *spec } else { &mut ignored };
            match keyword(input, &kinds.map(|kind| (kind, kind)))? {
                "rule" => spec.rules.push(self.rule(input)?),
                "late" => {
                    keyword(input, &[("rule", ())])?;
                    spec.rules.push(RuleSpec { late: true, ..self.rule(input)? });
                }
                "bits" => spec.bounds.push(self.rule(input)?),
                "address" => machine.addresses.push(self.address_mode(input)?),
                "weight" => self.weights(input, machine)?,
                "processor" => {
                    is_for_this_processor = keyword(input, &processors())?.keyword == self.syntax.keyword;
                    input.parse::<Token![;]>()?;
                }
                kind => {
                    let mut entry = self.heading(input, doc)?;
                    entry.traits.internal = internal;
                    if kind == "phrase" {
                        input.parse::<Token![=]>()?;
                        entry.phrase = Some(self.string(input)?);
                        input.parse::<Token![;]>()?;
                    } else {
                        self.body(input, &mut entry)?;
                    }
                    match kind {
                        "superinstruction" => spec.superinstructions.push(entry),
                        _ => spec.words.push(entry),
                    }
                }
            }
        }
        Ok(())
    }

    fn heading(self, input: ParseStream, doc: String) -> Result<SpecEntry> {
        let mut name = self.string(input)?;
        name.text.make_ascii_lowercase();
        let constant = if accept(input, "as") { Some(self.name(input)?.text) } else { None };
        let mut entry = SpecEntry {
            name,
            constant,
            doc,
            inputs: Default::default(),
            outputs: Default::default(),
            argument_name: None,
            traits: Traits::default(),
            fuses_as: None,
            meaning: None,
            phrase: None,
            forms: Vec::new(),
        };
        for (stack, prefix) in ["", "float", "return"].into_iter().enumerate() {
            if accept(input, prefix) || (prefix.is_empty() && input.peek(syn::token::Paren)) {
                (entry.inputs[stack], entry.outputs[stack]) = self.effect(input)?;
            }
        }
        Ok(entry)
    }

    fn effect(self, input: ParseStream) -> Result<(Vec<Name>, Vec<Name>)> {
        let effect;
        parenthesized!(effect in input);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        while effect.peek(Ident) {
            before.push(self.name(&effect)?);
        }
        if !(effect.peek(Token![-]) && effect.peek2(Token![-])) {
            let help = "write the effect as in `(a b -- sum)`, with names of letters, digits and `_`";
            return Err(error_with_help(effect.span(), "expected an item's name or `--`", help));
        }
        effect.parse::<Token![-]>()?;
        effect.parse::<Token![-]>()?;
        while !effect.is_empty() {
            after.push(self.name(&effect)?);
        }
        Ok((before, after))
    }

    fn body(self, input: ParseStream, entry: &mut SpecEntry) -> Result<()> {
        let body;
        braced!(body in input);
        while !body.is_empty() {
            let span = body.span();
            if let Some((_, syntax)) = processors().into_iter().find(|(keyword, _)| accept(&body, keyword)) {
                let form = Reader { syntax, ..self }.form(&body, self.place(span))?;
                if syntax.keyword == self.syntax.keyword {
                    entry.forms.push(form);
                }
            } else if accept(&body, "fuses_as") {
                let name = self.name(&body.fork())?;
                entry.fuses_as = Some((keyword(&body, &FUSION_ROLES)?, name));
                body.parse::<Token![;]>()?;
            } else if accept(&body, "means") {
                let code;
                braced!(code in body);
                entry.meaning = Some(MeansBlock::read(code.parse()?, self.file));
            } else {
                self.property(&body, entry)?;
                body.parse::<Token![;]>()?;
            }
        }
        Ok(())
    }

    fn property(self, input: ParseStream, entry: &mut SpecEntry) -> Result<()> {
        let bytes = || input.parse::<LitInt>()?.base10_parse::<u8>();
        let traits = &mut entry.traits;
        let word = Ident::parse_any(input)?;
        match word.to_string().as_str() {
            "commutative" => traits.commutative = true,
            "traps" => traits.traps = true,
            "reads" => traits.access = Access::Reads(bytes()?),
            "writes" => traits.access = Access::Writes(bytes()?),
            "updates" => traits.access = Access::Updates(bytes()?),
            "stack" => {
                let choices = [("flushed", Boundary::Flushed), ("canonical", Boundary::Canonical)];
                traits.boundary = keyword(input, &choices)?;
            }
            "literal" => traits.role = Role::Literal,
            "returns" => traits.role = Role::Returns,
            "throws" => traits.role = Role::Throws,
            "indexes" => traits.role = Role::Indexes,
            "calls" => traits.role = Role::Calls(keyword(input, &CALLEES)?),
            "fetches" => traits.role = Role::Fetches(keyword(input, &STORAGES)?),
            "stores" => traits.role = Role::Stores(keyword(input, &STORAGES)?),
            "addresses" => traits.role = Role::Addresses(keyword(input, &STORAGES)?),
            "grows" => traits.role = Role::Grows(keyword(input, &STORAGES)?),
            "gives_pointer" => traits.role = Role::GivesPointer(keyword(input, &POINTERS)?),
            "sets_pointer" => traits.role = Role::SetsPointer(keyword(input, &POINTERS)?),
            "flow" => {
                let choices = [
                    ("jump", OpFlow::Jump),
                    ("jump_if_zero", OpFlow::JumpIfZero),
                    ("jump_if_nonzero", OpFlow::JumpIfNonzero),
                    ("may_jump", OpFlow::MayJump),
                    ("leave", OpFlow::Leave),
                ];
                traits.flow = keyword(input, &choices)?;
            }
            "argument" => {
                entry.argument_name = Some(self.name(input)?);
                input.parse::<Token![:]>()?;
                let choices = [
                    ("number", Argument::Number),
                    ("home", Argument::Home),
                    ("float_home", Argument::FloatHome),
                    ("label", Argument::Label),
                    ("entry", Argument::Entry),
                ];
                traits.argument = keyword(input, &choices)?;
            }
            _ => {
                let known = "means fuses_as commutative traps reads writes updates stack flow argument \
                    literal returns throws indexes calls fetches stores addresses grows gives_pointer sets_pointer";
                return Err(unexpected(&word, known.split(' ').chain([self.syntax.keyword])));
            }
        }
        Ok(())
    }

    fn rule(self, input: ParseStream) -> Result<RuleSpec> {
        let from = self.string(input)?;
        input.parse::<Token![=>]>()?;
        let to = self.string(input)?;
        let guard = if accept(input, "if") { Some(self.string(input)?) } else { None };
        input.parse::<Token![;]>()?;
        Ok(RuleSpec { from, to, guard, late: false })
    }

    fn address_mode(self, input: ParseStream) -> Result<AddressMode> {
        let sequence = self.string(input)?;
        input.parse::<Token![=>]>()?;
        let sum = self.sum(input)?;
        let common = accept(input, "common");
        input.parse::<Token![;]>()?;
        Ok(AddressMode { sequence, sum, common })
    }

    fn weights(self, input: ParseStream, spec: &mut Spec) -> Result<()> {
        let weight = input.parse::<LitInt>()?.base10_parse()?;
        input.parse::<Token![:]>()?;
        while !input.peek(Token![;]) {
            spec.weights.push((self.name(input)?, weight));
        }
        input.parse::<Token![;]>().map(drop)
    }
}
