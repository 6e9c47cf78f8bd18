//! The `target datalayout` string: its syntax, its defaults and the questions that it answers.

use std::collections::{BTreeMap, BTreeSet};

/// The required and the preferred alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignments {
    /// What the ABI requires.
    pub abi: u64,
    /// What a compiler picks when it is free to choose.
    pub preferred: u64,
}

impl Alignments {
    const fn both(bytes: u64) -> Self {
        Self { abi: bytes, preferred: bytes }
    }

    /// The alignment of a type that the layout does not list: its size, rounded up.
    fn natural(bits: u64) -> Self {
        Self::both(bits.div_ceil(8).next_power_of_two())
    }
}

/// How the addresses of functions are aligned, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionPointerAlignment {
    /// `Fi`: exactly this, whatever the function's own `align` says.
    Independent(u64),
    /// `Fn`: the larger of this and the function's own `align`.
    AtLeast(u64),
}

#[derive(Clone, Debug)]
struct PointerLayout {
    bits: u32,
    index_bits: u32,
    alignments: Alignments,
}

/// Sizes, alignments and byte order of a target.
#[derive(Clone, Debug)]
pub struct DataLayout {
    big_endian: bool,
    program_address_space: u32,
    alloca_address_space: u32,
    global_address_space: u32,
    stack_alignment: Option<u64>,
    function_pointers: Option<FunctionPointerAlignment>,
    aggregates: Alignments,
    integers: BTreeMap<u32, Alignments>,
    floats: BTreeMap<u32, Alignments>,
    vectors: BTreeMap<u32, Alignments>,
    /// Address space 0, which also stands for every space that `other_pointers` lacks.
    default_pointer: PointerLayout,
    other_pointers: BTreeMap<u32, PointerLayout>,
    address_space_names: BTreeMap<String, u32>,
    non_integral: BTreeSet<u32>,
    legal_integers: BTreeSet<u32>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let mut integers =
            BTreeMap::from([8, 16, 32].map(|bits| (bits, Alignments::natural(bits.into()))));
        integers.insert(64, Alignments { abi: 4, preferred: 8 });
        Self {
            big_endian: false,
            program_address_space: 0,
            alloca_address_space: 0,
            global_address_space: 0,
            stack_alignment: None,
            function_pointers: None,
            aggregates: Alignments { abi: 1, preferred: 8 },
            integers,
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            default_pointer: PointerLayout {
                bits: 64,
                index_bits: 64,
                alignments: Alignments::both(8),
            },
            other_pointers: BTreeMap::new(),
            address_space_names: BTreeMap::new(),
            non_integral: BTreeSet::new(),
            legal_integers: BTreeSet::new(),
        }
    }
}

impl DataLayout {
    /// Whether the most significant byte has the lowest address.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The width of a pointer.
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width at which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// Whether a pointer's bits are unstable, or are not all of its state.
    pub fn is_non_integral(&self, address_space: u32) -> bool {
        self.non_integral.contains(&address_space)
    }

    /// Whether the machine has registers of this width.
    pub fn is_legal_integer(&self, width: u32) -> bool {
        self.legal_integers.contains(&width)
    }

    /// The widest integer register, if the layout lists any.
    pub fn largest_legal_integer(&self) -> Option<u32> {
        self.legal_integers.last().copied()
    }

    /// The address space of functions.
    pub fn program_address_space(&self) -> u32 {
        self.program_address_space
    }

    /// The address space of the stack.
    pub fn alloca_address_space(&self) -> u32 {
        self.alloca_address_space
    }

    /// The address space of the variables that passes create.
    pub fn global_address_space(&self) -> u32 {
        self.global_address_space
    }

    /// The address space that a `p2(name)` specification named.
    pub fn named_address_space(&self, name: &[u8]) -> Option<u32> {
        self.address_space_names.get(str::from_utf8(name).ok()?).copied()
    }

    /// The alignment, in bytes, that the stack has without being realigned.
    pub fn stack_alignment(&self) -> Option<u64> {
        self.stack_alignment
    }

    /// What is known about the low bits of a function's address.
    pub fn function_pointer_alignment(&self) -> Option<FunctionPointerAlignment> {
        self.function_pointers
    }

    /// The alignment of the narrowest listed integer that holds `width` bits, or else of the widest.
    pub fn int_alignment(&self, width: u32) -> Alignments {
        let listed = self.integers.range(width..).next().or_else(|| self.integers.last_key_value());
        listed.map_or(Alignments::both(1), |(_, alignments)| *alignments)
    }

