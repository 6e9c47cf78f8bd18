//! Recognises calls of the C and C++ libraries.

use foldwright_ir::{AttributeList, Body, Op, Opcode, TailCall, Type, TypeKind, Value};
use foldwright_num::FloatKind;
use smallvec::SmallVec;

use crate::Scope;
use crate::module::{Attribute, AttributeKind, Function, Global, GlobalKind, Slot};
use crate::target::{Architecture, Triple};

/// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 1 << 2;
const ZEROES: u64 = 1 << 4;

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

            /// A letter for the result and for each parameter: `v`oid, `p`ointer, `i`nt, `l` for a
            /// wider integer and `z` for `size_t`. A `.` ends a variadic function.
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
    Bcmp "ippz" "bcmp";
    Calloc "pzz" "calloc";
    CheckedMemcpy "pppzz" "__memcpy_chk";
    CheckedMemmove "pppzz" "__memmove_chk";
    CheckedMemset "ppizz" "__memset_chk";
    CheckedStrcpy "pppz" "__strcpy_chk";
    Delete "vp" "_ZdlPv" "_ZdaPv";
    DeleteSized "vpz" "_ZdlPvm" "_ZdaPvm" "_ZdlPvj" "_ZdaPvj";
    Fprintf "ipp." "fprintf";
    Fputc "iip" "fputc";
    Fputs "ipp" "fputs";
    Free "vp" "free";
    Fwrite "zpzzp" "fwrite";
    IsAscii "ii" "isascii";
    IsDigit "ii" "isdigit";
    LongAbs "ll" "labs" "llabs";
    Malloc "pz" "malloc";
    Memchr "ppiz" "memchr";
    Memcmp "ippz" "memcmp";
    Memcpy "pppz" "memcpy";
    Memmove "pppz" "memmove";
    Mempcpy "pppz" "mempcpy";
    Memset "ppiz" "memset";
    New "pz" "_Znwm" "_Znam" "_Znwj" "_Znaj";
    Printf "ip." "printf";
    Putchar "ii" "putchar";
    Puts "ip" "puts";
    Sprintf "ipp." "sprintf";
    Stpcpy "ppp" "stpcpy";
    Strchr "ppi" "strchr";
    Strcmp "ipp" "strcmp";
    Strcpy "ppp" "strcpy";
    Strlen "zp" "strlen";
    Strncmp "ippz" "strncmp";
    Strnlen "zpz" "strnlen";
    Strrchr "ppi" "strrchr";
    ToAscii "ii" "toascii";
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

/// Which allocator an object belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Family<'m>(&'m [u8]);

impl<'m> Scope<'m> {
    fn architecture(&self) -> Option<Architecture> {
        Triple::parse(&self.module.triple).architecture()
    }

