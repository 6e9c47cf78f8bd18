//! The fields of debug-info nodes, as their schemas describe them.

use foldwright_num::Int;

use super::cursor::{Result, excerpt, fail};
use super::metadata::OpenNode;
use super::parser::Parser;
use crate::module::dwarf::{self, Vocabulary};
use crate::module::{Field, FieldSpec, FieldType, Metadata, NodeKind};

/// The separate fields that `spFlags` replaced, with the flags that each stands for.
const OLD_SUBPROGRAM_FIELDS: [(&str, u64); 4] = [
    ("isDefinition", dwarf::SUBPROGRAM_DEFINITION),
    ("isLocal", dwarf::SUBPROGRAM_LOCAL),
    ("isOptimized", dwarf::SUBPROGRAM_OPTIMIZED),
    ("virtuality", dwarf::SUBPROGRAM_VIRTUALITY),
];

impl OpenNode {
    fn index(&self, name: &str) -> usize {
        self.kind.field_index(name).expect("the kind has that field")
    }

    fn has(&self, name: &str) -> bool {
        self.given >> self.index(name) & 1 != 0
    }

    fn get(&self, name: &str) -> Field {
        self.fields[self.index(name)]
    }

    fn set(&mut self, name: &str, value: Field) {
        let index = self.index(name);
        self.fields[index] = value;
    }
}

