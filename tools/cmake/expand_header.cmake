# Usage: cmake -Dinput=FILE -Doutput=FILE -P expand_header.cmake
# Makes a public header of what the preprocessor's output has between EXPORT and END_EXPORT. Our
# macros are all expanded by then, so none leaks. Any of the user's that shares a name with the
# text is set aside while it lasts.

file(READ ${input} text)
string(REPLACE END_EXPORT "\n@" text "@${text}")
string(REPLACE EXPORT "`" text "${text}")
string(REGEX REPLACE "@[^`]*`? ?" "" text "${text}")
string(REGEX REPLACE "\n[ \n]*\n" "\n" text "${text}")
# NVRTC has no designated initialisers, so a SamplerShape's fields are assigned.
string(REGEX REPLACE ", \\.([a-z_]+ =)" ", shape.\\1" text "${text}")

string(REGEX REPLACE "\"[^\"]*\"|[^A-Za-z0-9_][0-9][A-Za-z0-9_.]*" " " code "${text}")
string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*" names "${code}")
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^(_|CUMATRIX_|Cu[A-Z]|cu_)")
string(REGEX REPLACE "([^;]+);?" "#pragma push_macro(\"\\1\")\n#undef \\1\n" before "${names}")
string(REGEX REPLACE "([^;]+);?" "#pragma pop_macro(\"\\1\")\n" after "${names}")
file(WRITE ${output} "/* Part of <cumatrix/draw.h>, generated from cumatrix's curand/draw/. */\n"
                     "#pragma GCC system_header\n${before}${text}\n${after}")
