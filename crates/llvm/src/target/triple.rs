//! Target triples: `architecture-vendor-system-environment`.

/// A family of processors. Members differ in pointer width and byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is its architecture's name")]
pub enum Architecture {
    AArch64,
    AmdGcn,
    Arc,
    Arm,
    Avr,
    Bpf,
    Csky,
    Dxil,
    Hexagon,
    Lanai,
    LoongArch,
    M68k,
    Mips,
    Msp430,
    Nvptx,
    PowerPc,
    R600,
    RiscV,
    Sparc,
    Spir,
    SpirV,
    SystemZ,
    Ve,
    Wasm,
    X86,
    XCore,
    Xtensa,
    /// One that LLVM can name but has no data layout for.
    Other,
}

/// The kind of object file that a target uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is its format's name")]
pub enum ObjectFormat {
    Coff,
    Elf,
    Goff,
    MachO,
    Wasm,
    XCoff,
}

/// A target triple, split into its parts. Parts are taken by position, as they are written.
#[derive(Clone, Copy, Debug)]
pub struct Triple<'text> {
    pub(super) processor: &'text str,
    pub(super) vendor: &'text str,
    pub(super) system: &'text str,
    pub(super) environment: &'text str,
}

const APPLE_SYSTEMS: &str = "darwin macos ios tvos watchos bridgeos driverkit xros visionos";
const OTHER_SYSTEMS: &str = "dragonfly freebsd fuchsia kfreebsd linux lv2 managarm netbsd openbsd \
    solaris uefi win32 windows zos haiku rtems aix cuda nvcl amdhsa ps4 ps5 elfiamcu mesa3d amdpal \
    hermit hurd wasi emscripten shadermodel liteos serenity vulkan cheriotrtos cygwin msys mingw";
const VENDORS: &str = "apple pc scei sie fsl ibm img mti nvidia csr amd mesa suse oe intel meta";
const ENVIRONMENTS: &str = "eabi gnu code16 android musl msvc itanium cygnus coreclr simulator \
    macabi pixel vertex geometry hull domain compute library raygeneration intersection anyhit \
    closesthit miss callable mesh amplification rootsignature opencl ohos pauthtest llvm mlibc mtia";

/// Whether `part` starts with one of the space-separated `words`; a version may follow.
pub(super) fn starts_with_any(part: &str, words: &str) -> bool {
    words.split(' ').any(|word| part.starts_with(word))
}

fn architecture(processor: &str) -> Option<Architecture> {
    use Architecture::*;
    Some(match processor {
        "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => X86,
        "x86_64" | "x86_64h" | "amd64" => X86,
        "aarch64" | "aarch64_be" | "aarch64_32" | "aarch64_lfi" => AArch64,
        "arm64" | "arm64_32" | "arm64e" | "arm64ec" => AArch64,
        "powerpc" | "powerpcspe" | "powerpcle" | "powerpc64" | "powerpc64le" => PowerPc,
        "ppc" | "ppcle" | "ppc32" | "ppc32le" | "ppc64" | "ppc64le" | "ppu" => PowerPc,
        "riscv32" | "riscv64" | "riscv32be" | "riscv64be" => RiscV,
        "sparc" | "sparcel" | "sparcv9" | "sparc64" => Sparc,
        "bpf" | "bpfeb" | "bpfel" | "bpf_be" | "bpf_le" => Bpf,
        "loongarch32" | "loongarch64" => LoongArch,
        "nvptx" | "nvptx64" => Nvptx,
        "s390x" | "systemz" => SystemZ,
        "spir" | "spir64" => Spir,
        "wasm32" | "wasm64" => Wasm,
        "amdgcn" => AmdGcn,
        "arc" => Arc,
        "avr" => Avr,
        "csky" => Csky,
        "hexagon" => Hexagon,
        "lanai" => Lanai,
        "m68k" => M68k,
        "msp430" => Msp430,
        "r600" => R600,
        "ve" => Ve,
        "xcore" => XCore,
        "xtensa" => Xtensa,
        _ if starts_with_any(processor, "arm thumb xscale") => Arm,
        _ if processor.starts_with("mips") => Mips,
        _ if processor.starts_with("spirv") => SpirV,
        _ if processor.starts_with("dxil") => Dxil,
        _ if starts_with_any(processor, "tce amdil hsail kalimba shave renderscript") => Other,
        _ => return None,
    })
}

fn written_format(part: &str) -> Option<ObjectFormat> {
    use ObjectFormat::*;
    let endings = [
        ("xcoff", XCoff),
        ("coff", Coff),
        ("elf", Elf),
        ("goff", Goff),
        ("macho", MachO),
        ("wasm", Wasm),
    ];
    endings.into_iter().find(|(ending, _)| part.ends_with(ending)).map(|(_, format)| format)
}

/// The position that a recognised part has in a full triple.
fn position_of(part: &str) -> Option<usize> {
    if architecture(part).is_some() {
        Some(0)
    } else if VENDORS.split(' ').any(|vendor| vendor == part) {
        Some(1)
    } else if starts_with_any(part, APPLE_SYSTEMS) || starts_with_any(part, OTHER_SYSTEMS) {
        Some(2)
    } else {
        (starts_with_any(part, ENVIRONMENTS) || written_format(part).is_some()).then_some(3)
    }
}

