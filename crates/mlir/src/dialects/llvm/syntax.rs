//! The parts of the custom forms that a template cannot spell.

use foldwright_ir::{Flags, Predicate, Type};
use foldwright_num::FloatPredicate;

use super::attributes::{ORDERING, SYNC_SCOPE};
use super::{field_type, types};
use crate::definition::{AttrRule, Hook, Inherent, Slot};
use crate::dialects::cf::switch::{self, Cases};
use crate::model::{OpRef, Types};
use crate::text::{Operands, Parsed, Parser, Printer};

/// In `rawConstantIndices`, the place of an index that is an operand.
pub const COMPUTED_INDEX: i64 = i32::MIN as i64;

/// Reads an attribute that is spelled by a word, if one of its words comes next.
pub(super) fn parse_optional_word(parser: &mut Parser<'_>, inherent: &Inherent) -> Parsed<()> {
    let cases = match inherent.rule {
        AttrRule::Keyword(keyword) => keyword.cases,
        AttrRule::Enum(_, cases) => cases,
        _ => unreachable!("'{}' is spelled by a word", inherent.name),
    };
    let word = parser.peek_word();
    if cases.iter().any(|case| case.as_bytes() == word) {
        parser.property(inherent)
    } else {
        Ok(())
    }
}

fn is_stated(op: OpRef<'_>, inherent: &Inherent) -> bool {
    op.property(inherent.name).is_some_and(|value| !inherent.is_default(op.context, value))
}

/// Prints a space and the word of an attribute, unless it has its default.
pub(super) fn print_optional_word(printer: &mut Printer<'_>, op: OpRef<'_>, inherent: &Inherent) {
    if is_stated(op, inherent) {
        printer.text(" ");
        printer.property(op, inherent);
    }
}

/// `"slt"`. The two constant float predicates have an underscore before their names.
pub(super) const QUOTED_PREDICATE: Hook = Hook {
    parse: |parser| {
        let AttrRule::Predicate(spelling) = parser.draft().kind.info().inherent[0].rule else {
            unreachable!("the predicate is a comparison's first attribute")
        };
        let predicate = parser.known_word("predicate", |word| {
            spelling.word(word.strip_prefix(b"_").unwrap_or(word))
        })?;
        parser.draft().packed.predicate = Some(predicate);
        Ok(())
    },
    print: |printer, op| {
        let is_constant = matches!(
            op.packed().predicate,
            Some(Predicate::Float(FloatPredicate::False | FloatPredicate::True))
        );
        printer.text(if is_constant { "\"_" } else { "\"" });
        printer.property(op, &op.info().inherent[0]);
        printer.text("\"");
    },
    covers: &["predicate"],
};

/// A hook with no text, which gives a group its type.
macro_rules! inferred {
    ($parse:expr) => {
        Hook { parse: $parse, print: |_, _| {}, covers: &[] }
    };
}

pub(super) const EXTRACTED_TYPE: Hook = inferred!(|parser| infer_field(parser, Slot::Result(0)));
pub(super) const INSERTED_TYPE: Hook = inferred!(|parser| infer_field(parser, Slot::Operand(1)));
pub(super) const EXCHANGED_TYPE: Hook = inferred!(|parser| {
    let pair = types::with_flag(parser.context, parser.types_read(Slot::Operand(2))[0]);
    parser.set_types(Slot::Result(0), Types::from_slice(&[pair]));
    Ok(())
});

fn infer_field(parser: &mut Parser<'_>, slot: Slot) -> Parsed<()> {
    let (context, aggregate) = (parser.context, parser.types_read(Slot::Operand(0))[0]);
    let path =
        parser.get("position").and_then(|attr| context.as_dense_array(attr)).unwrap_or_default();
    let Some(ty) = field_type(context, aggregate, path) else {
        return parser.op_error("has a position that its aggregate lacks");
    };
    parser.set_types(slot, Types::from_slice(&[ty]));
    Ok(())
}

