# Writes OUTPUT, a header that defines skr::embedded::NAME as the text of INPUT. The lines that only
# let an editor or a host compiler read the file alone are left out, since NVRTC is given the files
# one after another, with no headers.
file(READ ${INPUT} text)
string(REGEX REPLACE "#(pragma once|include [\"<])[^\n]*" "" text "${text}")
file(WRITE ${OUTPUT} "#pragma once
#include <string_view>
namespace skr::embedded {
inline constexpr std::string_view ${NAME} = R\"embedded(${text})embedded\";
}
")
