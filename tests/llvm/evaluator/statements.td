// Every statement, and the rules of scope and precedence among them.

class Ahead;
class Node { Ahead next = ?; }
class Ahead<int weight = 1> { int Weight = weight; }
def Linked : Node { let next = Ahead<7>; }

// Template arguments: positional, named, and defaults that use earlier ones and NAME.
class Shape<int width, int height = !mul(width, 2), string label = NAME # "!"> {
  int Width = width;
  int Height = height;
  int Area = !mul(Width, Height);
  string Label = label;
}
def Defaulted : Shape<2>;
def Positional : Shape<2, 3, "given">;
def Named : Shape<label = "named", width = 5>;
def "Quoted name" : Shape<1>;

// Fields are bound late, through arguments and variables too.
def Overridden : Shape<2> { let Width = 10; }
class Copy<int source> { defvar twice = !add(source, source); int Twice = twice; }
def FromField : Shape<3>, Copy<Area> { let Height = 100; }
class Rival { int width = 99; }
def NotCaptured : Rival, Shape<4>;
class Redeclared { int Width = 8; }
def LastWins : Shape<1>, Redeclared;
def Itself { Ahead none = ?; dag self = (Itself 1); }
class Reflexive { Reflexive self = !cast<Reflexive>(NAME); int n = 3; }
def Mirror : Reflexive { let n = 4; }

// A top-level let comes after the parents and before the body.
let Width = 6, Label = "outer" in {
  def InLet : Shape<1>;
  let Width = 7 in def InnerLet : Shape<1>;
  def BodyBeatsLet : Shape<1> { let Width = 9; }
  defvar local = 11;
  def UsesLocal : Shape<1, local>;
  def Pasted#local : Shape<1>;
  class LetOnClass : Shape<1>;
  include "included.td"
}
def FromLetClass : LetOnClass;
def CastsPasted { Shape shape = !cast<Shape>("Pasted11"); }

class Encoding { bits<8> Code = 0; bits<2> Mode; field bit Flag = 1; }
let Code<7...6> = 0b11 in
def Patched : Encoding { let Code{3-0} = 5; let Code{4, 5} = Mode; let Mode = 0b01; }
class Opcode { bits<2> Value = 1; }
class Open { Opcode Op; field bits<4> Inst; let Inst{1-0} = Op.Value; let Inst{3-2} = 2; }
def Unresolved : Open;
def Reversed : Encoding { let Code{0...3} = 0b0001; }
def Repatched : Encoding { let Code{0} = 1; let Code = 2; }

// Multiclasses.
class Tag<string text> { string Tag = text; }
multiclass Pair<int n, int m = !add(n, 1)> {
  def _a : Shape<n>;
  let Height = 50 in def _b : Shape<m> { let Label = NAME; }
  def before_#NAME : Shape<n>;
  defvar stem = NAME # "_v";
  def stem : Shape<n>;
  def : Shape<n>;
}
multiclass Quad<int n> : Pair<n> {
  defm _inner : Pair<!mul(n, 10)>;
  defvar later = !cast<Shape>(NAME # "_late");
  def _late : Shape<n>;
  def _user : Shape<later.Area>;
  def "" : Shape<n>;
  if !gt(n, 1) then def _big : Shape<n>;
  foreach i = [1, 2] in def _loop#i : Shape<i>;
  assert !gt(n, 0), "n is positive";
}
multiclass Single { def _only : Shape<1>; }
let Width = 77 in multiclass UnderLet { def _x : Shape<1>; }
defm P : Pair<1>;
defm Q : Quad<2>, Single, Tag<"tagged">;
let Label = "let beats the body", Height = 3 in defm R : Quad<1>;
defm S : Pair<m = 9, n = 8>, UnderLet;
defm : Single;
defm "" : Single;

// Loops and conditions.
foreach i = 0-2 in def Dash#i : Shape<i>;
foreach i = 5...3 in def Down#i : Shape<i>;
foreach i = {0-1, 7, 9...10} in def Set#i : Shape<i>;
foreach i = 4 in def Lone#i : Shape<i>;
foreach shape = [Defaulted, Named] in
  foreach suffix = ["x", "y"] in {
    defvar name = shape # "_" # suffix;
    def name : Shape<shape.Width>;
    defm name#_m : Single;
  }
foreach i = []<int> in def Never : Shape<i>;
foreach i = 0...3 in
  if !eq(i, 0) then def Zero : Shape<i>;
  else if !eq(!and(i, 1), 1) then { def Odd#i : Shape<i>; }
  else { defvar half = !div(i, 2); def Even#half : Shape<i>; }
foreach i = 0...2 in
  def Chain#i { Shape first = Dash0; string name = !cast<string>(!cast<Shape>("Dash" # i)); }
foreach i = [1, 2] in {
  include "looped.td"
}

// Sets, variables and types.
defset list<Shape> Outer = {
  def Member1 : Shape<1>;
  defset list<Shape> Inner = { foreach i = [2, 3] in def Member#i : Shape<i>; }
  let Width = 4 in defm Member4 : Single;
}
defvar limit = 3;
deftype Sizes = list<int>;
deftype Count = int;
def Sets { list<Shape> outer = Outer; list<Shape> inner = Inner; Sizes sizes = [limit]; Count count = limit; }
def NotAVariable { string text = "x" # limit; }
defvar Hidden = 1;
def Hidden : Shape<1>;
def SeesTheRecord { Shape shape = Hidden; }

assert !eq(limit, 3), "the limit is " # 3;
class Checked<int n> { assert !lt(n, 5), "too large"; dump "checked " # n; }
def Passes : Checked<4>;
dump "done";

// The preprocessor.
#define FROM_FILE
#ifdef FROM_FILE
def Kept;
#ifndef FROM_FLAG
def Dropped;
#else
def FromFlag;
#endif
#else
def Kept { int other = 1; }
#endif
def Partly {
  list<int> items = [1,
#ifdef UNDEFINED
    2,
#endif
    3];
}
include "included.td"

// A loop's variable takes the place of a field of its name, but a `defvar` does not.
class Slotted { int Slot = 7; int inherited = Slot; }
multiclass SlottedPair { def _x : Slotted { int own = Slot; } }
foreach Slot = [1, 2] in {
  def Slotted#Slot : Slotted { int own = !add(Slot, 10); }
  defm SlottedPair#Slot : SlottedPair;
  foreach Slot = [3] in def : Slotted;
}
foreach turn = [1] in {
  defvar Slot = 5;
  def SlottedByVariable : Slotted { int own = Slot; }
}

def LeftOpen { field int given = ?; field int sum = !add(given, 1); }