    /// The alignment of a float type of `width` bits.
    pub fn float_alignment(&self, width: u32) -> Alignments {
        self.floats.get(&width).copied().unwrap_or_else(|| Alignments::natural(width.into()))
    }

    /// The alignment of a vector of `bits` bits in all.
    pub fn vector_alignment(&self, bits: u64) -> Alignments {
        let listed = u32::try_from(bits).ok().and_then(|bits| self.vectors.get(&bits));
        listed.copied().unwrap_or_else(|| Alignments::natural(bits))
    }

    /// The alignment of a pointer.
    pub fn pointer_alignment(&self, address_space: u32) -> Alignments {
        self.pointer(address_space).alignments
    }

    /// The least alignment of a struct that is not packed.
    pub fn aggregate_alignment(&self) -> Alignments {
        self.aggregates
    }

    #[inline]
    fn pointer(&self, address_space: u32) -> &PointerLayout {
        let other = (address_space != 0).then(|| self.other_pointers.get(&address_space));
        other.flatten().unwrap_or(&self.default_pointer)
    }
}

impl DataLayout {
    /// Reads a layout string. What it leaves out keeps its default.
    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let mut layout = Self::default();
        if text.is_empty() {
            return Ok(layout);
        }
        for specification in String::from_utf8_lossy(text).split('-') {
            layout.apply(specification).map_err(|cause| {
                format!("invalid data layout specification '{specification}': {cause}")
            })?;
        }
        Ok(layout)
    }

    fn apply(&mut self, specification: &str) -> Result<(), &'static str> {
        let (letter, rest) = specification.split_at_checked(1).ok_or("expected a letter")?;
        let fields: Vec<&str> = rest.split(':').collect();
        match (letter, &fields[..]) {
            ("e" | "E", [""]) => self.big_endian = letter == "E",
            ("m", ["", "e" | "l" | "m" | "o" | "x" | "w" | "a"]) | ("s", _) => {}
            ("P", [space]) => self.program_address_space = address_space(space)?,
            ("A", [space]) => self.alloca_address_space = address_space(space)?,
            ("G", [space]) => self.global_address_space = address_space(space)?,
            ("S", [bits]) => self.stack_alignment = Some(alignment(bits)?),
            ("F", [field]) => self.function_pointers = Some(function_pointers(field)?),
            ("n", ["i", spaces @ ..]) if !spaces.is_empty() => {
                for space in spaces {
                    self.mark_non_integral(address_space(space)?)?;
                }
            }
            ("n", widths) => {
                for width in widths {
                    self.legal_integers.insert(size(width)?);
                }
            }
            ("i" | "f" | "v", [bits, abi, preferred @ ..]) if preferred.len() <= 1 => {
                self.set_primitive(letter, size(bits)?, alignments(alignment(abi)?, preferred)?)?;
            }
            ("a", ["" | "0", abi, preferred @ ..]) if preferred.len() <= 1 => {
                let abi = if *abi == "0" { 1 } else { alignment(abi)? };
                self.aggregates = alignments(abi, preferred)?;
            }
            ("p", [head, bits, abi, optional @ ..]) if optional.len() <= 2 => {
                self.set_pointer(head, pointer_layout(bits, abi, optional)?)?;
            }
            _ => return Err("unknown letter, or the wrong fields for it"),
        }
        Ok(())
    }

    fn set_primitive(
        &mut self,
        letter: &str,
        bits: u32,
        alignments: Alignments,
    ) -> Result<(), &'static str> {
        let table = match letter {
            "i" if bits == 8 && alignments.abi != 1 => return Err("i8 must be aligned to 8 bits"),
            "i" => &mut self.integers,
            "f" => &mut self.floats,
            _ => &mut self.vectors,
        };
        table.insert(bits, alignments);
        Ok(())
    }

    /// `head` is what stands between `p` and the first colon: flags, a number and a name.
    fn set_pointer(&mut self, head: &str, pointer: PointerLayout) -> Result<(), &'static str> {
        let unflagged = head.trim_start_matches(['u', 'e']);
        let (number, name) = match unflagged.strip_suffix(')').and_then(|rest| rest.split_once('('))
        {
            Some((number, name)) => (number, Some(name)),
            None => (unflagged, None),
        };
        let space = if number.is_empty() { 0 } else { address_space(number)? };
        if unflagged.len() != head.len() {
            self.mark_non_integral(space)?;
        }
        if let Some(name) = name {
            if matches!(name, "" | "P" | "G" | "A") {
                return Err("an address space's name cannot be empty, 'P', 'G' or 'A'");
            }
            if self.address_space_names.insert(name.to_owned(), space).is_some() {
                return Err("another address space has this name");
            }
        }
        if space == 0 {
            self.default_pointer = pointer;
        } else {
            self.other_pointers.insert(space, pointer);
        }
        Ok(())
    }

    fn mark_non_integral(&mut self, space: u32) -> Result<(), &'static str> {
        if space == 0 {
            return Err("address space 0 is always integral");
        }
        self.non_integral.insert(space);
        Ok(())
    }
}

