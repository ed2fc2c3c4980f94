def Looped#i : Shape<i>;
