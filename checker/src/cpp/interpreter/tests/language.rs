//! The statements and expressions of the subset, and what happens outside it.

use super::*;

fn reason(run: Run) -> String {
    match run.result {
        Err(Stop::Unknown { reason, .. }) => reason,
        other => panic!("not unknown: {other:?}"),
    }
}

#[test]
fn computes_as_a_compiler_would() {
    let bodies = [
        "return 7 / 2 * 2 + 7 % 2 == 7 && (1 << 4 | 3) == 19 && -3 < 2 && ~0 == -1;",
        "unsigned A = 1, B = 2; return A - B > 100 && int(A - B) == -1;",
        "uint8_t A = 255; ++A; bool B = 6; return A == 0 && B == 1;",
        "int I = 0; int A = I++; int B = ++I; return A == 0 && B == 2;",
        "int S = 0; for (int I = 0; ; I++) { if (I == 2) continue; if (I > 3) break; S += I; } return S == 4;",
        "int N = 0; do N++; while (false); while (N < 3) N *= 2; return N == 4;",
        "int N = 0; switch (2) { case 1: N = 9; case 2: N++; [[fallthrough]]; case 3: N++; break; default: N = 9; } return N == 2;",
        "switch (LocVT.SimpleTy) { default: return false; case MVT::i32: return true; }",
        "int A = 1; { int A = 2; } if (int B = A - 1) return false; else return B == 0;",
        "int A = 1; int &B = A; int *C = &A; B++; *C += 2; return A == 4;",
        "bool Seen[3]; Seen[2] = 5; int Some[3] = {4}; return Seen[2] == 1 && Some[2] == 0 && std::size(Some) == 3;",
        "static const int A[] = {1, 2, 3}; return sizeof(A) / sizeof(A[0]) == 3 && *(A + 1) == 2;",
        "SmallVector<int, 2> A = {1}; auto &B = A; SmallVector<int> C = A; B.push_back(2); return A.back() == 2 && C.size() == 1;",
        "SmallVector<int, 2> A = {1}; auto B = A; B.push_back(2); return A.size() == 1;",
        "int A[] = {1, 2}, N = 0; for (int &I : reverse(A)) I = N++; return A[0] == 1 && A[1] == 0;",
        "int A[] = {1, 2, 3}; ArrayRef<int> B(A); B = B.drop_front(); int S = 0; \
         for (auto I = B.begin(), E = B.end(); I != E; ++I) S += *I; return S == 5 && !is_contained(B, 1);",
        "int S = 0; auto Add = [&](int N) { S += N; }; Add(2); Add(3); return S == 5;",
        "Align A(4), B; return std::max(A, B) == Align(4) && alignTo(5, A) == 8 && MaybeAlign().valueOrOne() == B;",
        "return MVT::getVectorVT(LocVT, 4).is128BitVector() && MVT(MVT::f64).getStoreSize() == 8;",
        "assert(false && \"ignored\"); LLVM_DEBUG(dbgs() << Missing); return true;",
        "if (false) { goto Out; new int; Missing(); } return true;",
    ];
    for body in bodies {
        assert_eq!(run_body(body).result, Ok(true), "{body}");
    }
}

#[test]
fn finds_helpers_constants_and_enumerators() {
    let text = "namespace Toy { const unsigned NumSlots = 2; enum Kind { First = NumSlots, Second }; }
        static unsigned sum(unsigned N) { return N ? N + sum(N - 1) : 0; }
        static void grow(unsigned &N, unsigned By = 10) { N += By; }
        static void grow(unsigned &N, unsigned A, unsigned B) { N += A * B; }
        bool CC ARGS { unsigned N = sum(Toy::Second); grow(N); grow(N, 2, Toy::NumSlots); return N == 20; }";
    assert_eq!(run(text, &[part("i32", Flags::empty())], &[]).result, Ok(true));
}