impl<'text> Triple<'text> {
    /// Splits a triple. Any text is one; parts that are missing or unknown match nothing.
    pub fn parse(text: &'text [u8]) -> Self {
        let mut parts = str::from_utf8(text).unwrap_or_default().splitn(4, '-');
        let [processor, vendor, system, environment] =
            [(); 4].map(|()| parts.next().unwrap_or_default());
        Self { processor, vendor, system, environment }
    }

    /// Spells a triple as `-mtriple` does: known parts in their places, `unknown` in the gaps.
    /// A module's own triple is never respelled.
    pub fn normalize(text: &str) -> String {
        let mut parts: Vec<&str> = Vec::new();
        for part in text.split('-') {
            let position = position_of(part).unwrap_or(0).max(parts.len());
            parts.resize(position, "");
            parts.push(part);
        }
        if let [_, "none", "", _] = parts[..] {
            parts.swap(1, 2);
        }
        spell_out_windows(&mut parts);
        let parts: Vec<&str> =
            parts.iter().map(|&part| if part.is_empty() { "unknown" } else { part }).collect();
        parts.join("-")
    }

    /// The processor family, or `None` for a name that LLVM does not know.
    pub fn architecture(&self) -> Option<Architecture> {
        architecture(self.processor)
    }

    /// Whether the triple names a processor that LLVM does not know, which `opt` refuses.
    pub fn has_unrecognized_architecture(&self) -> bool {
        self.architecture().is_none() && !matches!(self.processor, "" | "unknown")
    }

    /// The first part of the triple, such as `x86_64`.
    pub fn processor(&self) -> &'text str {
        self.processor
    }

    /// Whether the system is macOS, iOS or one of their kin.
    pub fn is_darwin(&self) -> bool {
        starts_with_any(self.system, APPLE_SYSTEMS)
    }

    /// Whether the system is Windows, with any C library.
    pub fn is_windows(&self) -> bool {
        starts_with_any(self.system, "windows win32")
    }

    /// Whether the system is Windows with Microsoft's C library.
    pub fn is_msvc(&self) -> bool {
        let is_named = starts_with_any(self.environment, ENVIRONMENTS);
        self.is_windows() && (!is_named || self.environment.starts_with("msvc"))
    }

    /// Whether the system's C library comes from BSD.
    pub fn is_bsd(&self) -> bool {
        self.is_darwin() || starts_with_any(self.system, "freebsd")
    }

    /// Whether the system is Linux.
    pub fn is_linux(&self) -> bool {
        self.system.starts_with("linux")
    }

    /// The format that the triple names, or else the usual one for its processor and system.
    pub fn object_format(&self) -> ObjectFormat {
        use Architecture::*;
        let is_coff = self.is_windows() || self.system.starts_with("uefi");
        written_format(self.environment).unwrap_or(match self.architecture() {
            Some(AArch64 | Arm) if self.is_big_endian() => ObjectFormat::Elf,
            None | Some(AArch64 | Arm | X86) if is_coff => ObjectFormat::Coff,
            None | Some(AArch64 | Arm | X86) if self.is_darwin() => ObjectFormat::MachO,
            Some(PowerPc) if self.is_darwin() && self.is_big_endian() => ObjectFormat::MachO,
            Some(PowerPc) if self.system.starts_with("aix") => ObjectFormat::XCoff,
            Some(SystemZ) if self.system.starts_with("zos") => ObjectFormat::Goff,
            Some(Wasm) => ObjectFormat::Wasm,
            _ => ObjectFormat::Elf,
        })
    }

    pub(super) fn is_big_endian(&self) -> bool {
        use Architecture::*;
        match self.architecture() {
            Some(Lanai | M68k | SystemZ) => true,
            Some(Mips | Sparc) => !self.processor.ends_with("el"),
            Some(PowerPc) => !self.processor.ends_with("le"),
            Some(Arm) => self.processor.contains("eb"),
            _ => self.processor.ends_with("be") || self.processor.ends_with("eb"),
        }
    }

    /// Whether this is the 64-bit member of a family that has two widths.
    pub(crate) fn is_wide(&self) -> bool {
        self.processor.contains("64") || starts_with_any(self.processor, "sparcv9 ppu mipsn32")
    }
}

/// `win32`, `mingw32` and `cygwin` are all `windows`, told apart by the environment.
fn spell_out_windows(parts: &mut Vec<&str>) {
    let Some(&system) = parts.get(2) else { return };
    let environment = if system.starts_with("mingw") {
        "gnu"
    } else if starts_with_any(system, "cygwin msys") {
        "cygnus"
    } else if starts_with_any(system, "windows win32") {
        parts
            .get(3)
            .copied()
            .filter(|&part| position_of(part) == Some(3) && part != "coff")
            .unwrap_or("msvc")
    } else {
        return;
    };
    parts.resize(parts.len().max(4), "");
    parts[2..4].copy_from_slice(&["windows", environment]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizing_puts_parts_in_their_places() {
        for (written, normal) in [
            ("x86_64", "x86_64"),
            ("x86_64--", "x86_64-unknown-unknown"),
            ("x86_64-linux-gnu", "x86_64-unknown-linux-gnu"),
            ("arm-none-eabi", "arm-unknown-none-eabi"),
            ("riscv32-elf", "riscv32-unknown-unknown-elf"),
            ("i686-mingw32", "i686-unknown-windows-gnu"),
            ("x86_64-win32", "x86_64-unknown-windows-msvc"),
        ] {
            assert_eq!(Triple::normalize(written), normal);
        }
    }
}
