//! What a call of the library that stays is sure to access.

use foldwright_ir::Use;

use super::LibraryCall;
use crate::analysis::Library;
use crate::module::{Attribute, AttributeKind};
use crate::passes::instcombine::memory::arguments::{
    least_length, note_accessed, note_dereferenceable,
};

impl LibraryCall<'_, '_, '_> {
    /// `strlen(p) --> strlen(noundef nonnull dereferenceable(1) p)`
    pub(super) fn annotate(&mut self, function: Library) {
        use Library::*;
        let least = |index: usize| least_length(&self.editor.facts(), self.arguments[index]);
        let any = |index| least(index).min(1);
        let accessed = match function {
            Strlen | Strchr | Strrchr | Puts | Printf => [1, 0],
            Strcmp | Strcpy | Strcat | Strstr | Sprintf => [1, 1],
            Strnlen | Snprintf => [any(1), 0],
            Memchr => [any(2), 0],
            Strncmp | Strncpy | Stpncpy => [any(2); 2],
            Strncat => [1, any(2)],
            Strlcpy => [any(2), 1],
            Memrchr => [least(2), 0],
            Memcmp | Bcmp => [least(2); 2],
            _ => [0, 0],
        };
        let user = self.editor.at;
        for (index, bytes) in accessed.into_iter().enumerate() {
            note_accessed(self.scope, self.editor.body, Use { user, index }, bytes);
        }
        match function {
            Strcmp => (0..2).for_each(|index| self.annotate_string(index)),
            Strncmp if self.number(2).is_some() => (0..2).for_each(|it| self.annotate_string(it)),
            Strncat | Strncpy | Stpncpy | CheckedStrcpy | CheckedStpcpy => self.annotate_string(1),
            CheckedStrlen | Strndup => self.annotate_string(0),
            // With no place for the end of the number, no copy of the pointer is kept.
            Strtod | Strtol | Strtoul if self.is_null(1) => {
                let nothing = Attribute::Number(AttributeKind::Captures, 0);
                self.scope.add_argument_attribute(
                    self.editor.body,
                    Use { user, index: 0 },
                    nothing,
                );
            }
            _ => {}
        }
    }

    /// All of a constant string can be read.
    pub(super) fn annotate_string(&mut self, index: usize) {
        if let Some(length) = self.tail(index).and_then(|tail| Some(tail.string()?.len())) {
            let place = Use { user: self.editor.at, index };
            note_dereferenceable(self.scope, self.editor.body, place, length as u64 + 1);
        }
    }
}
