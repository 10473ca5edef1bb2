# Turns `cuobjdump -ptx` into the compute_75 module alone, for the simulator. It leaves out the
# functions' names for debuggers, which are half the text, and the folders above our sources.
$1 == "Fatbin" { is_wanted = 0; is_inside = 0 }
$1 == "arch" { is_wanted = $3 == "sm_75" }
$1 == ".version" { is_inside = is_wanted }
$1 == ".section" { is_in_section = 1 }
is_in_section { if ($1 == "}") is_in_section = 0; next }
$1 == ".file" {
  is_ours = match($0, /\/gpu\/[a-z]+(\/[a-z]+)?\/[a-z0-9_]+\.(cu|cuh|hpp)"/)
  $0 = $1 " " $2 " \"" (is_ours ? substr($0, RSTART + 1, RLENGTH - 1) : "toolkit\"")
}
is_inside && NF > 0
