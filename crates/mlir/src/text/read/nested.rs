//! Reading types and attributes that nest to any depth, with no recursion.
//!
//! Code that needs an inner item returns a [`Step`] that says what to read and how to go on.

use foldwright_ir::Type;

use super::{Parsed, Parser};
use crate::model::{Attr, Types};
use crate::text::item::Item;

/// What is to be read.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Type,
    /// A type inside one of the `llvm` dialect's, where `!llvm.` may be left out.
    LlvmType,
    Attribute,
    /// The text inside `loc(...)`.
    Location,
}

type Resume = Box<dyn FnOnce(&mut Parser<'_>, Item) -> Parsed<Step>>;

pub(super) enum Step {
    Done(Item),
    Need(Goal, Resume),
}

impl From<Type> for Step {
    fn from(ty: Type) -> Self {
        Self::Done(Item::Type(ty))
    }
}

impl From<Attr> for Step {
    fn from(attr: Attr) -> Self {
        Self::Done(Item::Attr(attr))
    }
}

/// How to go on once a `T` is read.
pub(super) trait Then<T>: FnOnce(&mut Parser<'_>, T) -> Parsed<Step> + 'static {}
impl<T, F: FnOnce(&mut Parser<'_>, T) -> Parsed<Step> + 'static> Then<T> for F {}

/// Asks for a type; `goal` is [`Goal::Type`] or [`Goal::LlvmType`].
pub(super) fn need_type(goal: Goal, then: impl Then<Type>) -> Parsed<Step> {
    Ok(Step::Need(goal, Box::new(move |parser, item| then(parser, item.into_type()))))
}

/// Asks for an attribute; `goal` is [`Goal::Attribute`] or [`Goal::Location`].
pub(super) fn need_attr(goal: Goal, then: impl Then<Attr>) -> Parsed<Step> {
    Ok(Step::Need(goal, Box::new(move |parser, item| then(parser, item.into_attr()))))
}

/// Asks for one or more further items with commas between them, and then for `close`.
fn need_more<List: 'static>(
    goal: Goal,
    close: &'static str,
    mut list: List,
    push: fn(&mut List, Item),
    then: impl Then<List>,
) -> Parsed<Step> {
    let resume = move |parser: &mut Parser<'_>, item| {
        push(&mut list, item);
        if parser.eat(",") {
            return need_more(goal, close, list, push, then);
        }
        parser.expect(close)?;
        then(parser, list)
    };
    Ok(Step::Need(goal, Box::new(resume)))
}

impl Parser<'_> {
    /// Asks for any number of types, up to and with `close`.
    pub(super) fn need_types(
        &mut self,
        goal: Goal,
        close: &'static str,
        then: impl Then<Types>,
    ) -> Parsed<Step> {
        if self.eat(close) {
            return then(self, Types::new());
        }
        need_more(goal, close, Types::new(), |types, item| types.push(item.into_type()), then)
    }

    /// Asks for any number of attributes, up to and with `close`.
    pub(super) fn need_attrs(
        &mut self,
        goal: Goal,
        close: &'static str,
        then: impl Then<Vec<Attr>>,
    ) -> Parsed<Step> {
        if self.eat(close) {
            return then(self, Vec::new());
        }
        need_more(goal, close, Vec::new(), |attrs, item| attrs.push(item.into_attr()), then)
    }

    /// Follows steps until the item that the first one is a part of is read.
    #[inline]
    pub(super) fn complete(&mut self, mut step: Step) -> Parsed<Item> {
        let mut waiting = Vec::new();
        loop {
            step = match step {
                Step::Need(goal, resume) => {
                    waiting.push(resume);
                    match goal {
                        Goal::Type => self.begin_type(),
                        Goal::LlvmType => self.begin_inner_llvm_type(),
                        Goal::Attribute => self.begin_attribute(),
                        Goal::Location => self.begin_location(),
                    }?
                }
                Step::Done(item) => match waiting.pop() {
                    Some(resume) => resume(self, item)?,
                    None => return Ok(item),
                },
            };
        }
    }
}
