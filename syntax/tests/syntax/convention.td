// A toy convention, in which “def” is /* only */ a word.
#ifndef TOY
#define TOY
include "ToyRegisters.td"

class CCIfFeature<string feature, CCAction action = CCAssignToStack<4, 4>>
    : CCIf<!strconcat("has(\"", feature, "\")"), action> {
  bits<4> Mask = {0, 0b1, 1, ?};
  let Mask{1-0} = 0x3;
  code Note = [{
def not_a_record { return a[0] > 1; }
  }];
}

let Entry = 1 in
def CC_Toy : CallingConv<[
  /* Small values /* all of them */ grow. */
  CCIfType<[i8, i16], CCPromoteToType<i32>>,
  CCIfFeature<"fpu",
    CCIfType<[f32], CCAssignToReg<[F0, F1]>>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;

multiclass Pair<int n> {
  def _lo : Half<n>;
  def _hi : Half<!add(n, 1)> { let High = true; }
}

deftype Registers = list<Register>;
defset Registers Pairs = {
  foreach i = 0-3 in {
    if !lt(i, 2) then
      defm P#i : Pair<i>;
    else {
      def "Q"#i : Half<n = i>, Spare;
    }
  }
}
defvar first = Pairs[0].Name;
assert first, "no name";
dump first;
def CSR_Toy : CalleeSavedRegs<(add R4:$a, (sequence "R%u", 5, 7))>;
#endif
