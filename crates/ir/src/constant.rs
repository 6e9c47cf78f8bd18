//! LLVM's constants: interned values with no use lists.
//!
//! The constructors keep one form for each constant, so equal constants are equal [`Value`]s.

use foldwright_num::{Float, Int};

use crate::{Context, Flags, GlobalId, MetadataId, Opcode, Symbol, Type, TypeKind, Value};

/// A constant and its type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

/// The forms of a constant.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum ConstantKind {
    /// A scalar integer, zero included.
    Int(Int),
    /// A scalar float, zero included.
    Float(Float),
    /// `null`, `none` or `zeroinitializer`, as the type has it.
    Zero,
    Undef,
    Poison,
    /// A vector whose lanes are all this scalar, which is not zero, `undef` or poison.
    Splat(Value),
    /// An array, struct or vector that has none of the shorter forms.
    Aggregate(Box<[Value]>),
    /// An array of `i8` that is not all zero.
    Bytes(Box<[u8]>),
    /// The address of a global.
    Global(GlobalId),
    Expr(Box<ConstantExpr>),
    /// The address of the block that `function` knows by `label`.
    BlockAddress {
        function: GlobalId,
        label: Symbol,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// The operands of a `ptrauth`.
    PtrAuth(Box<[Value]>),
    /// Only ever a callee.
    InlineAsm(Box<InlineAsm>),
    /// Metadata passed to an intrinsic.
    Metadata(MetadataId),
}

/// An operation on constants whose value only the linker knows.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ConstantExpr {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The mask of a `shufflevector` is its third operand here.
    pub operands: Box<[Value]>,
    /// The type that a `getelementptr` indexes.
    pub indexed: Option<Type>,
    /// The bounds of a `getelementptr`'s `inrange`.
    pub in_range: Option<(Int, Int)>,
}

/// An `asm` callee.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct InlineAsm {
    pub signature: Type,
    pub text: Symbol,
    pub constraints: Symbol,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

impl Value {
    /// `i1 false`, in every context.
    pub const FALSE: Self = Self::of_constant(0);
    /// `i1 true`, in every context.
    pub const TRUE: Self = Self::of_constant(1);
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

impl Context {
    pub(crate) fn intern_booleans(&self) {
        for truth in [false, true] {
            let interned = self.int(Int::from_bool(truth));
            debug_assert_eq!(interned, Value::from(truth));
        }
    }

    /// Interns a constant as it is; the caller keeps the rules on [`ConstantKind`].
    #[inline]
    pub fn intern_constant(&self, ty: Type, kind: ConstantKind) -> Value {
        Value::of_constant(self.constants.intern(&Constant { ty, kind }))
    }

    /// The constant that `value` is, unless it is a body's own value.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        value.constant_index().map(|index| self.constants.get(index))
    }

    /// The form of the constant that `value` is.
    #[inline]
    pub fn constant_kind(&self, value: Value) -> Option<&ConstantKind> {
        self.constant(value).map(|constant| &constant.kind)
    }

    /// A scalar integer constant.
    #[inline]
    pub fn int(&self, number: Int) -> Value {
        self.intern_constant(Type::int(number.width()), ConstantKind::Int(number))
    }

    /// The constant `number`, cut or sign-extended to the integer or integer vector type `ty`.
    pub fn int_of(&self, ty: Type, number: i64) -> Value {
        let width = self.lane_width(ty).expect("an integer type");
        self.splat(ty, self.int(Int::from_i64(width, number)))
    }

    /// A scalar floating-point constant.
    pub fn float(&self, number: Float) -> Value {
        self.intern_constant(Type::float(number.kind()), ConstantKind::Float(number))
    }

