// LLVM's macros, as a release build has them.

#define NDEBUG
#define DEBUG(...)
#define LLVM_DEBUG(...)
#define DEBUG_WITH_TYPE(...)
#define STATISTIC(...)
#define LLVM_LIKELY(X) (X)
#define LLVM_UNLIKELY(X) (X)
#define LLVM_ABI
#define LLVM_ATTRIBUTE_ALWAYS_INLINE
#define LLVM_ATTRIBUTE_NOINLINE
#define LLVM_ATTRIBUTE_NORETURN
#define LLVM_ATTRIBUTE_UNUSED
#define LLVM_ATTRIBUTE_USED
#define LLVM_DUMP_METHOD
#define LLVM_EXTERNAL_VISIBILITY
#define LLVM_FALLTHROUGH
#define LLVM_LIBRARY_VISIBILITY
#define LLVM_NODISCARD
#define LLVM_OVERRIDE override
#define LLVM_READNONE
#define LLVM_READONLY
#define LLVM_MARK_AS_BITMASK_ENUM(X) LargestOfMask = X
