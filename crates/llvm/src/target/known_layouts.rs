//! The data layout of each target, for modules that give only a triple.

use super::triple::{Architecture, ObjectFormat, Triple, starts_with_any};

const GPU_VECTORS: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";

impl Triple<'_> {
    /// The layout string that a module with this triple and no layout of its own gets.
    pub fn data_layout(&self) -> Option<String> {
        let order = if self.is_big_endian() { "E" } else { "e" };
        let layout = self
            .template()?
            .replace("MANGLING", self.mangling())
            .replace("GPU_VECTORS", GPU_VECTORS)
            .replace("MIXED_POINTERS", MIXED_POINTERS);
        Some(format!("{order}-{layout}"))
    }

    fn mangling(&self) -> &'static str {
        match self.object_format() {
            ObjectFormat::Coff if !starts_with_any(self.system, "win uefi") => "m:e",
            ObjectFormat::Coff
                if self.architecture() == Some(Architecture::X86) && !self.is_wide() =>
            {
                "m:x"
            }
            ObjectFormat::Coff => "m:w",
            ObjectFormat::Goff => "m:l",
            ObjectFormat::MachO => "m:o",
            ObjectFormat::XCoff => "m:a",
            ObjectFormat::Elf | ObjectFormat::Wasm => "m:e",
        }
    }

    /// The layout after its byte order. Words in capitals stand for shared pieces.
    fn template(&self) -> Option<&'static str> {
        use Architecture::*;
        let wide = self.is_wide();
        Some(match self.architecture()? {
            AArch64 => self.aarch64(),
            Arm => self.arm(),
            Mips => self.mips(),
            PowerPc => self.power_pc(),
            Spir | SpirV => self.spir(),
            Wasm => self.wasm(),
            X86 => self.x86(),
            AmdGcn => {
                "m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-\
                 p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-GPU_VECTORS-v2048:2048-\
                 n32:64-S32-A5-G1-ni:7:8:9"
            }
            Arc => {
                "m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
            }
            Avr => "P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
            Bpf | LoongArch | RiscV if wide || self.processor.starts_with("bpf") => {
                "m:e-p:64:64-i64:64-i128:128-n32:64-S128"
            }
            Bpf | LoongArch | RiscV => "MANGLING-p:32:32-i64:64-n32-S128",
            Csky => {
                "m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32-v64:32:32-v128:32:32-\
                 a:0:32-Fi32-n32"
            }
            Dxil => {
                "m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-\
                 v48:16:16-v96:32:32-v192:64:64"
            }
            Hexagon => {
                "m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-\
                 f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
            }
            Lanai => "m:e-p:32:32-i64:64-a:0:32-n32-S64",
            M68k => "m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16",
            Msp430 => "m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
            Nvptx if wide => "p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
            Nvptx => "p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
            R600 => "m:e-p:32:32-GPU_VECTORS-v2048:2048-n32:64-S32-A5-G1",
            Sparc if wide => "m:e-i64:64-i128:128-n32:64-S128",
            Sparc => "m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64",
            SystemZ if self.system.starts_with("zos") => {
                "MANGLING-p1:32:32-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
            }
            SystemZ => "MANGLING-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
            Ve => {
                "m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64-v1024:64:64-\
                 v2048:64:64-v4096:64:64-v8192:64:64-v16384:64:64"
            }
            XCore => "m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32",
            Xtensa => "m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
            Other => return None,
        })
    }

    fn aarch64(&self) -> &'static str {
        match self.object_format() {
            ObjectFormat::MachO if self.processor.ends_with("_32") => {
                "m:o-p:32:32-MIXED_POINTERS-i64:64-i128:128-n32:64-S128-Fn32"
            }
            ObjectFormat::MachO => "m:o-MIXED_POINTERS-i64:64-i128:128-n32:64-S128-Fn32",
            ObjectFormat::Coff => {
                "m:w-MIXED_POINTERS-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32"
            }
            _ if self.environment.starts_with("gnu_ilp32") => {
                "m:e-p:32:32-MIXED_POINTERS-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
            }
            _ => "m:e-MIXED_POINTERS-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
        }
    }

    fn arm(&self) -> &'static str {
        let is_mach_o = self.object_format() == ObjectFormat::MachO;
        let has_old_abi = if is_mach_o {
            let is_microcontroller = self.processor.ends_with('m') && self.processor != "arm"
                || self.processor.contains("m.");
            self.is_darwin() && !is_microcontroller && self.environment != "eabi"
        } else {
            self.system.starts_with("netbsd") && !self.environment.contains("eabi")
        };
        match has_old_abi {
            true if is_mach_o && self.processor.ends_with("v7k") => {
                "MANGLING-p:32:32-Fi8-i64:64-a:0:32-n32-S128"
            }
            true => "MANGLING-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32",
            false => "MANGLING-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
        }
    }

    fn mips(&self) -> &'static str {
        if self.environment.contains("abin32")
            || self.processor.starts_with("mipsn32") && self.vendor.is_empty()
        {
            "m:e-p:32:32-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
        } else if self.is_wide() {
            "m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
        } else {
            "m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
        }
    }

    fn power_pc(&self) -> &'static str {
        let is_aix = self.system.starts_with("aix");
        let has_descriptors = self.is_big_endian()
            && !starts_with_any(self.system, "freebsd openbsd")
            && !self.environment.starts_with("musl");
        match (self.is_wide(), self.is_linux(), has_descriptors) {
            (false, ..) if is_aix => "MANGLING-p:32:32-Fi32-i64:64-n32-f64:32:64",
            (false, ..) => "MANGLING-p:32:32-Fn32-i64:64-n32",
            _ if is_aix => {
                "MANGLING-Fi64-i64:64-i128:128-n32:64-f64:32:64-S128-v256:256:256-v512:512:512"
            }
            _ if self.system.starts_with("lv2") => "MANGLING-p:32:32-Fi64-i64:64-i128:128-n32:64",
            (_, true, true) => {
                "MANGLING-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
            }
            (_, true, false) => {
                "MANGLING-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
            }
            (_, false, true) => "MANGLING-Fi64-i64:64-i128:128-n32:64",
            (_, false, false) => "MANGLING-Fn32-i64:64-i128:128-n32:64",
        }
    }

    fn spir(&self) -> &'static str {
        match (self.vendor, self.system) {
            _ if self.processor.starts_with("spirv32") => "p:32:32-GPU_VECTORS-n8:16:32:64-G1",
            _ if self.processor.starts_with("spirv") && !self.is_wide() => {
                "GPU_VECTORS-n8:16:32:64-G10"
            }
            ("amd", "amdhsa") => "GPU_VECTORS-n32:64-S32-G1-P4-A0",
            ("intel", _) => "GPU_VECTORS-n8:16:32:64-G1-P9-A0",
            _ => "GPU_VECTORS-n8:16:32:64-G1",
        }
    }

    fn wasm(&self) -> &'static str {
        match (self.is_wide(), self.system.starts_with("emscripten")) {
            (true, true) => {
                "m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-f128:64-n32:64-S128-ni:1:10:20"
            }
            (true, false) => "m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20",
            (false, true) => {
                "m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-f128:64-n32:64-S128-ni:1:10:20"
            }
            (false, false) => "m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20",
        }
    }

    fn x86(&self) -> &'static str {
        match self.is_wide() {
            true if starts_with_any(self.environment, "gnux32 muslx32") => {
                "MANGLING-p:32:32-MIXED_POINTERS-i64:64-i128:128-f80:128-n8:16:32:64-S128"
            }
            true => "MANGLING-MIXED_POINTERS-i64:64-i128:128-f80:128-n8:16:32:64-S128",
            _ if self.is_msvc() => {
                "MANGLING-p:32:32-MIXED_POINTERS-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"
            }
            _ if self.is_windows() => {
                "MANGLING-p:32:32-MIXED_POINTERS-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"
            }
            _ if self.is_darwin() => {
                "MANGLING-p:32:32-MIXED_POINTERS-i128:128-f64:32:64-f80:128-n8:16:32-S128"
            }
            _ if self.system.starts_with("elfiamcu") => {
                "MANGLING-p:32:32-MIXED_POINTERS-i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32"
            }
            _ => "MANGLING-p:32:32-MIXED_POINTERS-i128:128-f64:32:64-f80:32-n8:16:32-S128",
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::target::{DataLayout, Triple};

    #[test]
    fn a_triple_gives_width_and_byte_order() {
        for (triple, pointer_bits, is_big_endian) in [
            ("x86_64-pc-linux-gnu", 64, false),
            ("x86_64-pc-linux-gnux32", 32, false),
            ("arm64_32-apple-watchos", 32, false),
            ("armeb-none-eabi", 32, true),
            ("powerpc64-ibm-aix", 64, true),
            ("mipsel", 32, false),
            ("avr", 16, false),
            ("amdgcn-amd-amdhsa", 64, false),
        ] {
            let text = Triple::parse(triple.as_bytes()).data_layout().unwrap();
            let layout = DataLayout::parse(text.as_bytes()).unwrap();
            assert_eq!(
                (layout.pointer_bits(0), layout.is_big_endian()),
                (pointer_bits, is_big_endian),
                "{triple}"
            );
        }
        assert_eq!(Triple::parse(b"unknown").data_layout(), None);
    }
}