    /// The constant whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Value {
        match self.kind(ty) {
            TypeKind::Int(width) => self.int(Int::zero(width)),
            TypeKind::Float(kind) => self.float(Float::from_bits(kind, 0)),
            _ => self.intern_constant(ty, ConstantKind::Zero),
        }
    }

    /// `undef` of a type.
    pub fn undef(&self, ty: Type) -> Value {
        self.intern_constant(ty, ConstantKind::Undef)
    }

    /// `poison` of a type.
    pub fn poison(&self, ty: Type) -> Value {
        self.intern_constant(ty, ConstantKind::Poison)
    }

    /// The constant `scalar` in every lane of `ty`, which may itself be scalar.
    #[inline]
    pub fn splat(&self, ty: Type, scalar: Value) -> Value {
        if !self.is_vector(ty) {
            return scalar;
        }
        self.uniform(ty, &[scalar])
            .unwrap_or_else(|| self.intern_constant(ty, ConstantKind::Splat(scalar)))
    }

    /// The array, struct or fixed vector of type `ty` with these constant elements.
    pub fn aggregate(&self, ty: Type, elements: &[Value]) -> Value {
        if let Some(uniform) = self.uniform(ty, elements) {
            return uniform;
        }
        match self.kind(ty) {
            TypeKind::Vector { .. } if elements.iter().all(|&lane| lane == elements[0]) => {
                return self.splat(ty, elements[0]);
            }
            TypeKind::Array { element: Type::I8, .. } => {
                let byte = |&element| Some(self.as_int(element)?.to_u64()? as u8);
                if let Some(bytes) = elements.iter().map(byte).collect::<Option<Vec<u8>>>() {
                    return self.bytes(&bytes);
                }
            }
            _ => {}
        }
        self.intern_constant(ty, ConstantKind::Aggregate(elements.into()))
    }

    /// The array of `i8` that holds `bytes`.
    pub fn bytes(&self, bytes: &[u8]) -> Value {
        let ty = self.array_type(Type::I8, bytes.len() as u64);
        if bytes.iter().all(|&byte| byte == 0) {
            return self.zero(ty);
        }
        self.intern_constant(ty, ConstantKind::Bytes(bytes.into()))
    }

    /// Zero, poison or `undef` of type `ty`, if every element is that.
    fn uniform(&self, ty: Type, elements: &[Value]) -> Option<Value> {
        if elements.iter().all(|&element| self.is_zero(element)) {
            Some(self.zero(ty))
        } else if elements.iter().all(|&element| self.is_poison(element)) {
            Some(self.poison(ty))
        } else {
            elements.iter().all(|&element| self.is_undef(element)).then(|| self.undef(ty))
        }
    }

    /// The number, if `value` is a scalar integer constant.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<&Int> {
        match self.constant_kind(value)? {
            ConstantKind::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The number, if `value` is a scalar floating-point constant.
    pub fn as_float(&self, value: Value) -> Option<Float> {
        match self.constant_kind(value)? {
            ConstantKind::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The global, if `value` is just its address.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        match self.constant_kind(value)? {
            ConstantKind::Global(global) => Some(*global),
            _ => None,
        }
    }

    /// The expression, if `value` is a constant expression.
    #[inline]
    pub fn as_expr(&self, value: Value) -> Option<&ConstantExpr> {
        match self.constant_kind(value)? {
            ConstantKind::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    /// Whether `value` is a constant whose bits are all zero.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        match self.constant_kind(value) {
            Some(ConstantKind::Zero) => true,
            Some(ConstantKind::Int(number)) => number.is_zero(),
            Some(ConstantKind::Float(number)) => number.bits() == 0,
            _ => false,
        }
    }

    /// Whether `value` is the constant `poison`.
    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        matches!(self.constant_kind(value), Some(ConstantKind::Poison))
    }

    /// Whether `value` is the constant `undef`; poison is not.
    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self.constant_kind(value), Some(ConstantKind::Undef))
    }

    /// Whether `value` is the constant `undef` or `poison`.
    #[inline]
    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.constant_kind(value), Some(ConstantKind::Undef | ConstantKind::Poison))
    }

    /// Element `index` of a constant array, struct or vector, unless that is an expression.
    pub fn element(&self, value: Value, index: u64) -> Option<Value> {
        let constant = self.constant(value)?;
        let ty = self.element_type(constant.ty, index)?;
        match &constant.kind {
            ConstantKind::Zero => Some(self.zero(ty)),
            ConstantKind::Undef => Some(self.undef(ty)),
            ConstantKind::Poison => Some(self.poison(ty)),
            ConstantKind::Splat(scalar) => Some(*scalar),
            ConstantKind::Aggregate(elements) => elements.get(index as usize).copied(),
            ConstantKind::Bytes(bytes) => Some(self.int(Int::new(8, bytes[index as usize].into()))),
            _ => None,
        }
    }

    /// The constants that `value` is directly made of.
    pub fn constant_parts(&self, value: Value) -> &[Value] {
        match self.constant_kind(value) {
            Some(ConstantKind::Splat(scalar)) => std::slice::from_ref(scalar),
            Some(ConstantKind::Aggregate(parts) | ConstantKind::PtrAuth(parts)) => parts,
            Some(ConstantKind::Expr(expr)) => &expr.operands,
            _ => &[],
        }
    }
}
