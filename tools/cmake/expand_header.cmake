# Usage: cmake -Dcompiler=CC -Dinput=FILE -Doutput=FILE -P expand_header.cmake
# Makes a public header of what the preprocessor's output has between EXPORT and END_EXPORT. Our
# macros are all expanded by then, so none leaks. Each name gets a prefix, so that no macro of the
# user's can meet it; NVRTC has no push_macro.

set(keywords asm auto bool break case char class const constexpr continue decltype default do double
  else enum explicit false float for goto if inline int long namespace nullptr operator return short
  signed sizeof static struct switch template this true typedef typename unsigned void while)
set(outside_names maybe_unused unused memcpy ceil copysign fabs floor fmax fmin ldexp rint round sqrt trunc)
set(public_fields columns data device engine gpu_state position seed stream xoshiro)

file(READ ${input} text)
string(REPLACE END_EXPORT "\n@" text "@${text}")
string(REPLACE EXPORT "`" text "${text}")
string(REGEX REPLACE "@[^`]*`? ?" "" text "${text}")
# Nor has NVRTC designated initialisers, so a SamplerShape's fields are assigned.
string(REGEX REPLACE ", \\.([a-z_]+ =)" ", shape.\\1" text "${text}")

string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*" names "${text}")
list(REMOVE_DUPLICATES names)
list(REMOVE_ITEM names defined ${keywords} ${outside_names} ${public_fields})
list(FILTER names EXCLUDE REGEX "^(_|CUMATRIX_|Cu[A-Z]|cu_)")
string(REGEX REPLACE "([^;]+);?" "#define \\1 cu_d_\\1\n" renaming "${names}")
file(WRITE ${input}.c "${renaming}${text}")
execute_process(COMMAND ${compiler} -E -P -std=c11 ${input}.c OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${output} "/* Part of <cumatrix/draw.h>, generated from cumatrix's curand/draw/. */\n${text}")