#[test]
fn names_what_it_cannot_run_and_its_line() {
    let cases = [
        ("\n\ngoto Out;", "cannot interpret the goto statement at Toy.cpp:3"),
        ("return\nMissing(1);", "cannot find a C++ definition for the call of `Missing` at Toy.cpp:2"),
        ("static int N = 0; return N++;", "cannot interpret the static variable at Toy.cpp:1"),
        ("State.rewind(); return true;", "cannot interpret the call of `rewind()` at Toy.cpp:1"),
        ("State.getMachineFunction().touch(); return true;", "cannot tell what `touch()` does at Toy.cpp:1"),
        ("return State.getInfo().slots() + 1;", "cannot work out the value of `slots()` at Toy.cpp:1"),
        ("return State.AllocateReg(Toy::R9);", "cannot work out the value of `R9` at Toy.cpp:1"),
        ("return State.AllocateReg(Toy::R3 + 1);", "the code uses a number that is no register at Toy.cpp:1"),
        ("int A[] = {1}; return A[1];", "the code reaches past the end of an array at Toy.cpp:1"),
        ("return 1 / 0;", "the code divides by zero or shifts too far at Toy.cpp:1"),
        ("", "the function ends without a result"),
    ];
    for (body, expected) in cases {
        assert_eq!(reason(run_body(body)), expected);
    }
}

#[test]
fn broken_code_gives_no_result() {
    for body in
        ["return 1 +;", "int A = (; return true;", "if (true return false; return true;", "@ return true;"]
    {
        assert!(matches!(run_body(body).result, Err(Stop::Unknown { .. })), "{body}");
    }
}

#[test]
fn refuses_code_that_never_ends() {
    let bodies = [
        "for (;;);",
        "while (true) State.AllocateStack(4, Align(4));",
        "return CC(ValNo, ValVT, LocVT, LocInfo, ArgFlags, State);",
        "if (true) for (;;) switch (1) { default: State.isAllocated(std::min(1, CC(ValNo, ValVT, LocVT, LocInfo, ArgFlags, State))); }",
        "auto F = [&](auto G) { return G(G); }; return F(F);",
        "SmallVector<int> A; for (;;) { A.push_back(1); SmallVector<int> B = A; }",
        "for (;;) State.getPendingLocs().push_back(CCValAssign::getPending(ValNo, ValVT, LocVT, LocInfo));",
        "int A[4000000000]; return true;",
    ];
    for body in bodies {
        assert!(reason(run_body(body)).contains("limit"), "{body}");
    }
    let circular = "const int A = B; const int B = A; bool CC ARGS { return A; }";
    assert!(reason(run(circular, &[part("i32", Flags::empty())], &[])).contains("limit"));
    let deep = format!("return {}1;", "!".repeat(3000));
    assert!(reason(run_body(&deep)).contains("nested"));
}

#[test]
fn fingerprint_follows_callees_but_not_layout() {
    let of = |text| interpreter(text).function("CC").unwrap().fingerprint();
    let first = of("const int N = 1; bool CC ARGS { return N; }");
    assert_eq!(first, of("\nconst int N = 1;\nbool CC ARGS {\n // why\n return N; }"));
    assert_ne!(first, of("const int N = 0; bool CC ARGS { return N; }"));
}

#[test]
fn a_variable_asks_its_query_only_when_it_is_read() {
    let text = "bool CC ARGS { bool Wide = State.getSubtarget().isWide(); return LocVT == MVT::i64 && Wide + 1 == 2; }";
    let (function, target, layout) =
        (interpreter(text).function("CC").unwrap(), toy_target(), DataLayout::natural(32));
    let results = |ty| {
        let mut results = Vec::new();
        let run = |call: &mut crate::exploration::Fork<'_>| {
            function.run(&mut part(ty, Flags::empty()), &mut CallState::new(&target, &layout, call))
        };
        crate::exploration::World::default().fork(run, |_, result| results.push(result.unwrap())).unwrap();
        results
    };
    assert_eq!((results("i32"), results("i64")), (vec![false], vec![false, true]));
}
