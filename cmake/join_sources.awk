# Joins files, each after a form feed and a line with its name.
FNR == 1 { printf "\f%s\n", FILENAME }
{ print }
