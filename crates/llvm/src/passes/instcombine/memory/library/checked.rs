//! The `__*_chk` functions of `_FORTIFY_SOURCE`, where their check cannot fail.

use foldwright_ir::Value;
use foldwright_num::IntPredicate;
use foldwright_rewrite::Comparison;

use super::LibraryCall;
use crate::analysis::Library;

/// What bounds the bytes that a function touches.
#[derive(Clone, Copy)]
enum Need {
    /// The argument at this index.
    Length(usize),
    /// The string at this index, with its terminator.
    String(usize),
    Unknown,
}

/// The plain form of a checked function, the index of the argument that gives the room, and what
/// must fit there.
fn plain_form(function: Library) -> Option<(Library, usize, Need)> {
    use Library::*;
    Some(match function {
        CheckedMemccpy => (Memccpy, 4, Need::Length(3)),
        CheckedMemcpy => (Memcpy, 3, Need::Length(2)),
        CheckedMemmove => (Memmove, 3, Need::Length(2)),
        CheckedMempcpy => (Mempcpy, 3, Need::Length(2)),
        CheckedMemset => (Memset, 3, Need::Length(2)),
        CheckedSnprintf => (Snprintf, 3, Need::Length(1)),
        CheckedSprintf => (Sprintf, 2, Need::Unknown),
        CheckedStpcpy => (Stpcpy, 2, Need::String(1)),
        CheckedStpncpy => (Stpncpy, 3, Need::Length(2)),
        CheckedStrcat => (Strcat, 2, Need::Unknown),
        CheckedStrcpy => (Strcpy, 2, Need::String(1)),
        CheckedStrlcat => (Strlcat, 3, Need::Length(2)),
        CheckedStrlcpy => (Strlcpy, 3, Need::Length(2)),
        CheckedStrlen => (Strlen, 1, Need::String(0)),
        CheckedStrncat => (Strncat, 3, Need::Unknown),
        CheckedStrncpy => (Strncpy, 3, Need::Length(2)),
        CheckedVsnprintf => (Vsnprintf, 3, Need::Length(1)),
        CheckedVsprintf => (Vsprintf, 2, Need::Unknown),
        _ => return None,
    })
}

impl LibraryCall<'_, '_, '_> {
    /// `__memcpy_chk(p, q, 4, 8) --> memcpy(p, q, 4)`
    pub(super) fn drop_check(&mut self, function: Library) -> Option<Value> {
        use Library::*;
        let (plain, room, need) = plain_form(function)?;
        // A flag before the room asks for checks of the format too.
        let has_flag = matches!(plain, Sprintf | Snprintf | Vsprintf | Vsnprintf);
        if has_flag && !self.is_null(room - 1) {
            return None;
        }
        if !self.is_sure_to_fit(need, self.arguments[room]) {
            return self.check_by_length(plain);
        }
        let checked = self.arguments.clone();
        self.arguments.drain(room - usize::from(has_flag)..=room);
        let result = self.fold(plain).or_else(|| self.call_with_same_arguments(plain));
        self.arguments = checked;
        result
    }

    fn is_sure_to_fit(&self, need: Need, room: Value) -> bool {
        let needed = match need {
            Need::Length(index) => Some(self.arguments[index]),
            Need::String(index) => self.terminated_size(index),
            Need::Unknown => None,
        };
        let is_at_most_room = |needed| {
            needed == room
                || self.editor.facts().decide(Comparison::new(IntPredicate::Ule, needed, room))
                    == Some(true)
        };
        // All ones stands for a room that is not known, which is never checked.
        self.scope.context.as_int(room).is_some_and(|it| it.is_all_ones())
            || needed.is_some_and(is_at_most_room)
    }

    fn terminated_size(&self, index: usize) -> Option<Value> {
        Some(self.size(self.tail(index)?.string()?.len() + 1))
    }

    /// `__strcpy_chk(p, "ab", n) --> __memcpy_chk(p, "ab", 3, n)`
    fn check_by_length(&mut self, plain: Library) -> Option<Value> {
        let size = (plain == Library::Strcpy).then(|| self.terminated_size(1))??;
        self.call(
            Library::CheckedMemcpy,
            &[self.arguments[0], self.arguments[1], size, self.arguments[2]],
        )
    }

    fn call_with_same_arguments(&mut self, plain: Library) -> Option<Value> {
        use Library::*;
        let arguments = self.arguments.clone();
        let result = self.call(plain, &arguments)?;
        let new = self.editor.body.defining_op(result)?;
        if matches!(plain, Sprintf | Snprintf) {
            // These may say how a variadic argument is passed.
            let first = if plain == Sprintf { 2 } else { 3 };
            (first..arguments.len()).for_each(|index| self.pass_attributes(index + 2, new, index));
        }
        Some(if matches!(plain, Strcpy | Strncpy | Strcat | Strncat) {
            arguments[0]
        } else {
            result
        })
    }
}
