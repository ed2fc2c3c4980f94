//! Takes a triple apart, and finds the triples that a backend tells apart.

use itertools::Itertools;

use super::{Arg, Eval, Found, Item, Path, Value};
use crate::span::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TriplePart {
    SubArchitecture,
    System,
    Environment,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Architecture {
    /// As `Triple::ArchType` has it.
    pub name: &'static str,
    /// The usual one first. One that ends in `*` may go on with a version.
    spellings: &'static [&'static str],
    pub bits: u32,
    pub is_little_endian: bool,
}

const fn little(name: &'static str, bits: u32, spellings: &'static [&'static str]) -> Architecture {
    Architecture { name, spellings, bits, is_little_endian: true }
}

const fn big(name: &'static str, bits: u32, spellings: &'static [&'static str]) -> Architecture {
    Architecture { name, spellings, bits, is_little_endian: false }
}

/// Any other is spelled as it is named, and its width and byte order are unknown.
pub(crate) const ARCHITECTURES: [Architecture; 50] = [
    little("aarch64", 64, &["aarch64", "arm64", "arm64e", "arm64ec"]),
    big("aarch64_be", 64, &[]),
    little("aarch64_32", 32, &["arm64_32"]),
    little("amdgcn", 64, &[]),
    little("arc", 32, &[]),
    big("armeb", 32, &["armeb", "armebv*"]),
    little("arm", 32, &["arm", "armv*", "xscale"]),
    little("avr", 16, &[]),
    big("bpfeb", 64, &[]),
    little("bpfel", 64, &["bpfel", "bpf"]),
    little("csky", 32, &[]),
    little("dxil", 32, &[]),
    little("hexagon", 32, &[]),
    big("lanai", 32, &[]),
    little("loongarch32", 32, &[]),
    little("loongarch64", 64, &[]),
    big("m68k", 32, &[]),
    big("mips", 32, &["mips", "mipseb", "mipsisa32r6", "mipsr6"]),
    little("mipsel", 32, &["mipsel", "mipsisa32r6el", "mipsr6el"]),
    big("mips64", 64, &["mips64", "mips64eb", "mipsisa64r6", "mips64r6"]),
    little("mips64el", 64, &["mips64el", "mipsisa64r6el", "mips64r6el"]),
    little("msp430", 16, &[]),
    little("nvptx", 32, &[]),
    little("nvptx64", 64, &[]),
    big("ppc", 32, &["powerpc", "ppc32", "powerpcspe"]),
    little("ppcle", 32, &["powerpcle", "ppc32le"]),
    big("ppc64", 64, &["powerpc64"]),
    little("ppc64le", 64, &["powerpc64le"]),
    little("r600", 32, &[]),
    little("riscv32", 32, &[]),
    little("riscv64", 64, &[]),
    big("riscv32be", 32, &[]),
    big("riscv64be", 64, &[]),
    big("sparc", 32, &[]),
    little("sparcel", 32, &[]),
    big("sparcv9", 64, &["sparcv9", "sparc64"]),
    little("spirv", 64, &[]),
    little("spirv32", 32, &[]),
    little("spirv64", 64, &[]),
    big("systemz", 64, &["s390x"]),
    big("thumbeb", 32, &["thumbeb", "thumbebv*"]),
    little("thumb", 32, &["thumb", "thumbv*"]),
    little("ve", 64, &[]),
    little("wasm32", 32, &[]),
    little("wasm64", 64, &[]),
    little("x86", 32, &["i686", "i386", "i486", "i586", "i786"]),
    little("x86_64", 64, &["x86_64", "amd64", "x86_64h"]),
    little("xcore", 32, &[]),
    little("xtensa", 32, &[]),
    little("UnknownArch", 0, &[""]),
];

/// Each system's name, its spelling, and its usual vendor. The commonest come first.
const SYSTEMS: [(&str, &str, &str); 31] = [
    ("Linux", "linux", "unknown"),
    ("Win32", "windows", "pc"),
    ("MacOSX", "macos", "apple"),
    ("IOS", "ios", "apple"),
    ("Darwin", "darwin", "apple"),
    ("WatchOS", "watchos", "apple"),
    ("TvOS", "tvos", "apple"),
    ("XROS", "xros", "apple"),
    ("DriverKit", "driverkit", "apple"),
    ("AIX", "aix", "ibm"),
    ("ZOS", "zos", "ibm"),
    ("FreeBSD", "freebsd", "unknown"),
    ("NetBSD", "netbsd", "unknown"),
    ("OpenBSD", "openbsd", "unknown"),
    ("DragonFly", "dragonfly", "unknown"),
    ("KFreeBSD", "kfreebsd", "unknown"),
    ("Fuchsia", "fuchsia", "unknown"),
    ("Solaris", "solaris", "pc"),
    ("Haiku", "haiku", "unknown"),
    ("Hurd", "hurd", "pc"),
    ("NaCl", "nacl", "unknown"),
    ("UEFI", "uefi", "unknown"),
    ("ELFIAMCU", "elfiamcu", "pc"),
    ("PS4", "ps4", "scei"),
    ("PS5", "ps5", "sie"),
    ("WASI", "wasi", "unknown"),
    ("Emscripten", "emscripten", "unknown"),
    ("AMDHSA", "amdhsa", "amd"),
    ("AMDPAL", "amdpal", "amd"),
    ("Mesa3D", "mesa3d", "mesa"),
    ("CUDA", "cuda", "nvidia"),
];

/// Each is spelled as its name in lower case.
const ENVIRONMENTS: [&str; 27] = [
    "GNU",
    "MSVC",
    "GNUEABIHF",
    "GNUEABI",
    "EABIHF",
    "EABI",
    "GNUX32",
    "GNUABIN32",
    "GNUABI64",
    "GNUILP32",
    "GNUF32",
    "GNUF64",
    "GNUSF",
    "Musl",
    "MuslEABIHF",
    "MuslEABI",
    "MuslX32",
    "MuslABIN32",
    "MuslABI64",
    "MuslF32",
    "MuslSF",
    "Android",
    "Itanium",
    "Cygnus",
    "CoreCLR",
    "Simulator",
    "MacABI",
];

/// The versions of an architecture that have an ABI of their own.
const VARIANTS: [&str; 3] = ["arm64ec-pc-windows-msvc", "arm64e-apple-ios", "armv7k-apple-watchos"];

const VENDORS: [&str; 8] = ["Apple", "PC", "SCEI", "IBM", "NVIDIA", "AMD", "Mesa", "SUSE"];
const FORMATS: [&str; 6] = ["XCOFF", "COFF", "ELF", "GOFF", "MachO", "Wasm"];

impl Architecture {
    pub(crate) fn named(name: &'static str) -> Self {
        ARCHITECTURES.into_iter().find(|it| it.name == name).unwrap_or(little(name, 0, &[]))
    }

    pub(crate) fn spelling(self) -> &'static str {
        self.spellings.first().unwrap_or(&self.name)
    }
}

pub(crate) fn architecture_of(triple: &str) -> Architecture {
    let word = triple.split('-').next().unwrap_or_default();
    let is_spelling = |it: &&str| it.strip_suffix('*').map_or(*it == word, |start| word.starts_with(start));
    let known = ARCHITECTURES.into_iter().find(|it| it.name == word || it.spellings.iter().any(is_spelling));
    match known {
        Some(it) if word.ends_with("eb") && matches!(it.name, "arm" | "thumb") => {
            Architecture::named(Name::from(&*format!("{}eb", it.name)).as_ref())
        }
        known => known.unwrap_or(Architecture::named(Name::from(word).as_ref())),
    }
}

fn sub_architecture(word: &str) -> String {
    let version = ["armebv", "thumbebv", "armv", "thumbv"].iter().find_map(|start| word.strip_prefix(start));
    let version = version
        .map(|it| it.trim_end_matches("eb").replace(".main", "_mainline").replace(".base", "_baseline"));
    match (word, version.as_deref()) {
        (_, Some("7a" | "7r" | "7l")) => "ARMSubArch_v7".into(),
        (_, Some(version @ ("8a" | "9a"))) => format!("ARMSubArch_v{}", &version[..1]),
        (_, Some(version)) => format!("ARMSubArch_v{}", version.replace('.', "_")),
        ("arm64e" | "arm64ec", _) => format!("AArch64SubArch_{word}"),
        ("powerpcspe", _) => "PPCSubArch_spe".into(),
        _ if word.starts_with("mips") && word.contains("r6") => "MipsSubArch_r6".into(),
        _ => "NoSubArch".into(),
    }
}

/// In the order of the fields of the prelude's `Triple`. Components are known by their spelling and
/// not by their position, as after `Triple::normalize`.
fn split(run: &Eval, triple: &str) -> Vec<Value> {
    let (word, rest) = triple.split_once('-').unwrap_or((triple, ""));
    let rest = rest
        .replace("win32", "windows")
        .replace("mingw32", "windows-gnu")
        .replace("cygwin", "windows-cygnus");
    let starts = |spelling: &str| {
        rest.split('-').any(|it| it.get(..spelling.len()).is_some_and(|it| it.eq_ignore_ascii_case(spelling)))
    };
    let architecture = architecture_of(word);
    let (system, _, usual_vendor) =
        SYSTEMS.into_iter().find(|it| starts(it.1)).unwrap_or(("UnknownOS", "", ""));
    let unsaid = if system == "Win32" { "MSVC" } else { "UnknownEnvironment" };
    let environment =
        ENVIRONMENTS.into_iter().filter(|it| starts(it)).max_by_key(|it| it.len()).unwrap_or(unsaid);
    let usual_format = match system {
        "Win32" | "UEFI" => "COFF",
        "AIX" => "XCOFF",
        "ZOS" => "GOFF",
        _ if usual_vendor == "apple" => "MachO",
        _ if architecture.name.starts_with("wasm") => "Wasm",
        _ => "ELF",
    };
    let is_component = |name: &&str| rest.split('-').any(|it| it.eq_ignore_ascii_case(name));
    let symbol = |name: &str| Value::Symbol(name.into());
    let known = |value: Value| if architecture.bits > 0 || word.is_empty() { value } else { run.unknown() };
    vec![
        word.into(),
        symbol(architecture.name),
        Item::TriplePart(TriplePart::SubArchitecture, (*sub_architecture(word)).into()).into(),
        symbol(VENDORS.into_iter().find(is_component).unwrap_or("UnknownVendor")),
        Item::TriplePart(TriplePart::System, system.into()).into(),
        Item::TriplePart(TriplePart::Environment, environment.into()).into(),
        symbol(FORMATS.into_iter().find(is_component).unwrap_or(usual_format)),
        known(Value::unsigned(architecture.bits)),
        known(architecture.is_little_endian.into()),
    ]
}

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    Ok(match (path.name.as_ref(), arguments) {
        ("splitTriple", [text]) => {
            text.value.text().map(|text| split(run, text)).map(|fields| run.new_list(fields))
        }
        ("environmentStartsWith", [own, start]) => {
            own.value.item().zip(start.value.text()).and_then(|(own, start)| {
                let Item::TriplePart(part, own) = own else { return None };
                note(run, part, start.into());
                Some(own.starts_with(start).into())
            })
        }
        _ => None,
    })
}

