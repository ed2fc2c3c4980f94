include "Toy.td"
// <- keyword.import
//       ^ string
class CCIfWide<CCAction then_> : CCIf<"isWide()", then_> { int Cost = !add(1, 2); }
//    ^ type
//             ^ type
//                      ^ variable.parameter
//                               ^ type
//                                                         ^ type.builtin
//                                                             ^ property
//                                                                     ^ function.builtin
//                                                                         ^ number
def CSR : CalleeSavedRegs<(add R4, $name)>;
//  ^ constant
//                         ^ function
//                             ^ variable
//                                  ^ label
