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
