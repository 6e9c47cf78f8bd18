//! The locations and debug records in a function's body.

use foldwright_ir::{
    Body, ConstantKind, DebugRecord, Definition, GlobalId, MetadataId, Op, Opcode, RecordKind,
    Value,
};
use rustc_hash::FxHashMap;

use super::ancestors::Ancestors;
use super::{node_of, nodes};
use crate::module::{AttachmentKind, AttributeKind, Field, Module, Node, NodeKind, Slot, dwarf};
use crate::verify::{Check, Place, VerifyError};

struct Checker<'a> {
    module: &'a Module,
    function: GlobalId,
    body: &'a Body,
    subprogram: Option<MetadataId>,
    /// The subprogram that each scope is in.
    owners: Ancestors,
    /// The scope that each `inlinedAt` location leads to in the end.
    outermost_scopes: Ancestors,
    /// The variable that describes each parameter, by its number.
    parameters: FxHashMap<u64, MetadataId>,
}

pub(in crate::verify) fn check_body(
    module: &Module,
    function: GlobalId,
    body: &Body,
) -> Result<(), VerifyError> {
    let subprogram = module.subprogram(&module.globals[function]);
    if subprogram.is_none() && !module.may_have_debug_info(body) {
        return Ok(());
    }
    let mut checker = Checker {
        module,
        function,
        body,
        subprogram,
        owners: Ancestors::default(),
        outermost_scopes: Ancestors::default(),
        parameters: FxHashMap::default(),
    };
    body.root_ops().try_for_each(|op| Place::Op(function, op).locate(checker.op(op)))
}

