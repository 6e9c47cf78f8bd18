//! Calls, of functions and of intrinsics.

use foldwright_ir::{CallSite, ConstantKind, Detail, Flags, NewOp, Opcode, TailCall, Type, Value};
use foldwright_llvm::intrinsics;
use foldwright_mlir::definition::AttrRule;
use foldwright_mlir::model::OpRef;
use smallvec::SmallVec;

use crate::Translated;
use crate::body::BodyTranslator;

/// The properties that are an intrinsic's last arguments, in order.
const IMMEDIATES: [&str; 7] =
    ["is_int_min_poison", "is_zero_poison", "isVolatile", "bit", "rw", "hint", "cache"];
/// Those that are its last arguments as metadata, each with the start of its string.
const CONSTRAINTS: [(&str, &str); 2] =
    [("roundingmode", "round."), ("fpExceptionBehavior", "fpexcept.")];

impl BodyTranslator<'_, '_> {
    fn signature_of(&self, result: Type, arguments: &[Value]) -> Type {
        self.scope.context.function_type(
            result,
            &arguments.iter().map(|&it| self.body.ty(it)).collect::<SmallVec<[Type; 8]>>(),
        )
    }

    pub fn call(&mut self, op: OpRef<'_>, ty: Type) -> Translated<Option<Value>> {
        let (translator, mut arguments) = (self.translator, self.values(op.group(0)));
        let callee = if op.property("callee").is_some() {
            self.address_of(op, "callee")?
        } else {
            arguments.remove(0)
        };
        let signature = op
            .type_property("var_callee_type")
            .map_or_else(|| Ok(self.signature_of(ty, &arguments)), |it| translator.ty(it))?;
        let tail = match translator.keyword(op, "TailCallKind", "tailcallkind") {
            Some(b"tail") => TailCall::Tail,
            Some(b"musttail") => TailCall::MustTail,
            Some(b"notail") => TailCall::NoTail,
            _ => TailCall::None,
        };
        let site =
            CallSite { convention: translator.convention(op)?, tail, ..CallSite::plain(signature) };
        self.finish_call(op, site, &arguments, callee, ty)
    }

    /// `name` is the intrinsic's, after its `llvm.`.
    pub fn intrinsic(&mut self, op: OpRef<'_>, name: &str, ty: Type) -> Translated<Option<Value>> {
        let (module, source, name) =
            (self.scope.module, self.translator.context, format!("llvm.{name}"));
        let bundled = op.array_property("op_bundle_sizes").iter().sum::<i64>() as usize;
        let mut arguments = self.values(&op.operands()[..op.operands().len() - bundled]);
        arguments.extend(IMMEDIATES.into_iter().filter_map(|it| {
            Some(module.context.int(source.as_integer(op.property(it)?)?.clone()))
        }));
        for (property, prefix) in CONSTRAINTS {
            let rule = op.info().inherent.iter().find(|it| it.name == property).map(|it| it.rule);
            if let (Some(AttrRule::Enum(_, cases)), Some(number)) =
                (rule, op.int_property(property))
            {
                let text = module
                    .metadata
                    .intern_string([prefix, cases[number as usize]].concat().as_bytes());
                arguments.push(
                    module.context.intern_constant(Type::METADATA, ConstantKind::Metadata(text)),
                );
            }
        }
        let signature = self.signature_of(ty, &arguments);
        intrinsics::lookup(name.as_bytes())
            .and_then(|it| it.overloads(&module.context, signature))
            .ok_or("has types that its intrinsic does not take")?;
        self.finish_call(
            op,
            CallSite::plain(signature),
            &arguments,
            module.declare_intrinsic(&name, signature),
            ty,
        )
    }

    /// The operands of any bundles are the operation's last.
    fn finish_call(
        &mut self,
        op: OpRef<'_>,
        site: CallSite,
        arguments: &[Value],
        callee: Value,
        ty: Type,
    ) -> Translated<Option<Value>> {
        let (context, source, sizes) =
            (self.scope.context, self.translator.context, op.array_property("op_bundle_sizes"));
        let tags =
            op.property("op_bundle_tags").and_then(|it| source.as_array(it)).unwrap_or_default();
        let tags = tags
            .iter()
            .filter_map(|&tag| Some(context.symbol(source.text(source.as_string(tag)?))));
        let table: Vec<u32> =
            tags.zip(sizes).flat_map(|(tag, &size)| [tag.index(), size as u32]).collect();
        let bundled =
            self.values(&op.operands()[op.operands().len() - sizes.iter().sum::<i64>() as usize..]);
        let site = CallSite {
            attributes: self.translator.attribute_list(op)?,
            bundles: (!table.is_empty()).then(|| context.index_list(&table)),
            ..site
        };
        let flags = if context.scalar(ty).is_float() { op.packed().flags } else { Flags::empty() };
        self.emit(
            NewOp::new(Opcode::Call, &[arguments, &bundled, &[callee]].concat())
                .flags(flags)
                .detail(Detail::Call(site)),
            ty,
        )
    }
}
