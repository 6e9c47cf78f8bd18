//! What a conversion is asked for, and what a module says of the machine.

use foldwright_ir::Type;

use crate::dialects::OpKind;
use crate::model::{AttrData, Declaration, MlirContext};

bitflags::bitflags! {
    /// The dialects that a conversion lowers.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub struct Dialects: u8 {
        const ARITH = 1;
        const CF = 1 << 1;
        const FUNC = 1 << 2;
        const INDEX = 1 << 3;
        const MATH = 1 << 4;
        const MEMREF = 1 << 5;
        const UB = 1 << 6;
    }
}

impl Dialects {
    /// Whether an operation belongs to one of these dialects.
    pub fn covers(self, kind: OpKind) -> bool {
        self.intersects(match kind {
            OpKind::Arith(_) => Self::ARITH,
            OpKind::Cf(_) => Self::CF,
            OpKind::Func(_) => Self::FUNC,
            OpKind::Index(_) => Self::INDEX,
            OpKind::Math(_) => Self::MATH,
            OpKind::MemRefOp(_) => Self::MEMREF,
            OpKind::Ub(_) => Self::UB,
            _ => Self::empty(),
        })
    }
}

/// The options of a conversion.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub dialects: Dialects,
    /// The width of `index`, if it is asked for.
    pub index_width: Option<u32>,
    /// Whether the module's `dlti.dl_spec` may give the width of `index`.
    pub reads_data_layout: bool,
    /// Whether a memref is passed as one pointer.
    pub bare_pointers: bool,
    /// Whether to call `aligned_alloc` in place of `malloc`.
    pub aligned_alloc: bool,
    /// Whether to call allocation functions that the user defines.
    pub generic_functions: bool,
    /// Whether `math.log1p` stays, where `log(1 + x)` would lose precision.
    pub keeps_log1p: bool,
}

/// The options, with the sizes that hold in the module.
#[derive(Clone, Copy)]
pub struct Target {
    pub settings: Settings,
    /// The integer type that `index` becomes.
    pub index: Type,
    pub pointer_bytes: i64,
}

impl Target {
    /// A 64-bit machine, unless the options say otherwise.
    pub(super) fn new(settings: Settings) -> Self {
        Self {
            settings,
            index: Type::int(settings.index_width.unwrap_or(Type::INDEX_WIDTH)),
            pointer_bytes: 8,
        }
    }

    /// The same with what the attributes of the module `root` say.
    pub(super) fn within(self, context: &MlirContext, root: Declaration) -> Self {
        let settings = self.settings;
        let attribute =
            |name| Some(context.attr_data(context.find(root.attributes(context), name)?));
        let stated_index = match attribute("dlti.dl_spec") {
            Some(&AttrData::Opaque { foreign, .. }) if settings.reads_data_layout => {
                index_width(context.text(foreign.data))
            }
            _ => None,
        };
        let stated_pointer = match attribute("llvm.data_layout") {
            Some(&AttrData::String { text, .. }) => pointer_width(context.text(text)),
            _ => None,
        };
        Self {
            settings,
            index: settings.index_width.or(stated_index).map_or(self.index, Type::int),
            pointer_bytes: stated_pointer
                .map_or(self.pointer_bytes, |width| width.div_ceil(8).into()),
        }
    }

    /// The width of what `index` becomes.
    pub fn index_width(self) -> u32 {
        self.index.int_width().expect("index becomes an integer")
    }
}

/// The number after `index` in `dl_spec<index = 32>` or `dl_spec<#dlti.dl_entry<index, 32>>`.
fn index_width(specification: &[u8]) -> Option<u32> {
    let mut words =
        specification.split(|byte| b" \n<>,=:".contains(byte)).filter(|word| !word.is_empty());
    words.find(|&word| word == b"index")?;
    width(words.next()?)
}

/// The width of a pointer of address space 0 in one of LLVM's data layout strings.
fn pointer_width(layout: &[u8]) -> Option<u32> {
    let mut parts = layout.split(|&byte| byte == b'-');
    let sizes = parts.find_map(|part| part.strip_prefix(b"p:").or(part.strip_prefix(b"p0:")))?;
    width(sizes.split(|&byte| byte == b':').next()?)
}

fn width(digits: &[u8]) -> Option<u32> {
    let width: u16 = str::from_utf8(digits).ok()?.parse().ok()?;
    (width > 0).then_some(width.into())
}