fn note(run: &mut Eval, part: TriplePart, name: Name) {
    super::add_new(&mut run.host.session.asked.triple, (part, name));
}

pub(crate) fn is_equal(run: &mut Eval, part: TriplePart, own: Name, other: Value) -> Option<bool> {
    let other = if let Value::Host(Item::TriplePart(_, other)) = other { other } else { other.symbol()? };
    note(run, part, other);
    Some(own == other)
}

/// Whether two values of one part of a triple would both equal, or both start with, each name that was asked about.
pub(crate) fn answer_alike(part: TriplePart, values: [Name; 2], asked: &[(TriplePart, Name)]) -> bool {
    let mut names = asked.iter().filter(|it| it.0 == part).map(|it| it.1);
    values[0] == values[1]
        || names.all(|name| values.iter().map(|&it| (it == name, it.starts_with(&*name))).all_equal())
}

/// A triple for each system and environment that code for this architecture has asked about.
pub(crate) fn triples_asked_for(architecture: &str, asked: &[(TriplePart, Name)]) -> Vec<String> {
    let was_asked = |part, name: &str| asked.contains(&(part, name.into()));
    let systems = SYSTEMS.into_iter().filter(|it| was_asked(TriplePart::System, it.0));
    let systems = systems.map(|(_, system, vendor)| match system {
        "linux" => format!("{architecture}-{vendor}-linux-gnu"),
        "windows" => format!("{architecture}-{vendor}-windows-msvc"),
        _ => format!("{architecture}-{vendor}-{system}"),
    });
    let environments =
        ENVIRONMENTS.into_iter().filter(|it| was_asked(TriplePart::Environment, it)).map(|name| {
            let system = match name {
                "MSVC" | "Itanium" | "Cygnus" | "CoreCLR" => "pc-windows",
                "Simulator" | "MacABI" => "apple-ios",
                "EABI" | "EABIHF" => "unknown-none",
                _ => "unknown-linux",
            };
            format!("{architecture}-{system}-{}", name.to_lowercase())
        });
    let variants = VARIANTS.into_iter().filter(|triple| {
        let word = triple.split('-').next().unwrap_or_default();
        architecture_of(word).name == architecture_of(architecture).name
            && was_asked(TriplePart::SubArchitecture, &sub_architecture(word))
    });
    systems.chain(environments).chain(variants.map(str::to_owned)).unique().collect()
}
