// What LLVM has gained between 19 and 22.

class Base;
def op;
def Zulu : Base;
def Alpha : Base;
foreach i = [2, 1] in def Gen#i : Base;

class Has<int n> { bit has = !initialized(n); }
def Given : Has<1>;
def NotGiven : Has<?>;

class Guarded<list<int> items> { bit ret = !and(!not(!empty(items)), !eq(items[0], 1)); }

def Newer {
  list<int> flat = !listflatten([[1], [2, 3], []<int>]);
  list<int> alreadyFlat = !listflatten([1, 2]);
  list<bit> matches = [!match("xmm12", "^xmm[0-9]+$"), !match("ymm1", "x|z"), !match("ab", "[[:alpha:]]{2}")];
  list<Base> all = !instances<Base>();
  list<Base> some = !instances<Base>("^Gen");
  string operatorName = !getdagopname((op:$name 1));
  dag named = !setdagopname((op 1), "given");
  dag joined = !con((op:$left 1), (op:$right 2));
  dag reoperated = !setdagop((op:$name 1), Alpha);
  string shown = !repr((op 1:$one, "two"));
  bit guarded = Guarded<[]>.ret;
}
def Late : Base;

foreach i = [10, 9, 100] in def Numbered#i : Base;
def Posix {
  list<Base> numbered = !instances<Base>("^Numbered");
  list<bit> literal = [!match("d", "\\d"), !match("1", "\\d"), !match("a{b", "a{b"), !match("n", "\\n")];
  list<bit> brackets = [!match("\\", "[\\w]"), !match("]", "[]a]"), !match("&", "[a&&b]"), !match("ba", "[[:<:]]a")];
}

multiclass Unfinished {
  def a : Base;
  if !exists<Base>(NAME#"a") then def seen; else def unseen;
  def b { bit later = !exists<Base>(NAME#"a"); }
}
defm Alone : Unfinished;
foreach i = [0] in defm Looped#i : Unfinished;
foreach i = [0] in {
  def Turn#i : Base;
  if !exists<Base>("Turn"#i) then def TurnSeen;
}
