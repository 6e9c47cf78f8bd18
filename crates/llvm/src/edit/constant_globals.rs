//! New constants in memory. Functions are changed in parallel, so each is named after its contents.

use foldwright_ir::{ConstantKind, Value};

use crate::Scope;
use crate::module::{Global, GlobalKind, Linkage, UnnamedAddress, Variable};

/// The 128-bit FNV-1a hash, folded in half.
fn digest(bytes: &[u8]) -> u64 {
    const START: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = 1 << 88 | 0x13b;
    let hash = bytes.iter().fold(START, |hash, &it| (hash ^ u128::from(it)).wrapping_mul(PRIME));
    (hash >> 64) as u64 ^ hash as u64
}

impl Scope<'_> {
    /// The address of a constant that holds `text` and a terminator.
    pub fn constant_string(&self, text: &[u8]) -> Option<Value> {
        self.constant_global("str", text, self.context.bytes(&[text, &[0]].concat()))
    }

    /// The address of a constant array, unless an entry cannot be written into an object file.
    pub fn constant_table(&self, entries: &[Value]) -> Option<Value> {
        let element = self.module.constant_type(*entries.first()?);
        let kind = (element.int_width(), element.float_kind(), element.address_space());
        let mut spelling = format!("{kind:?}").into_bytes();
        for &entry in entries {
            let text = self.spelling_of_entry(entry)?;
            spelling.extend((text.len() as u64).to_le_bytes().into_iter().chain(text));
        }
        let ty = self.context.array_type(element, entries.len() as u64);
        self.constant_global("switch.table", &spelling, self.context.aggregate(ty, entries))
    }

    /// Whether [`Self::constant_table`] takes a value.
    pub fn fits_table(&self, entry: Value) -> bool {
        self.spelling_of_entry(entry).is_some()
    }

    /// Bytes that tell a scalar from all others of its type, and are the same in every run.
    fn spelling_of_entry(&self, entry: Value) -> Option<Vec<u8>> {
        let ty = self.context.constant(entry)?.ty;
        (ty.is_int() || ty.is_float() || ty.is_pointer()).then_some(())?;
        let (tag, text) = match self.context.constant_kind(entry)? {
            ConstantKind::Int(number) => (b'i', number.to_le_bytes()),
            ConstantKind::Float(number) => (b'f', number.to_int_bits().to_le_bytes()),
            ConstantKind::Zero => (b'z', Vec::new()),
            ConstantKind::Undef => (b'u', Vec::new()),
            ConstantKind::Poison => (b'p', Vec::new()),
            _ => {
                let global = self.module.global_at(entry)?;
                // The linker may drop a comdat's own symbols, and keep the table.
                let has_fixed_address = global.thread_local.is_none()
                    && global.dll_storage.is_none()
                    && !(global.comdat.is_some() && global.linkage.is_local());
                (has_fixed_address && !global.name.is_empty()).then_some(())?;
                (b'@', global.name.to_vec())
            }
        };
        Some([&[tag], &*text].concat())
    }

    fn constant_global(&self, prefix: &str, spelling: &[u8], contents: Value) -> Option<Value> {
        let name = format!("{prefix}.{:016x}", digest(spelling));
        let ty = self.module.constant_type(contents);
        let define = || {
            let variable =
                Variable { initializer: Some(contents), is_constant: true, ..Variable::default() };
            Global {
                linkage: Linkage::Private,
                dso_local: true,
                unnamed_address: Some(UnnamedAddress::Global),
                alignment: Some(self.module.abi_alignment(ty)),
                address_space: self.module.data_layout.global_address_space(),
                ..Global::new(name.as_bytes(), ty, GlobalKind::Variable(variable))
            }
        };
        let id = self.module.globals.request(name.as_bytes(), define);
        let global = &self.module.globals[id];
        let is_ours = global.constant_contents() == Some(contents)
            && global.linkage == Linkage::Private
            && (global.comdat, global.thread_local) == (None, None);
        is_ours.then(|| self.module.address_of(id))
    }
}
