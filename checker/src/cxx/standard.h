// The part of the standard library, and of the range helpers that go with it, that needs no help
// from the evaluator. Types are checked as the code runs, so `auto` stands for any.

struct pair {
  auto first;
  auto second;
  pair() {}
  pair(auto First, auto Second) : first(First), second(Second) {}
  bool operator==(const pair &Other) { return first == Other.first && second == Other.second; }
};
pair make_pair(auto First, auto Second) { return pair(First, Second); }

auto find_if(auto First, auto Last, auto Test) {
  while (First != Last && !Test(*First))
    ++First;
  return First;
}
auto find_if(auto &Range, auto Test) { return find_if(Range.begin(), Range.end(), Test); }
auto find(auto First, auto Last, auto &Wanted) {
  while (First != Last && !(*First == Wanted))
    ++First;
  return First;
}
auto find(auto &Range, auto &Wanted) { return find(Range.begin(), Range.end(), Wanted); }
bool is_contained(auto &Range, auto &Wanted) { return find(Range, Wanted) != Range.end(); }
bool any_of(auto First, auto Last, auto Test) { return find_if(First, Last, Test) != Last; }
bool any_of(auto &Range, auto Test) { return find_if(Range, Test) != Range.end(); }
bool none_of(auto First, auto Last, auto Test) { return !any_of(First, Last, Test); }
bool none_of(auto &Range, auto Test) { return !any_of(Range, Test); }
bool all_of(auto First, auto Last, auto Test) {
  return !any_of(First, Last, [&](auto &Item) { return !Test(Item); });
}
bool all_of(auto &Range, auto Test) { return all_of(Range.begin(), Range.end(), Test); }
bool all_equal(auto &Range) {
  return all_of(Range, [&](auto &Item) { return Item == Range[0]; });
}
bool is_splat(auto &Range) { return !Range.empty() && all_equal(Range); }
long count_if(auto First, auto Last, auto Test) {
  long Count = 0;
  for (; First != Last; ++First)
    Count += bool(Test(*First));
  return Count;
}
long count_if(auto &Range, auto Test) { return count_if(Range.begin(), Range.end(), Test); }
long count(auto &Range, auto &Wanted) {
  return count_if(Range, [&](auto &Item) { return Item == Wanted; });
}
void for_each(auto &Range, auto Act) {
  for (auto &Item : Range)
    Act(Item);
}
void fill(auto First, auto Last, auto Value) {
  for (; First != Last; ++First)
    *First = Value;
}

auto begin(auto &Range) { return Range.begin(); }
auto end(auto &Range) { return Range.end(); }
auto size(auto &Range) { return Range.size(); }
auto next(auto At, long By = 1) { return At + By; }
auto prev(auto At, long By = 1) { return At - By; }
void advance(auto &At, int By) { At += By; }
long distance(auto First, auto Last) { return Last - First; }
auto make_range(auto First, auto Last) { return vector(First, Last); }
auto drop_begin(auto &Range, long Count = 1) { return Range.drop_front(Count); }
auto reverse(auto &Range) {
  vector<auto> Items;
  for (long I = Range.size(); I-- > 0;)
    Items.push_back(Range[I]);
  return Items;
}
auto seq(auto First, auto Last) {
  vector<auto> Items;
  for (; First < Last; ++First)
    Items.push_back(First);
  return Items;
}
struct Enumerated {
  size_t Index;
  auto &Value;
  size_t index() { return Index; }
  auto &value() { return Value; }
};
auto enumerate(auto &Range) {
  vector<Enumerated> Items;
  for (auto &Item : Range)
    Items.push_back(Enumerated(Items.size(), Item));
  return Items;
}
struct Zipped {
  auto &first, &second;
};
auto zip(auto &Left, auto &Right) {
  vector<Zipped> Items;
  for (size_t I = 0; I < Left.size() && I < Right.size(); ++I)
    Items.push_back(Zipped(Left[I], Right[I]));
  return Items;
}
void append_range(auto &List, auto &More) { List.append(More.begin(), More.end()); }

void swap(auto &Left, auto &Right) {
  auto Kept = Left;
  Left = Right;
  Right = Kept;
}
auto clamp(auto Value, auto Least, auto Most) { return min(max(Value, Least), Most); }
bool isdigit(int Character) { return Character >= '0' && Character <= '9'; }
auto abs(auto Value) { return Value < 0 ? -Value : Value; }

const int INT_MAX = 0x7fffffff, INT32_MAX = 0x7fffffff, CHAR_BIT = 8;
const unsigned UINT_MAX = -1, UINT32_MAX = -1, UINT16_MAX = 0xffff, UINT8_MAX = 0xff;
const uint64_t UINT64_MAX = -1;
