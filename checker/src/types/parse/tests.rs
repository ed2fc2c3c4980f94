use crate::types::{Signature, ValueType};

fn read(text: &str) -> String {
    let opaque = [ValueType::from_record("x86mmx", 64)];
    let signature = Signature::parse(text, &opaque).unwrap();
    assert_eq!(Signature::parse(&signature.to_string(), &opaque).as_ref(), Ok(&signature), "{text}");
    signature.to_string()
}

#[track_caller]
fn refuses(text: &str, token: &str, message: &str) {
    let error = Signature::parse(text, &[]).unwrap_err();
    assert_eq!((&text[error.range], &*error.message), (token, message));
}

#[test]
fn reads_ir() {
    assert_eq!(
        read(
            "i8 signext, double, <4 x float>, {i32, i8}, [4 x double], ptr byval([3 x i32]) align 4, ..., i32"
        ),
        "i8 signext, f64, v4f32, {i32, i8}, [4 x f64], ptr byval([3 x i32]) align 4, ..., i32"
    );
    assert_eq!(
        read("<vscale x 2 x i64>, <{i8, {}}>, ptr addrspace(3), x86_mmx, ppc_fp128, ptr sret"),
        "nxv2i64, <{i8, {}}>, ptr addrspace(3), x86mmx, ppcf128, ptr sret"
    );
}

#[test]
fn reads_a_pasted_parameter_list() {
    assert_eq!(
        read("(ptr noundef dereferenceable(8) %this, i32 range(i32 0, 9) %n.addr, ...)"),
        "ptr, i32, ..."
    );
    assert_eq!(read("()"), "");
    assert_eq!(read(" "), "");
}

#[test]
fn reads_c() {
    assert_eq!(
        read("unsigned char, short, unsigned, long int, long long, const char *, void **, bool, uint64_t"),
        "i8 zeroext, i16 signext, int, long, i64, ptr, ptr, i1 zeroext, i64"
    );
    assert_eq!(read("char, ..., char, i8"), "i8 signext, ..., int, i8");
}

#[test]
fn spells_ir_back() {
    let text = "ptr byval({<4 x float>, [2 x x86_fp80]}) align 16";
    assert_eq!(Signature::parse(text, &[]).unwrap().arguments[0].to_ir(), text);
}

#[test]
fn names_the_token_at_fault() {
    refuses("i32, flaot", "flaot", "`flaot` is not a type; did you mean `float`?");
    refuses("i8 signxt", "signxt", "`signxt` is not an attribute; did you mean `signext`?");
    refuses("i32 i64", "i64", "`i64` is not an attribute; is a comma missing before it?");
    refuses("i32,", "", "expected a type, but the signature ends");
    refuses("{i32 ]", "]", "expected `,` or `}`, found `]`");
    refuses("i32 → é", "→", "expected `,`, found `→`");
    refuses("..., ...", "...", "`...` may stand only once");
    refuses("i32 byval(i8)", "byval", "`byval` needs a `ptr`, not `i32`");
    refuses("ptr byval, i8", ",", "expected a type in parentheses, found `,`");
    refuses("i8 signext zeroext", "zeroext", "`zeroext` conflicts with `signext`");
    refuses("ptr align 3", "3", "`3` is not a power of two");
    refuses("<0 x i8>", "0", "expected a number of elements from 1 to 65536, found `0`");
    refuses("short long", "short long", "`short long` is not a C type");
}

#[test]
fn refuses_what_is_too_large() {
    refuses("i99999", "i99999", "`i99999` is wider than 65536 bits");
    refuses("i8, [4096 x i8]", "[4096 x i8]", "`[4096 x i8]` takes the signature past 4096 values");
    refuses(&"{".repeat(50_000), "{", "`{` is nested more than 64 deep");
    refuses(&"i8,".repeat(50_000), "", "the signature is longer than 64 KiB");
}

#[test]
fn survives_every_prefix() {
    let text =
        "(<vscale x 2 x i64> é, <{i8}>, ptr addrspace(1) byval([3 x long long]) align(4) captures(none), ...";
    for (end, _) in text.char_indices() {
        if let Err(error) = Signature::parse(&text[..end], &[]) {
            assert!(text[..end].get(error.range).is_some());
        }
    }
}
