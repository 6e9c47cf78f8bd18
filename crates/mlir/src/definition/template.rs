//! Splits the template of a custom form into the pieces that the reader and the printer walk.

use std::sync::OnceLock;

use super::{Inherent, OpInfo, SEGMENTS, Slot, Syntax};
use crate::dialects::OpKind;

/// One piece of a [`Syntax::Template`].
pub(crate) enum Piece {
    /// Text as it is printed, and the tokens that it is read as.
    Literal(&'static str, Box<[&'static str]>),
    Operands(usize),
    Types(Slot),
    FunctionType(usize),
    Property(&'static Inherent),
    Mixed {
        group: usize,
        numbers: &'static str,
    },
    Attributes {
        keyword: bool,
    },
    Successor(usize),
    Region(usize),
    Hook(usize),
    /// The next so many pieces are optional.
    Optional(usize),
}

/// A template, split when it is first used.
pub(crate) struct Template {
    pub pieces: Vec<Piece>,
    /// The inherent attributes that `$attrs` leaves out.
    pub covered: Vec<&'static str>,
}

impl Template {
    /// The template of an operation that has one.
    #[inline]
    pub fn of(kind: OpKind) -> &'static Self {
        static SPLIT: [OnceLock<Box<Template>>; OpKind::KNOWN_LIMIT] =
            [const { OnceLock::new() }; OpKind::KNOWN_LIMIT];
        SPLIT[kind.number() as usize].get_or_init(|| Box::new(Self::split(kind.info())))
    }

    /// The pieces that follow a region.
    pub fn after_region(&self, region: usize) -> &[Piece] {
        let is_it = |piece: &Piece| matches!(piece, Piece::Region(index) if *index == region);
        &self.pieces[self.pieces.iter().position(is_it).expect("the template has the region") + 1..]
    }

    fn split(info: &'static OpInfo) -> Self {
        let Syntax::Template(mut rest) = info.syntax else {
            unreachable!("{} has a template", info.name)
        };
        let (mut pieces, mut opened) = (Vec::new(), 0);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '{' | '}' => 1,
                '$' => 1 + length_while(&rest[1..], |it| is_word(it) || "^&|".contains(it)),
                _ => length_while(rest, |it| !"{}$".contains(it)),
            };
            let (text, after) = rest.split_at(length);
            rest = after;
            match first {
                '{' => {
                    opened = pieces.len();
                    pieces.push(Piece::Optional(0));
                }
                '}' => pieces[opened] = Piece::Optional(pieces.len() - opened - 1),
                '$' => pieces.push(variable(info, &text[1..])),
                _ => pieces.push(Piece::Literal(text, tokens(text))),
            }
        }
        let mut covered = vec![SEGMENTS];
        for piece in &pieces {
            match piece {
                Piece::Property(inherent) => covered.push(inherent.name),
                Piece::Mixed { numbers, .. } => covered.push(numbers),
                Piece::Hook(index) => covered.extend(info.hooks[*index].covers),
                _ => {}
            }
        }
        Self { pieces, covered }
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn length_while(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|character| !keep(character)).unwrap_or(text.len())
}

fn tokens(mut text: &'static str) -> Box<[&'static str]> {
    let next = || {
        text = text.trim_start();
        let length = if text.starts_with("->") { 2 } else { length_while(text, is_word).max(1) };
        let (token, rest) = text.split_at_checked(length)?;
        text = rest;
        Some(token)
    };
    std::iter::from_fn(next).collect()
}

fn variable(info: &'static OpInfo, name: &'static str) -> Piece {
    if let Some((group, numbers)) = name.split_once('|') {
        return Piece::Mixed { group: group.parse().expect("a group is a number"), numbers };
    }
    if let Some(inherent) = info.find_inherent(name.as_bytes()) {
        return Piece::Property(inherent);
    }
    let (stem, digits) = name.split_at(length_while(name, |it| !it.is_ascii_digit()));
    match (stem, digits.parse()) {
        ("attrs", _) => Piece::Attributes { keyword: false },
        ("attributes", _) => Piece::Attributes { keyword: true },
        ("", Ok(group)) => Piece::Operands(group),
        ("t", Ok(group)) => Piece::Types(Slot::Operand(group)),
        ("r", Ok(group)) => Piece::Types(Slot::Result(group)),
        ("fn", Ok(group)) => Piece::FunctionType(group),
        ("^", Ok(index)) => Piece::Successor(index),
        ("region", Ok(index)) => Piece::Region(index),
        ("&", Ok(index)) => Piece::Hook(index),
        _ => unreachable!("the template of {} has no variable ${name}", info.name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_template_splits_and_shows_the_other_attributes() {
        for kind in OpKind::all().filter(|kind| matches!(kind.info().syntax, Syntax::Template(_))) {
            let is_open =
                |piece: &Piece| matches!(piece, Piece::Attributes { .. } | Piece::Hook(_));
            assert!(Template::of(kind).pieces.iter().any(is_open), "{}", kind.info().name);
        }
    }
}
