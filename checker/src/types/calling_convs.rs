//! How IR spells each `CallingConv::` id.

/// An id that has no keyword goes by its number.
const SPELLINGS: [(&str, &str); 58] = [
    ("C", "ccc"),
    ("Fast", "fastcc"),
    ("Cold", "coldcc"),
    ("GHC", "ghccc"),
    ("HiPE", "cc 11"),
    ("WebKit_JS", "cc 12"),
    ("AnyReg", "anyregcc"),
    ("PreserveMost", "preserve_mostcc"),
    ("PreserveAll", "preserve_allcc"),
    ("Swift", "swiftcc"),
    ("CXX_FAST_TLS", "cxx_fast_tlscc"),
    ("Tail", "tailcc"),
    ("CFGuard_Check", "cfguard_checkcc"),
    ("SwiftTail", "swifttailcc"),
    ("PreserveNone", "preserve_nonecc"),
    ("X86_StdCall", "x86_stdcallcc"),
    ("X86_FastCall", "x86_fastcallcc"),
    ("ARM_APCS", "arm_apcscc"),
    ("ARM_AAPCS", "arm_aapcscc"),
    ("ARM_AAPCS_VFP", "arm_aapcs_vfpcc"),
    ("MSP430_INTR", "msp430_intrcc"),
    ("X86_ThisCall", "x86_thiscallcc"),
    ("PTX_Kernel", "ptx_kernel"),
    ("PTX_Device", "ptx_device"),
    ("SPIR_FUNC", "spir_func"),
    ("SPIR_KERNEL", "spir_kernel"),
    ("Intel_OCL_BI", "intel_ocl_bicc"),
    ("X86_64_SysV", "x86_64_sysvcc"),
    ("Win64", "win64cc"),
    ("X86_VectorCall", "x86_vectorcallcc"),
    ("HHVM", "cc 81"),
    ("HHVM_C", "cc 82"),
    ("X86_INTR", "x86_intrcc"),
    ("AVR_INTR", "avr_intrcc"),
    ("AVR_SIGNAL", "avr_signalcc"),
    ("AVR_BUILTIN", "cc 86"),
    ("AMDGPU_VS", "amdgpu_vs"),
    ("AMDGPU_GS", "amdgpu_gs"),
    ("AMDGPU_PS", "amdgpu_ps"),
    ("AMDGPU_CS", "amdgpu_cs"),
    ("AMDGPU_KERNEL", "amdgpu_kernel"),
    ("X86_RegCall", "x86_regcallcc"),
    ("AMDGPU_HS", "amdgpu_hs"),
    ("MSP430_BUILTIN", "cc 94"),
    ("AMDGPU_LS", "amdgpu_ls"),
    ("AMDGPU_ES", "amdgpu_es"),
    ("AArch64_VectorCall", "aarch64_vector_pcs"),
    ("AArch64_SVE_VectorCall", "aarch64_sve_vector_pcs"),
    ("WASM_EmscriptenInvoke", "cc 99"),
    ("AMDGPU_Gfx", "amdgpu_gfx"),
    ("M68k_INTR", "cc 101"),
    ("AMDGPU_CS_Chain", "amdgpu_cs_chain"),
    ("AMDGPU_CS_ChainPreserve", "amdgpu_cs_chain_preserve"),
    ("M68k_RTD", "m68k_rtdcc"),
    ("GRAAL", "graalcc"),
    ("ARM64EC_Thunk_X64", "cc 108"),
    ("ARM64EC_Thunk_Native", "cc 109"),
    ("RISCV_VectorCall", "riscv_vector_cc"),
];

/// Keywords that older versions have for ids which now go by number.
const OLD_KEYWORDS: [(&str, &str); 3] =
    [("WebKit_JS", "webkit_jscc"), ("HHVM", "hhvmcc"), ("HHVM_C", "hhvm_ccc")];

/// A keyword, or `cc` and a number. An id of the tree's own is looked up in `header`, the text of
/// its llvm/IR/CallingConv.h.
pub fn spelling(id: &str, header: impl FnOnce() -> Option<String>) -> Option<String> {
    let known = SPELLINGS.iter().find(|(name, _)| *name == id).map(|(_, spelling)| (*spelling).to_owned());
    known.or_else(|| Some(format!("cc {}", numbered(&header()?).find(|it| it.0 == id)?.1)))
}

/// The other way round.
pub fn id(spelling: &str, header: impl FnOnce() -> Option<String>) -> Option<String> {
    let known = SPELLINGS.iter().chain(&OLD_KEYWORDS).find(|it| it.1 == spelling).map(|it| it.0.to_owned());
    known.or_else(|| {
        let number: u32 = spelling.strip_prefix("cc ")?.parse().ok()?;
        let general = [(0, "C"), (8, "Fast"), (9, "Cold"), (10, "GHC")].into_iter().find(|it| it.0 == number);
        general
            .map(|it| it.1.to_owned())
            .or_else(|| Some(numbered(&header()?).filter(|it| it.1 == number).last()?.0.to_owned()))
    })
}

/// A keyword that is not listed is known by its ending, so that it is never taken for an attribute.
pub(super) fn is_keyword(word: &str) -> bool {
    SPELLINGS.iter().any(|it| it.1 == word) || word.ends_with("cc")
}

fn numbered(header: &str) -> impl Iterator<Item = (&str, u32)> {
    let assignments = header.lines().filter_map(|line| line.split_once('='));
    assignments.filter_map(|(name, value)| {
        Some((name.trim(), value.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_of_the_trees_own_goes_by_number() {
        let header = || Some("enum {\n  Fast = 8,\n  Tape_Leaf = 200, // ours\n};".to_owned());
        assert_eq!(spelling("Fast", header).unwrap(), "fastcc");
        assert_eq!(spelling("Tape_Leaf", header).unwrap(), "cc 200");
        assert_eq!(spelling("Tape", header), None);
        assert_eq!(id("cc 200", header).unwrap(), "Tape_Leaf");
    }
}
