//! Metadata nodes and attachments, read with an explicit stack.

use foldwright_ir::{Attachments, MetadataId, Type};
use foldwright_num::Int;
use smallvec::SmallVec;

use super::cursor::{Name, Result, excerpt, fail};
use super::parser::Parser;
use crate::module::drafts::{Hole, Operand, Pending};
use crate::module::{Attachment, AttachmentKind, Field, Metadata, Module, NodeKind};

/// A node whose operands are being read.
pub(super) struct OpenNode {
    pub kind: NodeKind,
    pub distinct: bool,
    pub offset: usize,
    pub fields: SmallVec<[Field; 8]>,
    pub holes: SmallVec<[Hole; 2]>,
    /// The field that the operand being read belongs in.
    pub current: usize,
    /// One bit for each field that the text has given.
    pub given: u64,
    /// The `spFlags` that the older, separate fields of a subprogram add up to.
    pub old_flags: u64,
    /// Whether the operands are a list in braces, and not named fields.
    pub is_in_list: bool,
}

impl OpenNode {
    fn fill(&mut self, operand: Operand) {
        match operand {
            Operand::Known(field) => self.fields[self.current] = field,
            Operand::Pending(pending) => self.holes.push((self.current as u32, pending)),
        }
    }
}

impl Parser<'_> {
    /// Reads `!N = ...`, the definition with this index.
    pub fn node_definition(&mut self, index: u32) -> Result<()> {
        self.text.name()?;
        self.text.expect(b'=')?;
        let distinct = self.text.eat_word("distinct");
        let open = self.open_node(distinct)?;
        match self.nested_nodes(open)? {
            Operand::Known(Field::Link(id)) => {
                self.symbols.nodes[index as usize].get_or_init(|| id);
            }
            Operand::Pending(Pending::Draft(draft)) => self.drafts.define(index, draft),
            _ => unreachable!("a node that was just read has an id or is a draft"),
        }
        Ok(())
    }

    /// Reads any metadata, once all the definitions have ids.
    #[inline(always)]
    pub fn metadata(&mut self) -> Result<MetadataId> {
        if self.text.peek() == b'!'
            && let Some((number, end)) = self.text.short_decimal(self.text.at + 1)
            && let Some(index) =
                u32::try_from(number).ok().and_then(|it| self.symbols.node_indices.numbered(it))
            && let Some(&id) = self.symbols.nodes[index as usize].get()
        {
            self.text.advance_to(end);
            return Ok(id);
        }
        self.inline_metadata()
    }

    fn inline_metadata(&mut self) -> Result<MetadataId> {
        let start = self.text.at;
        let operand = match self.flat_metadata()? {
            Some(operand) => operand,
            None => self.open_node(false).and_then(|open| self.nested_nodes(open))?,
        };
        match operand {
            Operand::Known(Field::Link(id)) => Ok(id),
            _ => fail(start, "this metadata refers to a node that is not defined"),
        }
    }

    /// Reads metadata that is a node, once all the definitions have ids.
    #[inline(always)]
    pub fn node(&mut self) -> Result<MetadataId> {
        if self.text.peek() != b'!' || self.text.peek_at(1) == b'"' {
            return self.text.expected("a metadata node");
        }
        self.metadata()
    }

    /// Reads metadata that nests none, unless a node is written out next.
    fn flat_metadata(&mut self) -> Result<Option<Operand>> {
        let (start, table) = (self.text.at, &self.module.metadata);
        let mut after = self.text;
        if !after.eat(b'!') {
            let ty = self.ty()?;
            if ty == Type::METADATA {
                return fail(start, "an operand of metadata is not preceded by 'metadata'");
            }
            return Ok(Some(table.intern(Metadata::Constant(self.constant(ty)?)).into()));
        }
        let operand = match after.peek() {
            b'"' => table.intern_string(&after.string()?).into(),
            b'0'..=b'9' => {
                let number = after.unsigned_32()?;
                let Some(index) = self.symbols.node_indices.get(&Name::Number(number)) else {
                    return fail(start, format!("use of undefined metadata '!{number}'"));
                };
                let id = self.symbols.nodes[index as usize].get();
                id.map_or(Operand::Pending(Pending::Definition(index)), |&id| id.into())
            }
            _ => return Ok(None),
        };
        self.text = after;
        Ok(Some(operand))
    }

    /// Reads `!{` or `!DIKind(`.
    fn open_node(&mut self, distinct: bool) -> Result<OpenNode> {
        let offset = self.text.at;
        self.text.expect(b'!')?;
        let is_in_list = self.text.eat(b'{');
        let kind = match if is_in_list { b"" } else { self.text.word() } {
            b"" if !is_in_list => return self.text.expected("a metadata node"),
            b"DIArgList" => return fail(offset, "'!DIArgList' can only stand in a function"),
            name => NodeKind::named(name).map_or_else(
                || fail(offset, format!("unknown kind of metadata node '!{}'", excerpt(name))),
                Ok,
            )?,
        };
        if !is_in_list {
            self.text.expect(b'(')?;
        }
        let (fields, holes) = (kind.default_fields().collect(), SmallVec::new());
        let (current, given, old_flags) = (0, 0, 0);
        Ok(OpenNode {
            kind,
            distinct,
            offset,
            fields,
            holes,
            current,
            given,
            old_flags,
            is_in_list,
        })
    }

    /// Reads the rest of `node`, with all the nodes that are written inside it.
    fn nested_nodes(&mut self, mut node: OpenNode) -> Result<Operand> {
        let mut outer: Vec<OpenNode> = Vec::new();
        loop {
            if !self.seek_operand(&mut node)? {
                self.check_node(&mut node)?;
                let (table, header) = (&self.module.metadata, (node.kind, node.distinct));
                let operand = self.drafts.node(table, header, &node.fields, &node.holes);
                let Some(parent) = outer.pop() else { return Ok(operand) };
                node = parent;
                node.fill(operand);
            } else if let Some(operand) = self.flat_metadata()? {
                node.fill(operand);
            } else {
                outer.push(std::mem::replace(&mut node, self.open_node(false)?));
            }
        }
    }

    /// Reads up to the next operand that is metadata. Returns false at the end of the node.
    fn seek_operand(&mut self, node: &mut OpenNode) -> Result<bool> {
        loop {
            if node.is_in_list {
                let is_first = node.fields.len() == node.kind.schema().fields.len();
                if self.text.has_element(is_first, b'}')? {
                    node.current = node.fields.len();
                    node.fields.push(Field::Null);
                    if !self.text.eat_word("null") {
                        return Ok(true);
                    }
                } else if node.kind == NodeKind::Tuple {
                    return Ok(false);
                } else {
                    node.is_in_list = false;
                }
            } else if node.kind == NodeKind::Expression {
                return self.expression_elements(node).map(|()| false);
            } else if !self.text.has_element(node.given == 0, b')')? {
                return Ok(false);
            } else if self.named_field(node)? {
                return Ok(true);
            }
        }
    }

    /// Reads `!kind !node`.
    #[inline(always)]
    pub fn attachment(&mut self) -> Result<Attachment> {
        let kind = if self.text.eat_word("!tbaa") {
            AttachmentKind::Tbaa
        } else if self.text.eat_word("!dbg") {
            AttachmentKind::Dbg
        } else {
            self.attachment_kind()?
        };
        Ok(Attachment { kind, node: self.node()? })
    }

    fn attachment_kind(&mut self) -> Result<AttachmentKind> {
        let start = self.text.at;
        let kind = AttachmentKind::named(self.context, &self.text.metadata_name()?);
        if let AttachmentKind::Custom(name) = kind {
            self.findings.custom_kinds.push((start, name));
        }
        Ok(kind)
    }

    /// Interns an instruction's attachments, of which no two have one kind.
    #[inline]
    pub fn instruction_attachments(&mut self, list: &mut [Attachment]) -> Option<Attachments> {
        let module = self.module;
        let intern = |list: &mut [Attachment]| {
            for attachment in list.iter_mut().filter(|it| it.kind == AttachmentKind::Tbaa) {
                attachment.node = access_tag(module, attachment.node);
            }
            module.intern_attachments(list)
        };
        match *list {
            [Attachment { kind, node }] if !matches!(kind, AttachmentKind::Custom(_)) => {
                self.caches.attachments.get_or((kind.rank(), node), || intern(list))
            }
            _ => intern(list),
        }
    }
}

/// A `!tbaa` node as it is written today. It was once just the type that is accessed.
fn access_tag(module: &Module, node: MetadataId) -> MetadataId {
    let table = &module.metadata;
    let fields = table.fields(node);
    let starts_with_node = || fields[0].link().is_some_and(|first| table.node(first).is_some());
    if fields.is_empty() || fields.len() >= 3 && starts_with_node() {
        return node;
    }
    let offset = Field::Link(table.intern(Metadata::Constant(module.context.int(Int::zero(64)))));
    let (ty, is_constant) = match *fields {
        [name, parent, is_constant] => {
            (table.intern_node(NodeKind::Tuple, &[name, parent]), Some(is_constant))
        }
        _ => (node, None),
    };
    let access = [Field::Link(ty), Field::Link(ty), offset];
    table.uniqued(NodeKind::Tuple, access.into_iter().chain(is_constant))
}
