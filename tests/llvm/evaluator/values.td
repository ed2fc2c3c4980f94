// Every kind of value, and every operator of LLVM 19.

class Base { int Id = 0; }
class Derived<int id> : Base { let Id = id; }
def plus : Base;
def minus : Base;
def A : Derived<1>;
def B : Derived<2>;

def Literals {
  list<int> ints = [0, -7, +7, 0x1F, true, false, 0x7FFFFFFFFFFFFFFF, 0xFFFFFFFFFFFFFFFF];
  string escapes = "a\tb\n\"c\" \\ \'" " joined";
  code block = [{ if (x) { return y[0]; } }];
  bits<4> binary = 0b0011;
  bits<4> negative = -3;
  bits<6> joined = {1, 0b10, ?, binary{1-0}};
  bits<3> unset;
  bit one = {1};
  int fromBits = binary;
  int missing = ?;
  list<list<int>> nested = [[1], []<int>, [2, 3,]];
  list<bits<2>> widths = [1, 2];
  dag tree = (plus:$root A:$a, $b, ?:$c, (minus 1, "two"), [1, 2]);
}

defvar tens = [0, 10, 20, 30, 40];
defvar pair = [A, B];
def Suffixes {
  int element = tens[1];
  list<int> single = tens[1,];
  list<int> up = tens[1...3];
  list<int> down = tens[3-1];
  list<int> mixed = tens[0, 2...3, !add(2, 2)];
  list<int> byList = tens[[4, 0]];
  bits<4> high = 0xAB{7...4};
  bits<4> flipped = 0xAB{0...3};
  bit lowest = 5{0};
  int member = A.Id;
  int ofInstance = Derived<9>.Id;
  int chained = pair[1].Id;
  string pasted = "r" # 1 # A # tens # "" # !add(1, 2) # 0b11;
  string fromRecord = A # B;
  list<int> lists = [1] # tens # [2];
  Base instance = Derived<id = 5>;
}

def Numbers {
  list<int> sums = [!add(1, 2, 3), !sub(1, 5), !mul(2, 3, -4), !div(-7, 2), !logtwo(1000)];
  list<int> masks = [!and(12, 10, 15), !or(1, 4, 8), !xor(5, 1, 8), !not(0), !not(7)];
  list<int> shifts = [!shl(3, 4), !sra(-16, 2), !srl(-16, 60), !add(0b11, true)];
  list<bit> orders = [!lt(1, 2), !le(2, 2), !gt(1, 2), !ge(1, 2), !lt("a", "b"), !ge("a", "b")];
  list<bit> equals = [!eq(1, 1), !ne(1, 1), !eq("a", "a"), !eq(A, B), !ne(A, B), !eq(0b10, 2)];
  list<bit> instances = [!eq(Derived<1>, Derived<1>), !eq(Derived<1>, Derived<2>), !eq(Derived<1>, A)];
  string chosen = !if(!gt(2, 1), "yes", "no");
  int case = !cond(false: 1, !eq(1, 1): 2, true: 3);
}

def Strings {
  string joined = !strconcat("a", "b", "c");
  list<string> woven = [!interleave(["a", "", "b"], ", "), !interleave([1, 2], "-"), !interleave([]<string>, "x")];
  list<string> parts = [!substr("abcdef", 2), !substr("abcdef", 1, 3), !substr("abc", 3, 9)];
  list<int> places = [!find("abcabc", "c"), !find("abcabc", "c", 3), !find("abc", "x"), !size("four")];
  list<string> cases = [!tolower("MiXed1"), !toupper("MiXed1"), !subst("a", "aa", "banana")];
  list<string> shown = [!repr(1), !repr("s"), !repr([1, 2]), !repr(0b10), !repr([A])];
  list<bit> empty = [!empty(""), !empty("x")];
}

def Lists {
  list<int> joined = !listconcat([1], tens, []<int>);
  list<string> repeated = !listsplat("x", 3);
  list<int> without = !listremove(tens, [10, 40, 5]);
  list<Base> records = !listremove([A, B, A], [A]);
  list<list<int>> ranges = [!range(3), !range(2, 5), !range(5, 2), !range(9, 0, -4), !range(0, 7, 3), !range(tens)];
  int first = !head(tens);
  list<int> rest = !tail(tens);
  list<int> sizes = [!size(tens), !empty(tens), !empty([]<int>)];
  list<int> mapped = !foreach(x, tens, !add(x, 1));
  list<list<int>> table = !foreach(x, [1, 2], !foreach(y, [3, 4], !mul(x, y)));
  list<int> kept = !filter(x, tens, !gt(x, 15));
  int total = !foldl(0, tens, sum, x, !add(sum, x));
  list<int> backwards = !foldl([]<int>, tens, done, x, [x] # done);
}

defvar sum = (plus A:$x, 2:$y, "three");
def Dags {
  dag joined = !con(sum, (plus B), (plus));
  dag built = !dag(plus, [A, B], ["a", "b"]);
  dag unnamed = !dag(plus, [1, 2], ?);
  dag onlyNames = !dag(plus, ?, ["a"]);
  Base operator = !getdagop<Base>(sum);
  dag reoperated = !setdagop(sum, minus);
  Base byIndex = !getdagarg<Base>(sum, 0);
  int byName = !getdagarg<int>(sum, "y");
  int wrongType = !getdagarg<int>(sum, 2);
  list<string> names = [!getdagname(sum, 0), !getdagname(sum, 2)];
  dag changed = !setdagarg(!setdagarg(sum, "x", B), 2, 3);
  dag renamed = !setdagname(sum, "y", "z");
  dag mapped = !foreach(node, (plus A, (plus B:$b, A)), !subst(A, B, !subst(plus, minus, node)));
  list<int> sizes = [!size(sum), !empty(sum), !empty((plus))];
}

class Probe<Base base, string name> {
  bit isDerived = !isa<Derived>(base);
  int id = !if(isDerived, !cast<Derived>(base).Id, -1);
  bit exists = !exists<Derived>(name);
  Base found = !if(exists, !cast<Base>(name), plus);
}
def OfDerived : Probe<A, "B">;
def OfBase : Probe<plus, "nothing">;
def OfOtherClass : Probe<plus, "minus">;
def Casts {
  list<string> texts = [!cast<string>(12), !cast<string>(A), !cast<string>(0b11), !cast<string>("s")];
  bits<3> narrow = !cast<bits<3>>(5);
  int wide = !cast<int>(0b101);
  list<bit> kinds = [!isa<int>(1), !isa<string>(1), !isa<string>("s"), !isa<Base>(A), !isa<dag>(sum)];
}

// A class as a function: recursive, and with a field that fails where it is not used.
class Factorial<int n> { int ret = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.ret)); }
class Third<list<int> items> { int third = items[2]; int ret = !if(!gt(!size(items), 2), third, -1); }
def Functions { list<int> results = [Factorial<10>.ret, Third<tens>.ret, Third<[1]>.ret]; }
