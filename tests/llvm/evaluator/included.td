#ifndef INCLUDED
#define INCLUDED
def Included : Shape<1, local>;
#endif