    /// The name of the external function that a call with C's convention calls.
    #[inline]
    fn external_name(&self, body: &Body, call: Op) -> Option<&'m str> {
        /// No library function that we know has a longer name.
        const LONGEST_NAME: usize = 13;
        let callee = self.module.callee(body, call).filter(|it| it.name.len() <= LONGEST_NAME)?;
        let is_plain = body.call_site(call)?.convention == 0 && !callee.linkage.is_local();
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
        let long = body.result_type(op);
        (signature == self.library_signature(function, long)
            && self.is_builtin_call(body, op, name))
        .then_some(function)
    }

    /// The operation that a call of a function of `<math.h>` computes. It may also set `errno`.
    pub fn math_call(&self, body: &Body, op: Op) -> Option<Opcode> {
        let ty = body.result_type(op);
        let kind = ty.float_kind()?;
        let name = self.external_name(body, op)?;
        let opcode = math_opcode(match kind {
            FloatKind::Double => name,
            FloatKind::Single => name.strip_suffix('f')?,
            _ => name.strip_suffix('l').filter(|_| kind.bits() > 64)?,
        })?;
        let signature = self.context.function_type(ty, &[ty, ty][..opcode.arity()?]);
        let is_relaxed = !self.is_call_with(body, op, AttributeKind::StrictFp);
        (body.call_site(op)?.signature == signature
            && is_relaxed
            && self.is_builtin_call(body, op, name))
        .then_some(opcode)
    }

    /// The type of C's `int`.
    pub fn c_int(&self) -> Type {
        match self.architecture() {
            Some(Architecture::Avr | Architecture::Msp430) => Type::I16,
            _ => Type::I32,
        }
    }

    fn library_signature(&self, function: Library, long: Type) -> Type {
        let (int, letters) = (self.c_int(), function.letters());
        let types = letters.trim_end_matches('.').bytes().map(|letter| match letter {
            b'v' => Type::VOID,
            b'p' => Type::PTR,
            b'z' => self.module.index_type(Type::PTR),
            b'l' if long.int_width() > int.int_width() => long,
            _ => int,
        });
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
        let (name, globals) = (function.name(), &self.module.globals);
        let is_the_library_s = |global: &Global| {
            global.as_function().is_some_and(|it| it.convention == 0)
                && global.value_type == self.library_signature(function, Type::VOID)
                && !global.linkage.is_local()
        };
        // Where the `int` must be widened by an attribute, we would not know which.
        let needs_extension = function.letters()[1..].contains('i')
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
            && (function != Library::Bcmp || Triple::parse(&self.module.triple).is_linux())
            && globals.named(name.as_bytes()).is_none_or(|id| is_the_library_s(&globals[id]))
    }

    /// The address and the signature of a function that [`Self::may_call`] allows.
    pub fn declare_library(&self, function: Library) -> (Value, Type) {
        let (name, signature) =
            (function.name().as_bytes(), self.library_signature(function, Type::VOID));
        let declare = || {
            let nounwind = Attribute::Flag(AttributeKind::NoUnwind);
            let attributes =
                self.module.with_attribute(AttributeList::EMPTY, Slot::Function, nounwind);
            let address_space = self.module.data_layout.program_address_space();
            let kind = GlobalKind::Function(Function::declaration(attributes));
            Global { address_space, ..Global::new(name, signature, kind) }
        };
        (self.module.address_of(self.module.globals.request(name, declare)), signature)
    }

    /// The bits of a call's `allockind`, and its `"alloc-family"`.
    fn stated_allocator(&self, body: &Body, call: Op) -> Option<(u64, Family<'m>)> {
        let &Attribute::Number(_, kind) =
            self.module.call_attribute(body, call, Slot::Function, AttributeKind::AllocKind)?
        else {
            return None;
        };
        let key = self.context.symbol(b"alloc-family");
        let lists = self.module.call_attribute_lists(body, call);
        let family =
            lists.iter().find_map(|&it| self.module.attributes.at(it, Slot::Function).text(key));
        Some((kind, Family(family.map_or(&[], |name| self.context.text(name)))))
    }

    /// If `op` is a call that only allocates: its allocator, and whether the memory is zeroed.
    pub fn allocation(&self, body: &Body, op: Op) -> Option<(Family<'m>, bool)> {
        body.call_site(op).filter(|_| body.result_type(op).is_pointer())?;
        match self.library_call(body, op) {
            Some(Library::Malloc) => Some((Family(b"malloc"), false)),
            Some(Library::Calloc) => Some((Family(b"malloc"), true)),
            Some(Library::New) => Some((Family(b"new"), false)),
            _ => {
                let (kind, family) = self.stated_allocator(body, op)?;
                (kind & ALLOCATES != 0).then_some((family, kind & ZEROES != 0))
            }
        }
    }

    /// If `op` is a call that only frees: its allocator, and the pointer.
    pub fn deallocation(&self, body: &Body, op: Op) -> Option<(Family<'m>, Value)> {
        body.call_site(op).filter(|_| body.first_result(op).is_none())?;
        match self.library_call(body, op) {
            Some(Library::Free) => Some((Family(b"malloc"), body.operand(op, 0))),
            Some(Library::Delete | Library::DeleteSized) => {
                Some((Family(b"new"), body.operand(op, 0)))
            }
            _ => {
                let (_, family) =
                    self.stated_allocator(body, op).filter(|(kind, _)| kind & FREES != 0)?;
                let is_freed = |&it: &usize| {
                    self.module.call_has(body, op, Slot::Parameter(it), AttributeKind::AllocPtr)
                };
                Some((
                    family,
                    body.operand(op, (0..self.module.arguments(body, op).len()).find(is_freed)?),
                ))
            }
        }
    }
}
