//! The attributes that others have replaced.

use crate::module::MemoryEffects;

/// What a function attribute from before `memory(...)` allows.
pub(crate) fn old_memory_attribute(word: &[u8]) -> Option<MemoryEffects> {
    Some(match word {
        b"readnone" => MemoryEffects::empty(),
        b"readonly" => MemoryEffects::READ,
        b"writeonly" => MemoryEffects::WRITE,
        b"argmemonly" => MemoryEffects::ARGUMENT,
        b"inaccessiblememonly" => MemoryEffects::INACCESSIBLE,
        b"inaccessiblemem_or_argmemonly" => MemoryEffects::ARGUMENT | MemoryEffects::INACCESSIBLE,
        _ => return None,
    })
}