impl Parser<'_> {
    /// Reads `name:` and its value. If that is metadata, leaves it unread and returns true.
    pub fn named_field(&mut self, node: &mut OpenNode) -> Result<bool> {
        let (start, specs) = (self.text.at, node.kind.schema().fields);
        let name = self.text.word();
        if name.is_empty() || !self.text.eat(b':') {
            return fail(start, "expected a field's name and a colon");
        }
        // Fields that the schema lacks are counted after its own.
        let other = || match node.kind {
            NodeKind::Generic => (name == b"operands").then_some(0),
            NodeKind::Subprogram => {
                OLD_SUBPROGRAM_FIELDS.iter().position(|(known, _)| known.as_bytes() == name)
            }
            _ => None,
        };
        let own = specs.iter().position(|spec| spec.name.as_bytes() == name);
        let Some(index) = own.or_else(|| Some(specs.len() + other()?)) else {
            return fail(start, format!("this kind of node has no field '{}'", excerpt(name)));
        };
        if node.given >> index & 1 != 0 {
            return fail(start, format!("the field '{}' is given twice", excerpt(name)));
        }
        node.given |= 1 << index;
        node.current = index;
        if let Some(spec) = specs.get(index) {
            let Some(value) = self.field_value(spec)? else { return Ok(true) };
            node.fields[index] = value;
        } else if node.kind == NodeKind::Generic {
            self.text.expect(b'{')?;
            node.is_in_list = true;
        } else {
            node.old_flags |= match OLD_SUBPROGRAM_FIELDS[index - specs.len()].1 {
                dwarf::SUBPROGRAM_VIRTUALITY => self.named_number(dwarf::VIRTUALITIES, 2)?,
                flag => flag * self.boolean()?,
            };
        }
        Ok(false)
    }

    /// Reads the value of a field, unless it is metadata.
    fn field_value(&mut self, spec: &FieldSpec) -> Result<Option<Field>> {
        let is_number = matches!(self.text.peek(), b'0'..=b'9' | b'-');
        let (table, context) = (&self.module.metadata, self.context);
        let constant = |number| Field::Link(table.intern(Metadata::Constant(context.int(number))));
        Ok(Some(match spec.ty {
            FieldType::Unsigned(limit) => Field::Number(self.text.unsigned(limit)?),
            FieldType::Signed => Field::Number(self.text.signed(32)? as u64),
            FieldType::Bool => Field::Number(self.boolean()?),
            FieldType::Named(names, limit) => Field::Number(self.named_number(names, limit)?),
            FieldType::Flags(names) => {
                let mut flags = self.named_number(names, u32::MAX.into())?;
                while self.text.eat(b'|') {
                    flags |= self.named_number(names, u32::MAX.into())?;
                }
                Field::Number(flags)
            }
            FieldType::Text => match &*self.text.string()? {
                b"" if !spec.is_optional => Field::Null,
                text => Field::Link(table.intern_string(text)),
            },
            FieldType::WideInteger => constant(self.text.integer()?),
            FieldType::Size if is_number => Field::Number(self.text.unsigned(u64::MAX)?),
            FieldType::Bound if is_number => Field::Number(self.text.signed(64)? as u64),
            FieldType::ConstantBound if is_number => {
                constant(Int::from_i64(64, self.text.signed(64)?))
            }
            FieldType::ExpressionBound if is_number => {
                let elements = [dwarf::OP_CONSTS, self.text.signed(64)? as u64].map(Field::Number);
                Field::Link(table.intern_node(NodeKind::Expression, &elements))
            }
            FieldType::FirmLink if self.text.is_at("null") => {
                return fail(self.text.at, format!("'{}' cannot be null", spec.name));
            }
            _ => return Ok(self.text.eat_word("null").then_some(spec.default)),
        }))
    }

    fn boolean(&mut self) -> Result<u64> {
        match self.text.peek_word() {
            b"true" | b"false" => Ok((self.text.word() == b"true").into()),
            _ => self.text.expected("'true' or 'false'"),
        }
    }

    fn named_number(&mut self, names: &Vocabulary, limit: u64) -> Result<u64> {
        if self.text.peek().is_ascii_digit() {
            return self.text.unsigned(limit);
        }
        self.text.eat_known(|word| names.number(word)).map_or_else(
            || self.text.expected(&format!("a number or a known '{}' name", names.prefix)),
            Ok,
        )
    }

    /// Reads the rest of a `!DIExpression(`.
    pub fn expression_elements(&mut self, node: &mut OpenNode) -> Result<()> {
        self.list(b')', |parser| {
            let element = match parser.text.eat_known(|word| dwarf::ENCODINGS.number(word)) {
                Some(encoding) => encoding,
                None => parser.named_number(dwarf::OPERATIONS, u64::MAX)?,
            };
            node.fields.push(Field::Number(element));
            Ok(())
        })
    }

    /// Checks the fields of a node against each other, and brings them into their one form.
    pub fn check_node(&self, node: &mut OpenNode) -> Result<()> {
        let specs = node.kind.schema().fields.iter().enumerate();
        let mut missing =
            specs.filter(|(index, spec)| spec.is_required && node.given >> index & 1 == 0);
        if let Some((_, spec)) = missing.next() {
            return fail(node.offset, format!("the required field '{}' is missing", spec.name));
        }
        self.node_fault(node).map_or(Ok(()), |cause| fail(node.offset, cause))
    }

    fn node_fault(&self, node: &mut OpenNode) -> Option<&'static str> {
        match node.kind {
            NodeKind::CompileUnit | NodeKind::AssignId if !node.distinct => {
                Some("this kind of node must be 'distinct'")
            }
            NodeKind::CompileUnit if node.has("language") == node.has("sourceLanguageName") => {
                Some("a compile unit has either 'language' or 'sourceLanguageName'")
            }
            NodeKind::CompileUnit if node.has("language") && node.has("sourceLanguageVersion") => {
                Some("'sourceLanguageVersion' needs 'sourceLanguageName'")
            }
            NodeKind::File if node.has("checksum") != node.has("checksumkind") => {
                Some("'checksum' and 'checksumkind' go together")
            }
            NodeKind::Enumerator if node.get("isUnsigned") == Field::Number(1) => {
                let value = self.module.metadata_int(node.get("value"))?;
                value.is_negative().then_some("an unsigned enumerator cannot be negative")
            }
            NodeKind::GlobalVariable if node.has("name") && node.get("name") == Field::Null => {
                Some("the name of a global variable cannot be empty")
            }
            NodeKind::Subprogram => {
                let flags = subprogram_flags(node);
                node.set("spFlags", Field::Number(flags));
                (flags & dwarf::SUBPROGRAM_DEFINITION != 0 && !node.distinct)
                    .then_some("a subprogram that is a definition must be 'distinct'")
            }
            NodeKind::CompositeType => {
                // Such a type is the same in every module, whatever its fields are.
                node.distinct |= node.get("identifier") != Field::Null;
                None
            }
            _ => None,
        }
    }
}

fn subprogram_flags(node: &OpenNode) -> u64 {
    let states_definition = node.given >> node.kind.schema().fields.len() & 1 != 0;
    match node.get("spFlags") {
        Field::Number(flags) if node.has("spFlags") => flags,
        _ if states_definition => node.old_flags,
        _ => node.old_flags | dwarf::SUBPROGRAM_DEFINITION,
    }
}
