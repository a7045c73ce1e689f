"""Kernels as machine code. Only the first four files are needed to run it once it is cached.

packing, loading         a kernel's arguments as words in memory; its code, from the cache or the compiler
caching, linking         that code on disk; and made ready to run
compiler, loops          kernels are joined into an entry, and LLVM optimises that
translating, subset      numba turns each into LLVM's language
datatypes                how compiled code reads those words
primitives, exponential  what it uses for the helpers in `netdsl.kernel`
matrices, vectors        and for its product and transpose; the innermost loops of those
"""
