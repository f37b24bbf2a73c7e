# Readies flang 22's FIR for fir-opt's CUDA passes, or says why it can't be compiled.
#
# The input has one operation to a line, each ending in its location. Each rule below stands in for
# a pass that needs a kernel compiler, or steers round a conversion that gives wrong code.

# Prints an error at the current line's location.
function refuse(message,    place) {
  place = $0
  if (match(place, /loc\(".*":[0-9]+:[0-9]+/)) {
    place = substr(place, RSTART + 5, RLENGTH - 5)
    sub(/":/, ":", place)
  } else {
    place = "skerry-cuf"
  }
  print place ": error: " message | "cat >&2"
  refused = 1
}

function refuse_device_code(what) {
  refuse(what " is device code, which stock flang can't compile")
  has_device_code = 1
}

# The position of the first `text` in `type` that is outside all brackets, or 0.
function find_outside(type, text,    i, depth, c) {
  for (i = 1; i <= length(type); i++) {
    if (depth == 0 && substr(type, i, length(text)) == text) return i
    c = substr(type, i, 1)
    if (c == "<" || c == "(") depth++
    if (c == ")" || (c == ">" && substr(type, i - 1, 1) != "-")) depth--
  }
  return 0
}

function referent(type) {
  if (sub(/^!fir\.(ref|heap|ptr)</, "", type)) sub(/>$/, "", type)
  return type
}

function is_descriptor(type) {
  return referent(type) ~ /^!fir\.(box|class)</
}

function emit(operation) {
  print operation location
}

# Without a descriptor on either side, flang copies as many bytes as it thinks the target has,
# whatever the source is. So a constant is first converted, and all but the plainest cases get a
# descriptor, with which the library can spread a scalar, pad a string, or report a mistake.
function transfer(    operands, words, kind, types, at, source, target, from, to, box, name) {
  at = index($0, " {transfer_kind")
  operands = substr($0, 1, at - 1)
  types = substr($0, at)
  at = index(types, "} : ")
  kind = substr(types, 1, at + 3)
  types = substr(types, at + 4)
  at = find_outside(types, " loc(")
  location = substr(types, at)
  types = substr(types, 1, at - 1)
  at = find_outside(types, ", ")
  from = substr(types, 1, at - 1)
  to = substr(types, at + 2)
  split(operands, words, /,? +/)
  source = words[3]
  target = words[5]
  name = "%skerry" NR

  if (to ~ /^!fir\.ref<!fir\.box<!fir\.heap<(!fir\.array<[?x]*)?!fir\.char<[0-9],\?>/) {
    refuse("a transfer can't set the length of a character allocatable: " \
           "allocate it, and assign to a section such as a(:)")
  } else if (is_descriptor(from) || is_descriptor(to)) {
    print
  } else if (referent(from) == from && referent(to) !~ /^!fir\.array</) {
    emit(name ".value = fir.convert " source " : (" from ") -> " referent(to))
    emit(name " = fir.alloca " referent(to))
    emit("fir.store " name ".value to " name " : !fir.ref<" referent(to) ">")
    emit("cuf.data_transfer " name " to " target kind "!fir.ref<" referent(to) ">, " to)
  } else if (referent(from) == from || (from == to && to !~ /[?]|!fir\.(box|char)</)) {
    print
  } else {
    box = "!fir.box<" referent(to) ">"
    if (words[6] != "") {
      target = target "(" words[6] ")"
      to = to ", " words[8]
    }
    emit(name " = fir.embox " target " : (" to ") -> " box)
    emit("cuf.data_transfer " source " to " name kind from ", " box)
  }
}

# flang sizes a local variable without its character length, and without its constant extents if
# it has others. So it is allocated as a plain vector, of a length that is computed here.
function allocate_local(    rest, at, attributes, type, element, vector, count, factors, n, i,
                            name) {
  rest = substr($0, index($0, "cuf.alloc ") + 10)
  at = find_outside(rest, " {")
  attributes = substr(rest, at, index(rest, "} -> ") - at + 1)
  type = substr(rest, index(rest, "} -> ") + 5)
  rest = substr(rest, 1, at - 1)
  at = find_outside(type, " loc(")
  location = substr(type, at)
  type = substr(type, 1, at - 1)
  element = referent(type)
  count = 1
  if (match(element, /^!fir\.array<([0-9?]+x)+/)) {
    n = split(substr(element, 12, RLENGTH - 12), factors, "x")
    for (i = 1; i <= n; i++) if (factors[i] != "?") count *= factors[i]
    element = substr(element, RLENGTH + 1, length(element) - RLENGTH - 1)
  }
  if (element ~ /^!fir\.char</) {
    split(element, factors, /[<,>]/)
    if (factors[3] == "?") refuse("a local CUDA variable of type character needs a constant length")
    if (factors[3] != "") count *= factors[3]
    element = "i" 8 * factors[2]
  }
  name = "%skerry" NR
  emit(name ".0 = arith.constant " sprintf("%.0f", count) " : index")
  n = 0
  if ((at = find_outside(rest, ", ")) > 0) {
    rest = substr(rest, at + 2)
    n = split(substr(rest, 1, index(rest, " : ") - 1), factors, ", ")
  }
  for (i = 1; i <= n; i++) {
    emit(name "." i " = arith.muli " name "." (i - 1) ", " factors[i] " : index")
  }
  vector = "!fir.array<?x" element ">"
  emit(name " = cuf.alloc " vector ", " name "." n " : index" attributes " -> !fir.ref<" vector ">")
  emit($1 " = fir.convert " name " : (!fir.ref<" vector ">) -> " type)
}

# Notes a module variable that has no descriptor, for the constructor that registers it.
function note_variable(    name, type, at, memory) {
  match($0, /@[^ (]+/)
  name = substr($0, RSTART, RLENGTH)
  type = substr($0, index($0, "data_attr = "))
  type = substr(type, index(type, " : ") + 3)
  at = find_outside(type, " ")
  type = substr(type, 1, at - 1)
  if (is_descriptor(type)) return
  memory = $0 ~ /#cuf\.cuda<device>/ && type !~ /!fir\.box</ ? 0 : 1
  name_of[++variables] = name
  type_of[variables] = type
  memory_of[variables] = memory
}

# A variable ends where a byte placed after it would start.
function print_constructor(    i, v, pair, pointer) {
  pointer = "!fir.ref<i8>"
  print "func.func private @skr_cuf_register_variable(" pointer ", " pointer ", i32)"
  print "func.func private @skr_cuf_register_variables()"
  print "attributes {llvm.linkage = #llvm.linkage<internal>} {"
  print "%second = arith.constant 1 : i32"
  for (i = 1; i <= variables; i++) {
    v = "%v" i
    pair = "!fir.ref<tuple<" type_of[i] ", i8>>"
    print v " = fir.address_of(" name_of[i] ") : !fir.ref<" type_of[i] ">"
    print v ".begin = fir.convert " v " : (!fir.ref<" type_of[i] ">) -> " pointer
    print v ".pair = fir.convert " v " : (!fir.ref<" type_of[i] ">) -> " pair
    print v ".end = fir.coordinate_of " v ".pair, %second : (" pair ", i32) -> " pointer
    print v ".memory = arith.constant " memory_of[i] " : i32"
    print "fir.call @skr_cuf_register_variable(" v ".begin, " v ".end, " v ".memory)"
    print ": (" pointer ", " pointer ", i32) -> ()"
  }
  print "return\n}"
  print "llvm.func internal @skr_cuf_construct() {"
  print "fir.call @skr_cuf_register_variables() : () -> ()\nllvm.return\n}"
  print "llvm.mlir.global_ctors ctors = [@skr_cuf_construct],"
  print "priorities = [101 : i32], data = [#llvm.zero]"
}

$1 == "func.func" && $2 != "private" && /#cuf\.cuda_proc<(global|grid_global|device)>/ {
  in_kernel = 1
  next
}

# A procedure's location follows its body.
in_kernel {
  if (/^  }/) {
    refuse_device_code("a procedure with attributes(global) or attributes(device)")
    in_kernel = 0
  }
  next
}

# A module variable gets its device address where it is declared, but c_loc goes round that.
$1 == "func.func" { split("", declared_as) }
$2 == "=" { delete declared_as[$1] }
$3 ~ /^fir\.address_of\(/ { declared_as[$1] = $1 }
$3 == "fir.declare" && /data_attr = #cuf/ {
  split($4, operand, "(")
  if (operand[1] in declared_as) declared_as[operand[1]] = $1
}
$3 == "fir.convert" && ($4 in declared_as) && / -> i64 loc/ {
  sub(/fir\.convert [^ ]+/, "fir.convert " declared_as[$4])
}

$1 == "cuf.kernel_launch" { refuse_device_code("the kernel of a launch with <<< >>>") }

$1 ~ /^cuf\.kernel<<</ {
  match($0, /^ */)
  loop_end = substr($0, 1, RLENGTH) "}"
}

loop_end != "" && index($0, loop_end) == 1 {
  refuse_device_code("a loop under !$cuf kernel do")
  loop_end = ""
}

$1 == "cuf.data_transfer" {
  transfer()
  next
}

# Otherwise a local pointer goes to the runtime's function for allocatables, which rejects it.
$3 == "cuf.deallocate" && !/hasDoubleDescriptor/ {
  sub(/, pointer}/, ", hasDoubleDescriptor, pointer}")
}

# flang initializes and destroys local variables of derived type on the host.
$3 == "cuf.alloc" && $4 ~ /^(!fir\.array<[0-9?x]*)?!fir\.type</ {
  sub(/#cuf\.cuda<device>/, "#cuf.cuda<managed>")
}

$3 == "cuf.alloc" && $4 ~ /^!fir\.char<|^!fir\.array<[0-9x]*([?]|!fir\.char<)/ {
  allocate_local()
  next
}

# Constant memory gets an address space that the host's code generator rejects.
$1 == "fir.global" { sub(/#cuf\.cuda<constant>/, "#cuf.cuda<managed>") }

$1 == "fir.global" && /data_attr = #cuf\.cuda<(device|managed)>/ { note_variable() }

/^}/ && variables > 0 { print_constructor() }

{ print }

END {
  if (has_device_code) {
    print "skerry-cuf: write the kernel in CUDA C and launch it through Skerry's modules, or use " \
          "its arrays: see `use skerry` in docs/fortran.md, and docs/kernels.md" | "cat >&2"
  }
  exit refused
}
