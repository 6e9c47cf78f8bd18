//! Finds the top-level items without reading them, so that threads can.
//!
//! An item starts at a keyword such as `define`, or at a name that `=` follows, outside all
//! brackets; it reaches to the start of the next. The scan never fails: whatever is malformed lies
//! in some item, whose reader reports it.

use std::ops::Range;

use memchr::{memchr, memchr3, memrchr3};

use super::cursor::{Cursor, is_name_byte};

/// What some editors put at the start of a file.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The bytes of one item.
pub(super) type Item = Range<usize>;

/// The items of a file by kind, each kind in the file's order.
#[derive(Default)]
pub(super) struct Items {
    /// `target`, `source_filename` and `module asm`, and any text that precedes the first item.
    pub preamble: Vec<Item>,
    pub types: Vec<Item>,
    pub comdats: Vec<Item>,
    pub attribute_groups: Vec<Item>,
    /// Variables, aliases, ifuncs and functions.
    pub globals: Vec<Item>,
    /// Where the `@` of each of `globals` is, or else its start.
    pub global_names: Vec<usize>,
    pub nodes: Vec<Item>,
    pub named_metadata: Vec<Item>,
    pub use_list_orders: Vec<Item>,
    pub summaries: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Preamble,
    Type,
    Comdat,
    AttributeGroup,
    Global,
    Node,
    NamedMetadata,
    UseListOrder,
    Summary,
}

impl Items {
    fn push(&mut self, kind: Kind, item: Item, name: Option<usize>) {
        let list = match kind {
            _ if item.is_empty() => return,
            Kind::Preamble => &mut self.preamble,
            Kind::Type => &mut self.types,
            Kind::Comdat => &mut self.comdats,
            Kind::AttributeGroup => &mut self.attribute_groups,
            Kind::Global => {
                self.global_names.push(name.unwrap_or(item.start));
                &mut self.globals
            }
            Kind::Node => &mut self.nodes,
            Kind::NamedMetadata => &mut self.named_metadata,
            Kind::UseListOrder => &mut self.use_list_orders,
            Kind::Summary => &mut self.summaries,
        };
        list.push(item);
    }
}

/// Splits `source` into its items.
pub(super) fn scan(source: &[u8]) -> Items {
    let mut items = Items::default();
    let first = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut scanner = Scanner { text: Cursor::new(source, first), next_slash: 0 };
    let (mut kind, mut start, mut name) = (Kind::Preamble, scanner.text.at, None);
    while !scanner.text.is_at_end() {
        let (token_start, first) = (scanner.text.at, scanner.text.peek());
        if let Some(next_kind) = scanner.skip_token() {
            items.push(kind, start..token_start, name.take());
            (kind, start) = (next_kind, token_start);
        }
        if first == b'@' {
            name.get_or_insert(token_start);
        }
    }
    items.push(kind, start..source.len(), name);
    items
}

struct Scanner<'s> {
    text: Cursor<'s>,
    /// The first `/` from some earlier place on; they are rare.
    next_slash: usize,
}

impl Scanner<'_> {
    /// Skips one token, or a whole pair of braces or parentheses. Returns the kind of item that
    /// starts with it.
    fn skip_token(&mut self) -> Option<Kind> {
        let text = &mut self.text;
        match text.peek() {
            b'{' => self.skip_brackets(b'{', b'}'),
            b'(' => self.skip_brackets(b'(', b')'),
            b'"' => self.skip_string(),
            // The cursor has skipped every comment that has an end.
            b'/' if text.peek_at(1) == b'*' => text.at = text.source.len(),
            sigil @ (b'%' | b'@' | b'$' | b'!' | b'^') => return self.skip_name(sigil),
            byte if is_name_byte(byte) => {
                let word = text.peek_name_bytes();
                text.advance(word.len());
                return match word {
                    b"define" | b"declare" => Some(Kind::Global),
                    b"attributes" => Some(Kind::AttributeGroup),
                    b"source_filename" | b"module" => Some(Kind::Preamble),
                    b"target" if text.peek() != b'(' => Some(Kind::Preamble),
                    b"uselistorder" | b"uselistorder_bb" => Some(Kind::UseListOrder),
                    _ => None,
                };
            }
            _ => text.advance(1),
        }
        None
    }

    fn skip_name(&mut self, sigil: u8) -> Option<Kind> {
        self.text.at += 1;
        let first = self.text.peek();
        if first == b'"' {
            self.skip_string();
        } else {
            self.text.at += self.text.long_name_length();
            let rest = self.text.rest().iter();
            let length = rest.take_while(|&&byte| is_name_byte(byte) || byte == b'\\').count();
            self.text.advance(length);
        }
        self.text.eat(b'=').then_some(match sigil {
            b'%' => Kind::Type,
            b'@' => Kind::Global,
            b'$' => Kind::Comdat,
            b'^' => Kind::Summary,
            _ if first.is_ascii_digit() => Kind::Node,
            _ => Kind::NamedMetadata,
        })
    }

    fn skip_string(&mut self) {
        self.text.advance_to(string_end(self.text.source, self.text.at));
    }

    /// Leaps from one bracket or quote to the next, and only then looks whether it landed in a
    /// comment: comments are far more common than those.
    fn skip_brackets(&mut self, opener: u8, closer: u8) {
        let source = self.text.source;
        let (mut at, mut depth) = (self.text.at + 1, 1usize);
        while depth > 0 && at < source.len() {
            if self.next_slash < at {
                self.next_slash = memchr(b'/', &source[at..]).map_or(source.len(), |it| at + it);
            }
            let clear = &source[at..self.next_slash];
            let found = at + memchr3(opener, closer, b'"', clear).unwrap_or(clear.len());
            let line_mark = memrchr3(b';', b'\n', b'\r', &source[at..found]).map(|it| at + it);
            at = match (line_mark, source.get(found)) {
                (Some(mark), _) if source[mark] == b';' => Cursor::new(source, mark).at,
                (_, Some(b'"')) => string_end(source, found),
                (_, Some(b'/')) if source.get(found + 1) == Some(&b'*') => {
                    let after = Cursor::new(source, found).at;
                    if after == found { source.len() } else { after }
                }
                (_, byte) => {
                    depth += usize::from(byte == Some(&opener));
                    depth -= usize::from(byte == Some(&closer));
                    found + 1
                }
            };
        }
        self.text.advance_to(at.min(source.len()));
    }
}

/// Where the string that opens at `quote` ends.
fn string_end(source: &[u8], quote: usize) -> usize {
    memchr(b'"', &source[quote + 1..]).map_or(source.len(), |length| quote + length + 2)
}
