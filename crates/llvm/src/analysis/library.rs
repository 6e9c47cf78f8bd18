//! Recognises calls of the C and C++ libraries.

use foldwright_ir::{AttributeList, Body, CallSite, Op, Opcode, TailCall, Type, TypeKind, Value};
use foldwright_num::FloatKind;
use smallvec::SmallVec;

use crate::Scope;
use crate::module::{Attribute, AttributeKind, Function, Global, GlobalKind, Slot};
use crate::target::{Architecture, Triple};

macro_rules! library {
    ($($variant:ident $signature:literal $name:literal $($other:literal)*;)*) => {
        /// A function whose meaning a standard fixes.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Library {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Library {
            fn named(name: &str) -> Option<Self> {
                match name {
                    $($name $(| $other)* => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// A letter for the result and for each parameter: `v`oid, `p`ointer, `i`nt, `l` for an
            /// integer at least as wide, `z` for `size_t` and `f`loat. A `.` ends a variadic function.
            fn letters(self) -> &'static str {
                match self {
                    $(Self::$variant => $signature,)*
                }
            }
        }
    };
}

library! {
    Abs "ii" "abs";
    Atoi "ip" "atoi";
    Atol "lp" "atol" "atoll";
    Bcmp "ippz" "bcmp";
    Bcopy "vppz" "bcopy";
    Calloc "pzz" "calloc";
    CheckedMemccpy "pppizz" "__memccpy_chk";
    CheckedMemcpy "pppzz" "__memcpy_chk";
    CheckedMemmove "pppzz" "__memmove_chk";
    CheckedMempcpy "pppzz" "__mempcpy_chk";
    CheckedMemset "ppizz" "__memset_chk";
    CheckedSnprintf "ipzizp." "__snprintf_chk";
    CheckedSprintf "ipizp." "__sprintf_chk";
    CheckedStpcpy "pppz" "__stpcpy_chk";
    CheckedStpncpy "pppzz" "__stpncpy_chk";
    CheckedStrcat "pppz" "__strcat_chk";
    CheckedStrcpy "pppz" "__strcpy_chk";
    CheckedStrlcat "zppzz" "__strlcat_chk";
    CheckedStrlcpy "zppzz" "__strlcpy_chk";
    CheckedStrlen "zpz" "__strlen_chk";
    CheckedStrncat "pppzz" "__strncat_chk";
    CheckedStrncpy "pppzz" "__strncpy_chk";
    CheckedVsnprintf "ipzizpp" "__vsnprintf_chk";
    CheckedVsprintf "ipizpp" "__vsprintf_chk";
    Delete "vp" "_ZdlPv" "_ZdaPv";
    DeleteAlignedNoThrow "vpzp" "_ZdlPvSt11align_val_tRKSt9nothrow_t" "_ZdaPvSt11align_val_tRKSt9nothrow_t";
    DeleteNoThrow "vpp" "_ZdlPvRKSt9nothrow_t" "_ZdaPvRKSt9nothrow_t";
    DeleteSized "vpz" "_ZdlPvm" "_ZdaPvm" "_ZdlPvj" "_ZdaPvj" "_ZdlPvSt11align_val_t" "_ZdaPvSt11align_val_t";
    DeleteSizedAligned "vpzz" "_ZdlPvmSt11align_val_t" "_ZdaPvmSt11align_val_t" "_ZdlPvjSt11align_val_t" "_ZdaPvjSt11align_val_t";
    Ffs "il" "ffs" "ffsl" "ffsll";
    Fls "il" "fls" "flsl" "flsll";
    Fprintf "ipp." "fprintf";
    Fputc "iip" "fputc";
    Fputs "ipp" "fputs";
    Free "vp" "free";
    Fwrite "zpzzp" "fwrite";
    IsAscii "ii" "isascii";
    IsDigit "ii" "isdigit";
    LongAbs "ll" "labs" "llabs";
    Malloc "pz" "malloc";
    Memccpy "pppiz" "memccpy";
    Memchr "ppiz" "memchr";
    Memcmp "ippz" "memcmp";
    Memcpy "pppz" "memcpy";
    Memmove "pppz" "memmove";
    Mempcpy "pppz" "mempcpy";
    Memrchr "ppiz" "memrchr";
    Memset "ppiz" "memset";
    New "pz" "_Znwm" "_Znam" "_Znwj" "_Znaj";
    NewAligned "pzz" "_ZnwmSt11align_val_t" "_ZnamSt11align_val_t" "_ZnwjSt11align_val_t" "_ZnajSt11align_val_t";
    NewAlignedNoThrow "pzzp" "_ZnwmSt11align_val_tRKSt9nothrow_t" "_ZnamSt11align_val_tRKSt9nothrow_t" "_ZnwjSt11align_val_tRKSt9nothrow_t" "_ZnajSt11align_val_tRKSt9nothrow_t";
    NewNoThrow "pzp" "_ZnwmRKSt9nothrow_t" "_ZnamRKSt9nothrow_t" "_ZnwjRKSt9nothrow_t" "_ZnajRKSt9nothrow_t";
    Printf "ip." "printf";
    Putchar "ii" "putchar";
    Puts "ip" "puts";
    Realloc "ppz" "realloc";
    Snprintf "ipzp." "snprintf";
    Sprintf "ipp." "sprintf";
    Stpcpy "ppp" "stpcpy";
    Stpncpy "pppz" "stpncpy";
    Strcat "ppp" "strcat";
    Strchr "ppi" "strchr";
    Strcmp "ipp" "strcmp";
    Strcpy "ppp" "strcpy";
    Strcspn "zpp" "strcspn";
    Strdup "pp" "strdup" "__strdup";
    Strlcat "zppz" "strlcat";
    Strlcpy "zppz" "strlcpy";
    Strlen "zp" "strlen";
    Strncat "pppz" "strncat";
    Strncmp "ippz" "strncmp";
    Strncpy "pppz" "strncpy";
    Strndup "ppz" "strndup" "__strndup";
    Strnlen "zpz" "strnlen";
    Strpbrk "ppp" "strpbrk";
    Strrchr "ppi" "strrchr";
    Strspn "zpp" "strspn";
    Strstr "ppp" "strstr";
    Strtod "fpp" "strtod" "strtof" "strtold";
    Strtol "lppi" "strtol" "strtoll";
    Strtoul "lppi" "strtoul" "strtoull";
    ToAscii "ii" "toascii";
    Vsnprintf "ipzpp" "vsnprintf";
    Vsprintf "ippp" "vsprintf";
    Wcslen "zp" "wcslen";
}

/// The operation of a function of `<math.h>`, by its name for `double`.
fn math_opcode(name: &str) -> Option<Opcode> {
    use Opcode::*;
    Some(match name {
        "fmod" => FRem,
        "fmin" => MinNum,
        "fmax" => MaxNum,
        "trunc" => FTrunc,
        "log2" => Log2,
        "fabs" | "copysign" | "sqrt" | "floor" | "ceil" | "round" | "roundeven" | "rint"
        | "nearbyint" | "pow" | "exp" | "exp2" | "expm1" | "log" | "log10" | "log1p" | "sin"
        | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh"
        | "asinh" | "acosh" | "atanh" | "cbrt" | "erf" | "erfc" => Opcode::named(name)?,
        _ => return None,
    })
}

impl<'m> Scope<'m> {
    pub(super) fn architecture(&self) -> Option<Architecture> {
        Triple::parse(&self.module.triple).architecture()
    }

    /// Whether a call passes its values as C does. ARM's conventions differ only for floats.
    fn is_like_c(&self, site: CallSite) -> bool {
        const ARM_CONVENTIONS: std::ops::RangeInclusive<u16> = 66..=68;
        let has_no_float = || match self.context.kind(site.signature) {
            TypeKind::Function { result, parameters, .. } => parameters
                .iter()
                .chain([&result])
                .all(|&it| it.is_int() || it.is_pointer() || it == Type::VOID),
            _ => false,
        };
        site.convention == 0
            || ARM_CONVENTIONS.contains(&site.convention)
                && has_no_float()
                && !Triple::parse(&self.module.triple).is_darwin()
    }

    /// The name of the external function that a call with C's convention calls.
    #[inline]
    fn external_name(&self, body: &Body, call: Op) -> Option<&'m str> {
        /// No library function that we know has a longer name.
        const LONGEST_NAME: usize = 35;
        let callee = self.module.callee(body, call).filter(|it| it.name.len() <= LONGEST_NAME)?;
        let is_plain = self.is_like_c(body.call_site(call)?) && !callee.linkage.is_local();
        std::str::from_utf8(&callee.name).ok().filter(|_| is_plain)
    }

    /// Whether the function may count on the library's meaning of `name`.
    fn is_builtin(&self, name: &str) -> bool {
        use Architecture::{AmdGcn, Dxil, Nvptx, R600, Spir, SpirV};
        let forbids = |attribute: &Attribute| match *attribute {
            Attribute::Text(key, _) => (self.context.text(key).strip_prefix(b"no-builtin"))
                .is_some_and(|rest| {
                    rest == b"s" || rest.strip_prefix(b"-") == Some(name.as_bytes())
                }),
            _ => false,
        };
        !self.attributes(Slot::Function).as_slice().iter().any(forbids)
            && !matches!(self.architecture(), Some(AmdGcn | Dxil | Nvptx | R600 | Spir | SpirV))
    }

    fn is_builtin_call(&self, body: &Body, call: Op, name: &str) -> bool {
        let has = |kind| self.is_call_with(body, call, kind);
        (!has(AttributeKind::NoBuiltin) || has(AttributeKind::Builtin))
            && body
                .call_site(call)
                .is_some_and(|site| site.bundles.is_none() && site.tail != TailCall::MustTail)
            && self.is_builtin(name)
    }

    /// The library function that `op` calls, if it may be taken to do what the standard says.
    #[inline]
    pub fn library_call(&self, body: &Body, op: Op) -> Option<Library> {
        let name = self.external_name(body, op)?;
        let function = Library::named(name)?;
        let signature = body.call_site(op)?.signature;
        // Elsewhere the name is free for a program's own use.
        let is_reserved = function != Library::Fls || Triple::parse(&self.module.triple).is_bsd();
        (is_reserved && self.fits(function, signature) && self.is_builtin_call(body, op, name))
            .then_some(function)
    }

    /// Whether a library function may have this signature, with pointers of any address space.
    fn fits(&self, function: Library, signature: Type) -> bool {
        let TypeKind::Function { result, parameters, variadic } = self.context.kind(signature)
        else {
            return false;
        };
        let (int, letters) = (self.c_int(), function.letters().trim_end_matches('.').as_bytes());
        let is_fit = |(&letter, &ty): (&u8, &Type)| match letter {
            b'p' => ty.is_pointer(),
            b'f' => ty.is_float(),
            b'l' => ty.int_width() >= int.int_width(),
            _ => ty == self.type_of_letter(letter, int),
        };
        variadic == function.letters().ends_with('.')
            && letters.len() == 1 + parameters.len()
            && letters.iter().zip([&result].into_iter().chain(parameters)).all(is_fit)
    }

    fn type_of_letter(&self, letter: u8, int: Type) -> Type {
        match letter {
            b'v' => Type::VOID,
            b'p' => Type::PTR,
            b'z' => self.module.index_type(Type::PTR),
            _ => int,
        }
    }

    /// The type of C's `wchar_t`, if the module says.
    pub fn c_wide_character(&self) -> Option<Type> {
        let bytes = self.module.metadata_int(self.module.flag(b"wchar_size")?)?.to_u64()?;
        matches!(bytes, 2 | 4).then(|| Type::int(8 * bytes as u32))
    }

    /// The operation that a call of a function of `<math.h>` computes. It may also set `errno`.
    pub fn math_call(&self, body: &Body, op: Op) -> Option<Opcode> {
        let ty = body.result_type(op);
        let kind = ty.float_kind()?;
        let opcode = math_opcode(self.math_name(body, op, kind)?)?;
        let signature = self.context.function_type(ty, &[ty, ty][..opcode.arity()?]);
        (body.call_site(op)?.signature == signature).then_some(opcode)
    }

    /// The name for `double`, if `op` may be a call of the function of `<math.h>` for `kind`.
    pub fn math_name(&self, body: &Body, op: Op, kind: FloatKind) -> Option<&'m str> {
        let called = self.external_name(body, op)?;
        let name =
            called.strip_prefix("__").and_then(|it| it.strip_suffix("_finite")).unwrap_or(called);
        let name = match kind {
            FloatKind::Double => name,
            FloatKind::Single => name.strip_suffix('f')?,
            _ => name.strip_suffix('l').filter(|_| kind.bits() > 64)?,
        };
        let is_relaxed = !self.is_call_with(body, op, AttributeKind::StrictFp);
        (is_relaxed && self.is_builtin_call(body, op, called)).then_some(name)
    }

    /// The type of C's `int`.
    pub fn c_int(&self) -> Type {
        match self.architecture() {
            Some(Architecture::Avr | Architecture::Msp430) => Type::I16,
            _ => Type::I32,
        }
    }

    /// The signature of a function whose letters fix it.
    fn library_signature(&self, function: Library) -> Type {
        let (int, letters) = (self.c_int(), function.letters());
        let types = letters.trim_end_matches('.').bytes().map(|it| self.type_of_letter(it, int));
        let types: SmallVec<[Type; 5]> = types.collect();
        let variadic = letters.ends_with('.');
        self.context.intern_type(TypeKind::Function {
            result: types[0],
            parameters: &types[1..],
            variadic,
        })
    }

    /// Whether a new call of a library function may be made here.
    pub fn may_call(&self, function: Library) -> bool {
        let takes_int = function.letters()[1..].contains('i');
        self.is_provided(function)
            && self.may_call_by_name(function.name(), self.library_signature(function), takes_int)
    }

    /// The same for any function that the target's library has.
    pub(super) fn may_call_by_name(&self, name: &str, signature: Type, takes_int: bool) -> bool {
        let globals = &self.module.globals;
        let is_the_library_s = |global: &Global| {
            global.as_function().is_some_and(|it| it.convention == 0)
                && global.value_type == signature
                && !global.linkage.is_local()
        };
        // Where the `int` must be widened by an attribute, we would not know which.
        let needs_extension = takes_int
            && !matches!(
                self.architecture(),
                None | Some(
                    Architecture::X86
                        | Architecture::AArch64
                        | Architecture::Arm
                        | Architecture::Wasm
                )
            );
        *self.function.name != *name.as_bytes()
            && self.is_builtin(name)
            && !needs_extension
            && globals.named(name.as_bytes()).is_none_or(|id| is_the_library_s(&globals[id]))
    }

    /// Whether the target's library has a function that is not in every one.
    fn is_provided(&self, function: Library) -> bool {
        let triple = Triple::parse(&self.module.triple);
        match function {
            Library::Bcmp => triple.is_linux(),
            Library::Memrchr => triple.is_linux() || self.module.triple.is_empty(),
            Library::Stpcpy | Library::Stpncpy | Library::Strdup => !triple.is_windows(),
            _ => true,
        }
    }

    /// The address and the signature of a function that [`Self::may_call`] allows.
    pub fn declare_library(&self, function: Library) -> (Value, Type) {
        let signature = self.library_signature(function);
        (self.declare_by_name(function.name().as_bytes(), signature), signature)
    }

    pub(super) fn declare_by_name(&self, name: &[u8], signature: Type) -> Value {
        let declare = || {
            let nounwind = Attribute::Flag(AttributeKind::NoUnwind);
            let mut attributes =
                self.module.with_attribute(AttributeList::EMPTY, Slot::Function, nounwind);
            let mut state =
                |slot, new| attributes = self.module.with_attribute(attributes, slot, new);
            match str::from_utf8(name).ok().and_then(Library::named) {
                Some(Library::Malloc) => state(
                    Slot::Function,
                    Attribute::Number(AttributeKind::AllocSize, u32::MAX.into()),
                ),
                Some(function @ (Library::Puts | Library::Snprintf | Library::Sprintf)) => {
                    for (index, _) in function.letters()[1..].match_indices('p') {
                        state(Slot::Parameter(index), Attribute::Flag(AttributeKind::NoUndef));
                    }
                }
                _ => {}
            }
            let address_space = self.module.data_layout.program_address_space();
            let kind = GlobalKind::Function(Function::declaration(attributes));
            Global { address_space, ..Global::new(name, signature, kind) }
        };
        self.module.address_of(self.module.globals.request(name, declare))
    }
}