fn number_of_bits(field: &str, bits: u32) -> Option<u32> {
    field.parse().ok().filter(|number| !field.starts_with('+') && *number < 1 << bits)
}

fn address_space(field: &str) -> Result<u32, &'static str> {
    number_of_bits(field, 24).ok_or("an address space is a number below 2^24")
}

fn size(field: &str) -> Result<u32, &'static str> {
    number_of_bits(field, 24)
        .filter(|&bits| bits != 0)
        .ok_or("a size is a number from 1 to 2^24 - 1")
}

/// Reads an alignment in bits and gives it in bytes.
fn alignment(field: &str) -> Result<u64, &'static str> {
    let bits = number_of_bits(field, 16).filter(|bits| bits.is_power_of_two() && *bits >= 8);
    bits.map(|bits| u64::from(bits / 8)).ok_or("an alignment is a power of two from 8 to 32768")
}

/// Pairs `abi` with the preferred alignment, which is the first of `optional` fields.
fn alignments(abi: u64, optional: &[&str]) -> Result<Alignments, &'static str> {
    let preferred = optional.first().map_or(Ok(abi), |field| alignment(field))?;
    if preferred < abi {
        return Err("the preferred alignment is less than the required one");
    }
    Ok(Alignments { abi, preferred })
}

fn pointer_layout(bits: &str, abi: &str, optional: &[&str]) -> Result<PointerLayout, &'static str> {
    let bits = size(bits)?;
    let index_bits = optional.get(1).map_or(Ok(bits), |field| size(field))?;
    if index_bits > bits {
        return Err("the index is wider than the pointer");
    }
    Ok(PointerLayout { bits, index_bits, alignments: alignments(alignment(abi)?, optional)? })
}

fn function_pointers(field: &str) -> Result<FunctionPointerAlignment, &'static str> {
    match field.split_at_checked(1) {
        Some(("i", bits)) => alignment(bits).map(FunctionPointerAlignment::Independent),
        Some(("n", bits)) => alignment(bits).map(FunctionPointerAlignment::AtLeast),
        _ => Err("expected 'Fi' or 'Fn'"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unlisted_types_fall_back() {
        let layout = DataLayout::default();
        assert_eq!(layout.int_alignment(1), Alignments::both(1));
        assert_eq!(layout.int_alignment(24), Alignments::both(4));
        assert_eq!(layout.int_alignment(256), Alignments { abi: 4, preferred: 8 });
        assert_eq!(layout.float_alignment(80), Alignments::both(16));
        assert_eq!(layout.vector_alignment(96), Alignments::both(16));
    }

    #[test]
    fn reads_each_kind_of_specification() {
        let text = b"E-m:e-p:32:16:32-p3(shared):64:64:64:24-ni:5-n8:32-S64-Fn16-A5-a:0:16-v96:32";
        let layout = DataLayout::parse(text).unwrap();
        assert!(layout.is_big_endian() && layout.is_non_integral(5));
        assert_eq!((layout.pointer_bits(9), layout.index_bits(3)), (32, 24));
        assert_eq!(layout.pointer_alignment(0), Alignments { abi: 2, preferred: 4 });
        assert_eq!(layout.named_address_space(b"shared"), Some(3));
        assert_eq!(layout.largest_legal_integer(), Some(32));
        assert_eq!((layout.stack_alignment(), layout.alloca_address_space()), (Some(8), 5));
        assert_eq!(layout.function_pointer_alignment(), Some(FunctionPointerAlignment::AtLeast(2)));
        assert_eq!(layout.vector_alignment(96), Alignments::both(4));
    }

    #[test]
    fn refuses_malformed_specifications() {
        for text in ["e-", "q", "i8:16", "i32:24", "i32:32:16", "p:32:32:32:64", "ni:0", "n0", "é"]
        {
            assert!(DataLayout::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