/// ` inbounds|nuw %base[%index, 1]`
pub(super) const ADDRESS: Hook = Hook {
    parse: parse_address,
    print: print_address,
    covers: &["noWrapFlags", "rawConstantIndices"],
};

/// The words for the flags of an address. One is printed unless an earlier one has said as much.
const ADDRESS_WORDS: [(&str, Flags); 3] =
    [("inbounds", Flags::INBOUNDS.union(Flags::NUSW)), ("nusw", Flags::NUSW), ("nuw", Flags::NUW)];

fn parse_address(parser: &mut Parser<'_>) -> Parsed<()> {
    let mut has_flag = !parser.sees("%");
    while has_flag {
        let flags = parser
            .known_word("flags", |word| ADDRESS_WORDS.iter().find(|it| it.0.as_bytes() == word))?
            .1;
        parser.draft().packed.flags |= flags;
        has_flag = parser.eat("|");
    }
    let (mut operands, mut numbers) = (Operands::from_slice(&[parser.operand()?]), Vec::new());
    parser.bracketed("[", "]", |parser| {
        let is_operand = parser.sees("%");
        numbers.push(if is_operand { COMPUTED_INDEX } else { parser.integer::<i32>()?.into() });
        operands.extend(is_operand.then(|| parser.operand()).transpose()?);
        Ok(())
    })?;
    parser.set_group(0, operands);
    parser.set("rawConstantIndices", parser.context.dense_array(Type::I32, &numbers));
    Ok(())
}

fn print_address(printer: &mut Printer<'_>, op: OpRef<'_>) {
    let (mut unsaid, mut separator) = (op.packed().flags, " ");
    for (word, flags) in ADDRESS_WORDS {
        if unsaid.contains(flags) {
            printer.text(std::mem::replace(&mut separator, "|"));
            printer.text(word);
            unsaid -= flags;
        }
    }
    printer.text(" ");
    printer.value(op.operand(0));
    printer.text("[");
    let mut computed = op.operands()[1..].iter();
    printer.list(op.array_property("rawConstantIndices"), |printer, &number| match number {
        COMPUTED_INDEX => printer.value(*computed.next().expect("it is verified")),
        _ => printer.number(number),
    });
    printer.text("]");
}

/// ` atomic syncscope("scope") acquire`, or nothing.
pub(super) const ATOMICITY: Hook = Hook {
    parse: |parser| {
        if !parser.eat("atomic") {
            return Ok(());
        }
        if parser.eat("syncscope") {
            parser.expect("(")?;
            parser.property(&SYNC_SCOPE)?;
            parser.expect(")")?;
        }
        parser.property(&ORDERING)
    },
    print: |printer, op| {
        if op.int_property(ORDERING.name) == Some(0) {
            return;
        }
        printer.text(" atomic ");
        if is_stated(op, &SYNC_SCOPE) {
            printer.text("syncscope(");
            printer.property(op, &SYNC_SCOPE);
            printer.text(") ");
        }
        printer.property(op, &ORDERING);
    },
    covers: &[ORDERING.name, SYNC_SCOPE.name],
};

/// `[42: ^target(%a : type), ...]`
pub(super) const CASES: Hook = Hook {
    parse: |parser| {
        let mut cases = Cases::default();
        parser.bracketed("[", "]", |parser| cases.parse_one(parser))?;
        cases.finish(parser)
    },
    print: |printer, op| {
        printer.text("[");
        for (index, (value, target)) in
            switch::case_values(op).iter().zip(op.successor_operands().skip(1)).enumerate()
        {
            printer.text(if index == 0 { "" } else { "," });
            printer.newline();
            printer.text("  ");
            value.write_signed(printer.out());
            printer.text(": ");
            switch::print_target(printer, op, target);
        }
        printer.newline();
        printer.text("]");
    },
    covers: &[switch::CASE_VALUES.name, switch::CASE_SIZES.name],
};