impl<'a> Checker<'a> {
    fn node(&self, id: MetadataId, kind: NodeKind) -> Check<&'a Node> {
        let Some(node) = node_of(self.module, Field::Link(id), kind) else {
            refuse!("expected a {}", kind.schema().name)
        };
        Ok(node)
    }

    #[inline]
    fn op(&mut self, op: Op) -> Check {
        let body = self.body;
        if body.has_records() {
            for (_, record) in body.records_before(op) {
                ensure!(body.opcode(op) != Opcode::Phi, "a debug record cannot precede a phi");
                self.record(record)?;
            }
        }
        match body.location(op) {
            Some(location) => self.location(location.into())?,
            None if self.subprogram.is_some() => ensure!(
                !self.module.may_inline_locations(body, op),
                "a call that may be inlined needs a !dbg location"
            ),
            None => {}
        }
        if body.attachments(op).is_some() {
            self.attachments(op)?;
        }
        Ok(())
    }

    fn attachments(&mut self, op: Op) -> Check {
        let (module, body) = (self.module, self.body);
        for attachment in module.attached(body.attachments(op)) {
            let fields = module.metadata.fields(attachment.node).iter().copied();
            let mut locations = fields
                .filter(|&field| node_of(module, field, NodeKind::Location).is_some())
                .filter_map(Field::link);
            match attachment.kind {
                AttachmentKind::Loop => {
                    locations.try_for_each(|location| self.location(location))?
                }
                AttachmentKind::AssignId => {
                    self.node(attachment.node, NodeKind::AssignId)?;
                    let assigns = matches!(body.opcode(op), Opcode::Alloca | Opcode::Store)
                        || module.callee(body, op).is_some_and(|it| it.is_intrinsic());
                    ensure!(assigns, "!DIAssignID does not apply to this instruction");
                }
                // These hold no location, and may be long lists that many instructions share.
                AttachmentKind::Tbaa
                | AttachmentKind::AliasScope
                | AttachmentKind::NoAlias
                | AttachmentKind::Range => {}
                _ => ensure!(
                    locations.next().is_none(),
                    "only !dbg and !llvm.loop can hold a DILocation"
                ),
            }
        }
        Ok(())
    }

    fn owner(&mut self, scope: Field) -> Option<MetadataId> {
        self.owners.subprogram_of(&self.module.metadata, scope.link()?)
    }

    fn location(&mut self, id: MetadataId) -> Check {
        let (table, location) = (&self.module.metadata, self.node(id, NodeKind::Location)?);
        if self.subprogram.is_none() {
            return Ok(());
        }
        let outermost = match location.field("inlinedAt").link() {
            None => location.field("scope").link(),
            Some(call) => self.outermost_scopes.outermost_scope(table, call),
        };
        ensure!(
            outermost == self.subprogram
                || outermost.and_then(|scope| self.owner(Field::Link(scope))) == self.subprogram,
            "a location is in another function's DISubprogram"
        );
        Ok(())
    }

    fn record(&mut self, record: &DebugRecord) -> Check {
        let is_label = record.kind == RecordKind::Label;
        let subject = self.node(
            record.variable,
            if is_label { NodeKind::Label } else { NodeKind::LocalVariable },
        )?;
        let location = self.node(record.location, NodeKind::Location)?;
        self.location(record.location)?;
        let scopes = [subject, location].map(|node| node.field("scope"));
        ensure!(
            scopes[0] == scopes[1] || self.owner(scopes[0]) == self.owner(scopes[1]),
            "a record's variable or label and its location are in different DISubprograms"
        );
        if is_label {
            return Ok(());
        }
        self.described_values(record)?;
        if let Some(assignment) = &record.assignment {
            self.node(assignment.id, NodeKind::AssignId)?;
            self.node(assignment.address_expression, NodeKind::Expression)?;
            self.described_value(assignment.address)?;
        }
        let expression = self
            .node(record.expression.ok_or("a record needs an expression")?, NodeKind::Expression)?;
        if !expression.fields.is_empty() {
            self.expression(record, subject, expression)?;
        }
        let parameter = nodes::number(subject, "arg");
        if parameter != 0 && self.subprogram.is_some() && location.field("inlinedAt") == Field::Null
        {
            ensure!(
                *self.parameters.entry(parameter).or_insert(record.variable) == record.variable,
                "two variables describe one parameter"
            );
        }
        Ok(())
    }

    fn described_values(&self, record: &DebugRecord) -> Check {
        record.values.iter().try_for_each(|&value| self.described_value(value))?;
        if let (RecordKind::Declare, false, &[address]) =
            (record.kind, record.is_list, &record.values[..])
        {
            let ty = self.body.ty(address);
            ensure!(
                ty.is_pointer() || ty.is_int() || ty == foldwright_ir::Type::METADATA,
                "#dbg_declare needs an address"
            );
        }
        Ok(())
    }

    fn described_value(&self, value: Value) -> Check {
        let is_sound = match (self.body.definition(value), self.module.context.constant_kind(value))
        {
            (Definition::Result(source), _) => self.body.is_placed(source),
            (_, Some(&ConstantKind::Metadata(id))) => {
                self.module.metadata.node(id).is_some_and(|node| node.fields.is_empty())
            }
            (definition, _) => definition != Definition::Placeholder,
        };
        ensure!(is_sound, "a record must describe a value of its function, or an empty node");
        Ok(())
    }

    fn expression(&self, record: &DebugRecord, variable: &Node, expression: &Node) -> Check {
        if nodes::number(variable, "flags") & nodes::ARTIFICIAL == 0 {
            nodes::fragment(self.module, variable, expression)?;
        }
        let (operations, body) = (nodes::operations(expression), self.body);
        if let [dwarf::OP_ENTRY_VALUE, ..] | [dwarf::OP_ARG, 0, dwarf::OP_ENTRY_VALUE, ..] =
            operations[..]
        {
            let scope = crate::Scope::new(self.module, self.function);
            let is_async_context = |value| {
                let index = body.arguments(body.entry()).iter().position(|&it| it == value);
                index.is_some_and(|index| {
                    scope.attributes(Slot::Parameter(index)).has(AttributeKind::SwiftAsync)
                })
            };
            ensure!(
                record.values.iter().all(|&value| self.module.context.is_undef_or_poison(value)
                    || is_async_context(value)),
                "an entry value must be of a swiftasync parameter"
            );
        }
        Ok(())
    }
}
