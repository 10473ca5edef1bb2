# Turns `cuobjdump -sass` into a line for each kernel: ARCHITECTURE NAME INSTRUCTIONS, and how many
# of those load or store local memory.
function finish() {
  # Each kernel ends in a branch to itself, which is never reached, and NOPs up to a boundary.
  if (name != "") print architecture, name, last_real - 1, local
  name = ""
}
$1 == "code" && $2 == "for" { finish(); architecture = $3 }
$1 == "Function" { finish(); name = $3; count = local = 0 }
$1 ~ /^\/\*[0-9a-f]+\*\/$/ { ++count; if ($2 !~ /^NOP/) last_real = count; if (/ (LDL|STL)[. ]/) ++local }
END { finish() }
