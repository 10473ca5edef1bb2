# Turns `cuobjdump -sass` into a line of ARCHITECTURE NAME COUNT for each kernel.
function finish() {
  # Each kernel ends in a branch to itself, which is never reached, and NOPs up to a boundary.
  if (name != "") print architecture, name, last_real - 1
  name = ""
}
$1 == "code" && $2 == "for" { finish(); architecture = $3 }
$1 == "Function" { finish(); name = $3; count = 0 }
$1 ~ /^\/\*[0-9a-f]+\*\/$/ { ++count; if ($2 !~ /^NOP/) last_real = count }
END { finish() }
